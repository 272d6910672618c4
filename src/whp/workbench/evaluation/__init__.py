"""`whp eval`: certified values of terms, alone, in tables, or solved for an argument."""

from whp.workbench.evaluation.formulas import OutOfReach
from whp.workbench.evaluation.problem import Problem, evaluate, read_problem
from whp.workbench.evaluation.sweeps import sweep
from whp.workbench.evaluation.tables import fill_table

__all__ = ["OutOfReach", "Problem", "evaluate", "fill_table", "read_problem", "sweep"]
