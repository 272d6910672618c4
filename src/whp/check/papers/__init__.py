"""Checks the lemmas that `whp.paper` makes, and tells the verdicts in the paper's own terms."""
