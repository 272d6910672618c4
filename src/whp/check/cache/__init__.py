"""Verdicts that are kept between runs.

`fingerprints` says when a theorem is the same as before, `records` moves a result to the theorem's
new lines, `folder` keeps the records on disk, and `verdicts` decides what is kept and believed.
"""
