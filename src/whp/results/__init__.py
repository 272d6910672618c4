"""Spans, errors, verdicts and witnesses, as frozen data."""
