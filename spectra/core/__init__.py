"""`Spectra`, its conversions, and what a model accepts."""
