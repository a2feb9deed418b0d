"""Spectra in delimited text and in workbooks."""
