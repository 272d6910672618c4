"""Reading the displays of a LaTeX paper, as they print. Start at `paper.py`."""
