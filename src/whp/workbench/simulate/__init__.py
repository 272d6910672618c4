"""Monte Carlo tests of a statement in concrete worlds. Start at `run.py`."""

from whp.workbench.simulate.given import Given, from_arguments, from_file
from whp.workbench.simulate.run import Options, check_names, names_in, simulate

__all__ = ["Given", "Options", "check_names", "from_arguments", "from_file", "names_in", "simulate"]
