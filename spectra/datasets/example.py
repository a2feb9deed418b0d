"""The example soils."""

from spectra._utils.package_data import DATA
from spectra.core.spectra import Spectra
from spectra.reading.read import read


def example() -> Spectra:
    """Load 125 soils from Skåne, Sweden, with their spectra and lab values.

    Returns
    -------
    Spectra
        Reflectance at every nm from 420 to 2500. Its `samples` hold `som` (organic matter, %), `ph` and
        `clay` (%).

    See Also
    --------
    read : Read spectra of your own.

    Notes
    -----
    This is set SL.125 of LimeSoDa (Schmidinger et al. 2025, doi:10.1016/j.geoderma.2025.117337), under the
    licence CC BY-SA 4.0.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> soils.shape
    (125, 2081)
    >>> list(soils.samples.columns)
    ['som', 'ph', 'clay']
    """
    return read(DATA / "sl125.csv.gz", quantity="reflectance", unit="nm", scale="percent")
