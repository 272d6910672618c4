"""Which assumptions and constants a theorem needs.

`mutations` edits the text, `staging` sets each edit beside the original as a module, `trials`
checks them, and `baseline` keeps the verdicts for a later run.
"""
