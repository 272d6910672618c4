"""LaTeX, from the tree that the user wrote.

`unfolding` writes out the bounds, `expressions` sets symbols as `boxes`, `lines` breaks them,
`sentences` and `proofs` add the words, and `document` the environments.
"""

from __future__ import annotations

from whp.render.latex.document import document
from whp.render.latex.statements import Options, statement, writer_for
from whp.syntax import tree
from whp.syntax.passages import Passage

__all__ = ["Options", "document", "formula", "statement", "writer_for"]


def formula(node: tree.Expr, options: Options | None = None) -> str:
    """One term or formula in symbols, to go between `\\[` and `\\]`."""
    nameless = tree.Define(tree.Name("", node.span), (), None, node, node.span)
    (shown,) = writer_for(Passage(nameless), options or Options()).term(node, shown=True)
    assert not isinstance(shown, str)
    return shown.math
