"""Held-out errors, intervals, checks and sampling."""
