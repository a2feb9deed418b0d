"""Map some lines of an image: read them, mask what is no soil, and predict the rest."""

import numpy as np

from spectra._utils.arrays import Array, chunks
from spectra.mapping.bare_soil import MAPPED, MASKS, NO_DATA, NOT_POSITIVE
from spectra.mapping.map_plan import MapPlan

N_LAYERS = 4
PREDICTION, LOWER, UPPER, FLAG = range(N_LAYERS)
# Few enough values to stay in the processor's cache, but enough pixels to repay a call of the model.
_VALUES_AT_ONCE = 600_000
_MIN_PIXELS_AT_ONCE = 500


def map_lines(plan: MapPlan, lines: slice, max_pixels: int) -> tuple[Array, Array]:
    """The map as (layers, lines, width), and how many pixels have each code of MASKS."""
    stored = plan.image.source.read(lines)
    n_lines, width = stored.shape[:2]
    # A row of tiles is unpacked once, but is too large to hold as floats.
    parts = [_map_block(plan, stored[part]) for part in chunks(n_lines, width, max_pixels)]
    layers, counts = zip(*parts, strict=True)
    return np.concatenate(layers, axis=1), np.sum(counts, axis=0)


def _map_block(plan: MapPlan, block: Array) -> tuple[Array, Array]:
    n_lines, width = block.shape[:2]
    cover_values = plan.image.pixels(block, plan.cover.columns, plan.scale)
    codes = plan.cover(cover_values, bare_soil=plan.bare_soil)

    layers = np.full((N_LAYERS, len(codes)), np.nan, np.float32)
    n_bands = len(plan.columns)
    max_values = max(_VALUES_AT_ONCE, _MIN_PIXELS_AT_ONCE * n_bands)
    for part in chunks(n_lines, width * n_bands, max_values):
        pixels = slice(part.start * width, part.stop * width)
        if (codes[pixels] == MAPPED).any():
            values = plan.image.pixels(block[part], plan.columns, plan.scale)
            _map_pixels(plan, values, codes[pixels], layers[:, pixels])
    return layers.reshape(N_LAYERS, n_lines, width), np.bincount(codes, minlength=len(MASKS))


def _map_pixels(plan: MapPlan, values: Array, codes: Array, layers: Array) -> None:
    """Write the predictions into `layers`, and into `codes` why a pixel has none."""
    _mask_unusable(plan, values, codes)
    is_mapped = codes == MAPPED
    if not is_mapped.any():
        return
    values = _keep_rows(values, is_mapped)
    try:
        assessed = plan.assess(values)
    except ValueError:
        # Only a pixel's own values can be at fault by now, as when smoothing carries one below 0.
        _map_by_halves(plan, values, np.flatnonzero(is_mapped), codes, layers)
        return
    # A slice is faster to write to than a mask.
    pixels = slice(None) if is_mapped.all() else is_mapped
    layers[:, pixels] = (assessed.prediction, assessed.lower, assessed.upper, assessed.flags > 0)


def _mask_unusable(plan: MapPlan, values: Array, codes: Array) -> None:
    # A sum is finite only if all its terms are, and a matrix product is the fastest sum.
    with np.errstate(invalid="ignore"):
        sums = values @ np.ones(values.shape[1])
    codes[~np.isfinite(sums)] = NO_DATA
    if len(plan.must_be_positive):
        lowest = values[:, plan.must_be_positive].min(axis=1)
        codes[(codes == MAPPED) & (lowest <= 0)] = NOT_POSITIVE


def _keep_rows(values: Array, keep: Array) -> Array:
    """`values[keep]`, in the same order in memory, which saves a transposition."""
    if keep.all():
        return values
    if values.flags.c_contiguous:
        return values[keep]
    return values.T.compress(keep, axis=1).T


def _map_by_halves(plan: MapPlan, values: Array, pixels: Array, codes: Array, layers: Array) -> None:
    """Single out those of `pixels` that the model refuses. `values` has a row for each of `pixels`."""
    if len(pixels) == 1:
        codes[pixels] = NOT_POSITIVE
        return
    # The darkest are the likely ones, so the other half mostly passes at once.
    darkest_first = np.argsort(values.min(axis=1))
    for rows in np.array_split(darkest_first, 2):
        half = pixels[rows]
        half_codes = codes[half]
        half_layers = layers[:, half]
        _map_pixels(plan, values[rows], half_codes, half_layers)
        codes[half] = half_codes
        layers[:, half] = half_layers
