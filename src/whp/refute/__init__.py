"""The search for small, certified counterexamples."""
