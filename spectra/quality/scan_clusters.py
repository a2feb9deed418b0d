"""Find repeated scans where nothing names them: small sets of rows that are each other's nearest."""

import numpy as np

from spectra._utils.arrays import Array, chunks, evenly_spaced, group_means, squared_distances
from spectra._utils.codes import codes_of_pairs
from spectra.quality.features import shape_features

_MAX_SIZE = 6
# Among different soils, up to two thirds of the rows are their nearest row's nearest, but under a fifth are
# in such closed sets of three or more.
_MIN_SHARE_IN_PAIRS = 0.9
_MIN_SHARE_IN_LARGER_SETS = 0.55
# Fewer sets than this can be chance.
_MIN_SETS = 12
# A few rows show whether all are worth searching. Their share is rough, and need only come near.
_N_TRIAL_ROWS = 24
_TRIAL_MARGIN = 0.7
# How much of the mean variance between a set's scans is added in every direction.
_SHRINKAGE = 0.1


def cluster_codes(coarse: Array) -> Array | None:
    """A code for each row, if most rows lie in closed sets of one size.

    A set is closed if each of its rows has the others as its nearest neighbours.
    """
    if len(coarse) < 2 * _MIN_SETS:
        return None
    features = shape_features(coarse)
    if not _is_worth_searching(features):
        return None
    nearest = _nearest(features, np.arange(len(features)))
    shares = _closed_shares(nearest, nearest[nearest])
    sizes = [
        size
        for size, share in shares.items()
        if share >= _min_share(size) and share * len(features) >= _MIN_SETS * size
    ]
    if not sizes:
        return None
    size = max(sizes)
    features = _discount_scan_noise(features, _mutual_codes(nearest[:, :size]))
    return _mutual_codes(_nearest(features, np.arange(len(features)))[:, :size])


def _min_share(size: int) -> float:
    return _MIN_SHARE_IN_PAIRS if size == 2 else _MIN_SHARE_IN_LARGER_SETS


def _is_worth_searching(features: Array) -> bool:
    nearest = _nearest(features, evenly_spaced(len(features), _N_TRIAL_ROWS))
    theirs = _nearest(features, nearest.ravel()).reshape(len(nearest), _MAX_SIZE, _MAX_SIZE)
    shares = _closed_shares(nearest, theirs)
    return any(share >= _TRIAL_MARGIN * _min_share(size) for size, share in shares.items())


def _nearest(features: Array, rows: Array) -> Array:
    """Each of `rows` itself, and then its neighbours from the nearest on."""
    nearest = np.empty((len(rows), _MAX_SIZE), int)
    for part in chunks(len(rows), len(features)):
        distances = squared_distances(features[rows[part]], features)
        each_row = np.arange(len(distances))
        distances[each_row, rows[part]] = -1
        for place in range(_MAX_SIZE):
            nearest[part, place] = distances.argmin(axis=1)
            distances[each_row, nearest[part, place]] = np.inf
    return nearest


def _closed_shares(nearest: Array, theirs: Array) -> dict[int, float]:
    """For each size, the share of the rows in a closed set. `theirs` has the neighbours' own neighbours."""
    shares = {}
    for size in range(2, _MAX_SIZE + 1):
        own_set = np.sort(nearest[:, None, :size])  # (rows, 1, size)
        their_sets = np.sort(theirs[:, :size, :size])  # (rows, size, size)
        shares[size] = float((own_set == their_sets).all(axis=(1, 2)).mean())
    return shares


def _mutual_codes(nearest: Array) -> Array:
    """Rows share a code if each is among the other's `nearest`."""
    rows = np.arange(len(nearest))
    is_mutual = (nearest[nearest] == rows[:, None, None]).any(axis=2)
    first, place = np.nonzero(is_mutual)
    return codes_of_pairs(np.column_stack([first, nearest[first, place]]), len(nearest))


def _discount_scan_noise(features: Array, codes: Array) -> Array:
    """Shrink the directions in which the scans of one set differ, which brings stray scans home."""
    deviations = features - group_means(features, codes)[codes]
    variances, directions = np.linalg.eigh(deviations.T @ deviations)
    if not variances.mean() > 0:
        return features
    return features @ directions / np.sqrt(variances + _SHRINKAGE * variances.mean())
