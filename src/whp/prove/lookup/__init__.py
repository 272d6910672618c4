"""Proving a statement as an instance of a known theorem."""
