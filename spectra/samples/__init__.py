"""Targets, which rows belong together, folds, splits and design matrices."""
