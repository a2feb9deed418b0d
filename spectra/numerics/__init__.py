"""Least squares, the PLS and Gaussian-process kernels, and metrics, on plain arrays."""
