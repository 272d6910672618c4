"""Mutation baselines of the papers' main theorems."""
