"""whp: a proof checker for the bounds of learning theory."""

__version__ = "0.1.0"

__all__ = ["__version__"]
