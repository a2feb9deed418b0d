"""Checks of scans and of lab values: arrays in, findings out."""
