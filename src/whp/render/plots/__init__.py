"""Figures. They need no display, and leave pyplot alone."""
