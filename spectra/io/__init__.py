"""Reading and writing spectra."""
