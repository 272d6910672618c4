"""The page of `whp report`. All text goes through the templates' escaping."""

from whp.render.html.document import page

__all__ = ["page"]
