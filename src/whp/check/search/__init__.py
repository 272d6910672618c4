"""The search for a theorem's evidence, from `theorem.py`. It drives the prover and the refuter."""
