"""A few rows that stand for a large set."""

from spectra.core.spectra import Spectra

_ENOUGH_ROWS = 100


def thinned(spectra: Spectra) -> Spectra:
    """Every so many rows: enough to show a step's output axis and level without treating a whole library."""
    stride = max(1, len(spectra) // _ENOUGH_ROWS)
    return spectra[::stride]
