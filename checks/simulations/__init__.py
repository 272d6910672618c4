"""Simulates the probabilistic theorems of both papers, and a false twin of each."""
