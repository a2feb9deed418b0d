"""Redundancy analysis and variance partitioning."""
