"""A LaTeX paper's chains as lemmas, and their verdicts in the paper's own terms."""
