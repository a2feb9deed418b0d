"""Spectra, their axis, and the numerical kernels that everything else stands on."""
