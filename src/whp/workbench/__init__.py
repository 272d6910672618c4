"""Tools that work on checked theorems."""
