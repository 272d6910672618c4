"""Walks proofs and gives verdicts."""
