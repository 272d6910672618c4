"""Reads a LaTeX paper as its author wrote it, and states each step as a lemma. See `reading.py`."""
