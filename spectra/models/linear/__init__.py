"""Least-squares regression and its diagnostics."""
