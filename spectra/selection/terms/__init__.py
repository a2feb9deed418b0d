"""Choosing the terms of a regression."""
