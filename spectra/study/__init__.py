"""Comparing transforms, for a paper."""
