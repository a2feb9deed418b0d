"""Find the scans of one soil from the spectra themselves. Each function gives pairs of rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from spectra._utils.arrays import Array, chunks, evenly_spaced, squared_distances
from spectra._utils.codes import codes_of_pairs
from spectra._utils.seed import SEED

_N_PROBE_BANDS = 16
_ROWS_PER_BLOCK = 128
# A value in more rows than both of these is a limit or a default, and says nothing of replicates.
_HEAP_ROWS = 12
_HEAP_SHARE = 0.1
_HEAP_PERCENTILE = 75
# Distances are relative to that of a row's tenth neighbour, among up to 1,000 rows.
_SCALE_NEIGHBOUR = 10
_MAX_SCALE_ROWS = 1000
# Replicates reach as far as equal values are this many times as common as their controls.
_ODDS = 8
# Related soils, such as a profile's, can make equal values this many times as common.
_ODDS_WITHOUT_REPLICATES = 2
_SIGNIFICANCE = 1e-3
# Farther pairs can be replicates, but are no evidence that a set has any.
_CLEARLY_NEAR = 0.65
_WIDENING = 1.25
# Even a single pair counts at this relative distance, if no control is as near.
_NEAR_COPY = 0.1
_MIN_FEATURES_OF_NEAR_COPY = 20
# The layers of a uniform profile can be as near, but then a layer of another value is not this much farther.
_NEAR_COPY_JUMP = 2
# A cluster ends where the next neighbour is this many times as far. Most rows must be in one.
_CLUSTER_JUMP = 3
_CLUSTER_SHARE = 0.6
_N_NEIGHBOURS = 12
_N_TRIAL_ROWS = 200

NO_PAIRS = np.empty((0, 2), int)


def copy_codes(values: Array) -> Array:
    """A code for each row, shared by rows with the very same values."""
    probe_keys = _row_keys(values[:, evenly_spaced(values.shape[1], _N_PROBE_BANDS)])
    keys = pd.Index(probe_keys)
    if keys.is_unique:
        return np.arange(len(values))
    rows = np.flatnonzero(keys.duplicated(keep=False))
    for part in chunks(len(rows), values.shape[1]):
        probe_keys[rows[part]] = _row_keys(values[rows[part]])
    return pd.factorize(probe_keys)[0]


def _row_keys(values: Array) -> Array:
    """Integer sums wrap around but never round, so equal rows get equal keys."""
    words = np.ascontiguousarray(values, float).view(np.uint32)
    weights = np.random.default_rng(SEED).integers(2**62, size=words.shape[1], dtype=np.uint64)
    return words @ weights


def pairs_with_equal_values(features: Array, lab_values: Array) -> Array:
    """Pairs that share a lab value and are too alike for chance, the most alike first.

    Different soils share rounded values too. So each row's nearest row of the same value is set against a
    control: its nearest among as many rows of the next values up and down. Without replicates the two are
    equally far.
    """
    if len(features) <= _SCALE_NEIGHBOUR:
        return NO_PAIRS
    # Rows scanned one after another are alike, so the controls must not depend on their order.
    shuffled = np.random.default_rng(SEED).permutation(len(lab_values))
    order = shuffled[np.argsort(lab_values[shuffled], kind="stable")]
    features = features[order]
    sorted_values = lab_values[order]
    starts = np.searchsorted(sorted_values, sorted_values)
    stops = np.searchsorted(sorted_values, sorted_values, "right")
    n_equal = stops - starts

    scales = _local_scales(features)
    to_equal = np.empty(len(order))
    to_control = np.empty(len(order))
    for rows, _, distances, is_equal, is_control in _neighbourhoods(features, scales, starts, stops):
        to_equal[rows] = distances.min(axis=1, where=is_equal, initial=np.inf)
        to_control[rows] = distances.min(axis=1, where=is_control, initial=np.inf)

    in_heap = n_equal > max(_HEAP_ROWS, _HEAP_SHARE * len(order))
    compared = (n_equal > 1) & ~in_heap
    radius = _radius_of_replicates(to_equal[compared], to_control[compared])
    radii = np.full(len(order), radius, float)
    if features.shape[1] >= _MIN_FEATURES_OF_NEAR_COPY:
        copy_radius = min(_NEAR_COPY**2, to_control.min())
        if copy_radius > radius:
            near = np.flatnonzero((to_equal > radius) & (to_equal <= copy_radius))
            to_others = _to_other_values(features, scales, starts, near)
            radii[:] = copy_radius
            radii[near[to_others < _NEAR_COPY_JUMP**2 * to_equal[near]]] = radius
    linked = to_equal[compared & (to_equal <= radii)]
    if not len(linked):
        return NO_PAIRS
    radii[in_heap] = np.percentile(linked, _HEAP_PERCENTILE)

    pairs = []
    pair_distances = []
    for rows, columns, distances, is_equal, _ in _neighbourhoods(features, scales, starts, stops):
        is_within = distances <= np.minimum(radii[rows, None], radii[columns])
        first, second = np.nonzero(is_equal & is_within)
        pairs.append(np.column_stack([rows[first], columns[second]]))
        pair_distances.append(distances[first, second])
    most_alike_first = np.concatenate(pairs)[np.argsort(np.concatenate(pair_distances), kind="stable")]
    if not len(most_alike_first):
        return NO_PAIRS
    return order[np.vstack([most_alike_first, _pairs_by_count(most_alike_first, starts, n_equal)])]


def _to_other_values(features: Array, scales: Array, starts: Array, rows: Array) -> Array:
    """The squared relative distance from each of `rows` to its nearest row of any other value."""
    nearest = np.empty(len(rows))
    for part in chunks(len(rows), len(features)):
        block = rows[part]
        distances = squared_distances(features[block], features) / (scales[block, None] * scales)
        nearest[part] = distances.min(axis=1, where=starts[block, None] != starts, initial=np.inf)
    return nearest


def _pairs_by_count(pairs: Array, starts: Array, n_equal: Array) -> Array:
    """A value that occurs no more often than most samples were scanned belongs to one sample."""
    codes = codes_of_pairs(pairs, len(starts))
    usual_scans = np.median(np.bincount(codes)[codes])
    rows = np.flatnonzero((n_equal <= usual_scans) & (codes != codes[starts]))
    return np.column_stack([np.append(rows, starts[rows]), np.append(starts[rows], rows)])


def _neighbourhoods(
    features: Array, scales: Array, starts: Array, stops: Array
) -> Iterator[tuple[Array, ...]]:
    """Blocks of sorted rows, and their squared relative distances to the rows that are near in value."""
    n_controls_each_side = np.maximum((stops - starts) // 2, 1)
    lowest = (starts - n_controls_each_side).clip(min=0)
    highest = (stops + n_controls_each_side).clip(max=len(features))
    for block in chunks(len(features), 1, _ROWS_PER_BLOCK):
        rows = np.arange(block.start, block.stop)
        span = slice(lowest[block].min(), highest[block].max())
        columns = np.arange(span.start, span.stop)
        has_same_value = starts[block, None] == starts[span]
        is_near_in_value = (columns >= lowest[block, None]) & (columns < highest[block, None])
        is_equal = has_same_value & (columns != rows[:, None])
        is_control = is_near_in_value & ~has_same_value
        distances = squared_distances(features[block], features[span]) / (scales[block, None] * scales[span])
        yield rows, columns, distances, is_equal, is_control


def _local_scales(features: Array) -> Array:
    """How far apart the soils around each row lie."""
    reference = features[np.random.default_rng(SEED).permutation(len(features))[:_MAX_SCALE_ROWS]]
    scales = np.empty(len(features))
    for rows in chunks(len(features), len(reference)):
        distances = squared_distances(features[rows], reference)
        scales[rows] = np.partition(distances, _SCALE_NEIGHBOUR, axis=1)[:, _SCALE_NEIGHBOUR]
    return np.sqrt(scales).clip(min=1e-6)


def _radius_of_replicates(to_equal: Array, to_control: Array) -> float:
    """The squared distance up to which equal values clearly outnumber their controls, or -1."""
    n_near = np.count_nonzero(to_equal <= _CLEARLY_NEAR**2)
    if not n_near:
        return -1
    to_equal = np.sort(to_equal)
    to_control = np.sort(to_control)
    n_equal = np.arange(1, len(to_equal) + 1)
    n_controls = np.searchsorted(to_control, to_equal, "right")
    best = int(np.argmax((n_equal - _ODDS * n_controls)[:n_near]))

    # A sign test on pairs, each of which was counted from both of its rows.
    equal_pairs = n_equal[best] // 2
    all_pairs = equal_pairs + n_controls[best] // 2
    chance = _ODDS_WITHOUT_REPLICATES / (_ODDS_WITHOUT_REPLICATES + 1)
    p_value = special.bdtrc(equal_pairs - 1, all_pairs, chance)
    if not p_value < _SIGNIFICANCE or n_equal[best] <= _ODDS * n_controls[best]:
        return -1
    if n_equal[best] > len(to_equal) / 2:
        # Where replicates are the rule, an equal value is likelier than not to be one more.
        best = int(np.argmax(n_equal - n_controls))
    # A sample's other scans lie farther than its nearest, so the radius is widened short of the next control.
    next_control = to_control[min(n_controls[best], len(to_control) - 1)]
    return float(np.clip(next_control / _WIDENING**2, to_equal[best], to_equal[best] * _WIDENING**2))


def pairs_in_tight_clusters(features: Array) -> Array:
    """Where there are no lab values: pairs within small clusters that lie far from all other rows."""
    if len(features) <= _N_NEIGHBOURS:
        return NO_PAIRS
    trial_rows = evenly_spaced(len(features), _N_TRIAL_ROWS)
    n_clustered = len(np.unique(_cluster_pairs(features, trial_rows)[:, 0]))
    if n_clustered < _CLUSTER_SHARE * len(trial_rows):
        return NO_PAIRS
    return _cluster_pairs(features, np.arange(len(features)))


def _cluster_pairs(features: Array, rows: Array) -> Array:
    pairs = []
    for part in chunks(len(rows), len(features)):
        distances = squared_distances(features[rows[part]], features)
        distances[np.arange(len(distances)), rows[part]] = np.inf
        nearest = np.sort(np.partition(distances, _N_NEIGHBOURS - 1, axis=1)[:, :_N_NEIGHBOURS], axis=1)
        jumps = nearest[:, 1:] > _CLUSTER_JUMP**2 * nearest[:, :-1]
        radii = nearest[:, :-1].max(axis=1, where=jumps, initial=-1)
        first, second = np.nonzero(distances <= radii[:, None])
        pairs.append(np.column_stack([rows[part][first], second]))
    return np.concatenate(pairs)
