"""Small helpers that know nothing of soil or spectra."""
