"""A second opinion on scalar steps, by evaluating them at seeded points.

It shares the term classes with the kernel and the refuter, and none of their arithmetic or
definitions, so one mistake is unlikely to be in both.
"""

from whp.workbench.spot_check.opinion import spot_check

__all__ = ["spot_check"]
