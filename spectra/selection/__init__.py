"""Choosing bands and predictors."""
