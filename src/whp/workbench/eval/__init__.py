"""`whp eval`: certified values of terms, alone, in tables, or solved for an argument."""

from whp.workbench.eval.formulas import OutOfReach
from whp.workbench.eval.problem import Problem, evaluate, read_problem
from whp.workbench.eval.sheets import fill_table
from whp.workbench.eval.sweeps import sweep

__all__ = ["OutOfReach", "Problem", "evaluate", "fill_table", "read_problem", "sweep"]
