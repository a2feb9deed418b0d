"""From files and DataFrames to `Spectra`, joined with their lab values."""
