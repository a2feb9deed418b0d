"""Held-out errors of any estimator."""
