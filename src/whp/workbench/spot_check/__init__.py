"""A second opinion: scalar steps are evaluated at seeded points, and SymPy judges identities.

It shares the term classes with the kernel and the refuter, and none of their arithmetic, so one
mistake is unlikely to be in both.
"""

from whp.workbench.spot_check.identities import spot_check

__all__ = ["spot_check"]
