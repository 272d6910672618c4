"""What TeX would print of a paper: its prose, formulas and structure. Start at `scanner.py`."""
