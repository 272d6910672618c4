"""`whp derive`: a new theorem from an old one. SymPy proposes it, and the checker judges its text.

Start at `run.py`. The work is done on syntax trees, which keep the author's names and defines.
"""
