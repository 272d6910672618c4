"""whp: a proof checker for the bounds of learning theory."""
