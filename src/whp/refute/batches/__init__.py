"""The search through many finite worlds at once, in floating point. It only proposes."""
