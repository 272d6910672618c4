"""A term on arrays of floats, each with an estimate of its error. It certifies nothing."""
