"""Choosing the bands of a spectrum."""
