"""The bands of Sentinel-2 and of Landsat 8 and 9, and how to know them in an image."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra._utils.package_data import DATA

# How product names and metadata speak of each satellite.
_MENTIONS = {
    "sentinel-2b": r"(?<![a-z])s2b|sentinel.?2b",
    "sentinel-2a": r"(?<![a-z])s2[ac]?(?![a-z0-9])|sentinel.?2|msil2a",
    "landsat-9": r"l[co]09|landsat.?9",
    "landsat-8": r"l[co]08|landsat.?8|(?<![a-z])oli(?![a-z])",
}
# Sentinel-2's bands that are there to measure the atmosphere.
_ATMOSPHERE_BANDS = ("B1", "B9", "B10")
# As in "B8A", "b04", "SR_B4" or "T33UUB_B04_10m", but not "ST_B6", which is a temperature.
_BAND_NAME = re.compile(r"(?<![A-Z0-9])(?<!ST_)B0?(\d{1,2}A?)(?![A-Z0-9])")
# Makers and programs state the centre of one broad band up to this share apart.
SAME_BROAD_BAND = 0.012
# Fewer could be any camera's.
_MIN_MATCHING_CENTRES = 4


@dataclass
class SatelliteBands:
    satellite: str
    names: list[str]

    @property
    def mission(self) -> str:
        return "Sentinel-2" if self.satellite.startswith("sentinel") else "Landsat"

    def keep(self, is_kept: Array) -> "SatelliteBands":
        return replace(self, names=list(compress(self.names, is_kept)))


@cache
def _responses(satellite: str) -> dict[str, pd.DataFrame]:
    """The response of each band at every nm, by ascending wavelength."""
    check_choice("sensor", satellite, sorted(_MENTIONS))
    file_name = "sentinel2.csv.gz" if satellite.startswith("sentinel") else "landsat.csv.gz"
    table = pd.read_csv(DATA / file_name)
    table = table[table["sensor"] == satellite]
    return dict(list(table.groupby("band", sort=False)))


def band_responses(satellite: str, band_names: Sequence[str] | None) -> list[pd.DataFrame]:
    """The responses of the named bands, or of the land bands, in the satellite's own order."""
    responses = _responses(satellite)
    if band_names is None:
        left_out = _ATMOSPHERE_BANDS if satellite.startswith("sentinel") else ()
        band_names = [name for name in responses if name not in left_out]
    wanted = {band_name(str(name)) or str(name) for name in np.atleast_1d(band_names)}
    unknown = sorted(wanted - set(responses))
    if unknown:
        choices = format_list(responses, len(responses))
        raise ValueError(f"{satellite.title()} has no band {format_list(unknown)}. Choose from {choices}.")
    return [response for name, response in responses.items() if name in wanted]


def mean_wavelength(response: pd.DataFrame) -> float:
    return round(float(np.average(response["nm"], weights=response["response"])), 1)


def band_centres(satellite: str) -> dict[str, float]:
    return {name: mean_wavelength(response) for name, response in _responses(satellite).items()}


def band_name(description: str) -> str | None:
    """The plain name in a band's description, such as "B4" in "SR_B04"."""
    found = _BAND_NAME.search(description.upper())
    return f"B{found[1]}" if found else None


def satellite_of_names(descriptions: list[str], other_text: str) -> str | None:
    """The satellite that bands are named after. "B5" alone will not do: it is 704 nm, 865 nm or 1650 nm."""
    names = {band_name(description) for description in descriptions} - {None}
    if not names:
        return None
    mentioned = _mentioned_satellites(" ".join([*descriptions, other_text]))
    # Earlier Landsats number their bands otherwise, and have no surface reflectance in band 6.
    has_landsat_names = any("SR_B6" in description.upper() for description in descriptions)
    is_plain_count = names == {f"B{number + 1}" for number in range(len(names))}
    has_sentinel_names = "B8A" in names or names == {"B2", "B3", "B4", "B8"}
    has_sentinel_names |= "B12" in names and not is_plain_count

    if has_landsat_names:
        return "landsat-9" if "landsat-9" in mentioned else "landsat-8"
    if has_sentinel_names:
        return "sentinel-2b" if "sentinel-2b" in mentioned else "sentinel-2a"
    missions = {satellite.partition("-")[0] for satellite in mentioned}
    # Programs number the layers of any stack B1, B2 and so on, whichever bands they hold.
    is_whole_landsat = missions == {"landsat"} and len(names) >= len(_responses("landsat-8"))
    if len(missions) == 1 and (is_whole_landsat or not is_plain_count):
        return mentioned[0]
    return None


def satellite_of_centres(centres: Array, other_text: str) -> SatelliteBands | None:
    """The satellite that has a band of its own at each of `centres`."""
    if len(centres) < _MIN_MATCHING_CENTRES:
        return None
    for satellite in [*_mentioned_satellites(other_text), "sentinel-2a", "landsat-8"]:
        known = pd.Series(band_centres(satellite))
        distances = np.abs(centres[:, None] / known.to_numpy() - 1)  # (centres, satellite's bands)
        names = known.index[distances.argmin(axis=1)]
        if names.is_unique and (distances.min(axis=1) < SAME_BROAD_BAND).all():
            return SatelliteBands(satellite, list(names))
    return None


def _mentioned_satellites(text: str) -> list[str]:
    return [satellite for satellite, words in _MENTIONS.items() if re.search(words, text.lower())]
