"""How values are written into a model file, and checked when they are read."""
