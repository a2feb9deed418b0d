"""Blocks of neighbouring samples, for errors that hold on ground that was not sampled.

Reference: Roberts and others (2017), Ecography 40, 913–929.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.cluster import KMeans

from spectra._utils.arrays import Array, group_means
from spectra._utils.codes import codes_of
from spectra._utils.messages import format_list
from spectra._utils.seed import SEED
from spectra.samples.alignment import align, ids_of, ids_to_match
from spectra.samples.columns import resolve_names

_EARTH_RADIUS_M = 6_371_000
_LATITUDE_NAMES = ("lat", "breite")
_LONGITUDE_NAMES = ("lon", "lng", "länge")


def positions_of(X: Any, coordinates: Any) -> Array:
    """In the coordinates' own unit. Latitude and longitude, known by their names, become metres."""
    columns = resolve_names(coordinates, X)
    table = pd.DataFrame(align(columns, ids_to_match(X, columns), "coordinates"))
    if table.shape[1] != 2:
        raise ValueError("coordinates takes two columns, such as ['x', 'y'] or ['lon', 'lat'].")
    positions = table.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    is_placed = np.isfinite(positions).all(axis=1)
    if not is_placed.all():
        raise ValueError(
            f"The samples {format_list(ids_of(X)[~is_placed].unique())} have no numbers for coordinates. "
            "Give them some, or leave them out."
        )
    names = table.columns.astype(str).str.lower()
    is_latitude = names.str.contains("|".join(_LATITUDE_NAMES))
    is_longitude = names.str.contains("|".join(_LONGITUDE_NAMES))
    if is_latitude.sum() == is_longitude.sum() == 1 and np.abs(positions).max() <= 360:
        return _on_the_globe(positions[:, is_latitude.argmax()], positions[:, is_longitude.argmax()])
    return positions


def _on_the_globe(latitude: Array, longitude: Array) -> Array:
    north = np.radians(latitude)
    east = np.radians(longitude)
    return _EARTH_RADIUS_M * np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def spatial_blocks(positions: Array, group_ids: Array, n_blocks: int) -> Array:
    """A block for each row, by k-means on the centres of the groups."""
    centres, place_of_group = np.unique(group_means(positions, group_ids), axis=0, return_inverse=True)
    blocks = np.arange(len(centres))
    if n_blocks < len(centres):
        blocks = KMeans(n_blocks, n_init=5, random_state=SEED).fit_predict(centres)
    return codes_of(blocks[place_of_group.ravel()][group_ids])


def within_buffer(positions: Array, group_ids: Array, tested: Array, buffer: float) -> Array:
    """The rows of all groups that come within `buffer` of a tested row."""
    distances, _ = KDTree(positions[tested]).query(positions)
    return np.flatnonzero(np.isin(group_ids, group_ids[distances <= buffer]))
