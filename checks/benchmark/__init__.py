"""Measures whp against other provers and against its targets for speed."""
