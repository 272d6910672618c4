"""The prover for steps about real numbers."""
