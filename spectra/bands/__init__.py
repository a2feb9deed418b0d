"""The spectral axis, its headers, its filters, and what the values measure."""
