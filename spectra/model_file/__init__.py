"""Opening model files of every format."""
