"""File formats: bytes in, arrays and records out."""
