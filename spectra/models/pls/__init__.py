"""Partial least-squares regression."""
