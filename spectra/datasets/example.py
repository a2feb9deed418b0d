"""The data that ship with the package."""

from pathlib import Path

from spectra.core.spectra import Spectra
from spectra.reading.read import read

_PACKAGE = Path(__file__).parents[1]
# A wheel carries data/ inside the package; a checkout has it beside.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


def example() -> Spectra:
    """125 soils from Skåne, Sweden: reflectance at 420–2500 nm, with `som` (%), `ph` and `clay` (%).

    Set SL.125 of LimeSoDa (Schmidinger et al. 2025, doi:10.1016/j.geoderma.2025.117337), CC BY-SA 4.0.

    >>> example().shape
    (125, 2081)
    """
    return read(DATA / "sl125.csv.gz", quantity="reflectance", unit="nm", scale="percent")
