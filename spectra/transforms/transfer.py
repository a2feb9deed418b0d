"""Corrections learned from the same soils scanned twice: wet and dry, or on two instruments."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, centred, chunks, safe_divide, sum_squares
from spectra.bands.filters import BandMap, locate
from spectra.base.saving import SpectraParam
from spectra.base.step import Step
from spectra.core.frames import as_spectra
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.numerics.least_squares import residuals
from spectra.records.fields import Field, Numbers, Record
from spectra.samples.alignment import align

_MOST_NEIGHBOURS = 301


def _paired(first: Any, second: Any, name: str, caller: str) -> tuple[Spectra, Spectra]:
    """`first` with a row for each row of `second`, matched by sample id where both have ids."""
    first, second = as_spectra(first, caller), as_spectra(second, caller)
    if first.samples.index.has_duplicates and not first.samples.index.equals(second.samples.index):
        first = first.average_replicates()
    return align(first, second.samples.index, name), second


class EPO(Step):
    """External parameter orthogonalisation: remove the directions in which moisture moves a spectrum.

    Parameters
    ----------
    dry, wet : Spectra
        The same soils without and with the disturbance, matched by sample id. A soil may be in `wet` several
        times. Both must be treated like the spectra that reach this step, and be none of those used to
        test it.
    n_components : int
        How many directions to remove.

    References
    ----------
    Minasny et al. (2011), Geoderma 167–168, 118–124.
    """

    _needs_fit = True

    _kind = "epo"
    _fit_fields = (
        *Step._fit_fields,
        Field("directions", Numbers(None, "bands"), "directions_"),
    )
    _param_types: ClassVar = {"dry": SpectraParam(), "wet": SpectraParam()}

    def __init__(self, dry: Any, wet: Any, n_components: int = 6) -> None:
        self.dry, self.wet, self.n_components = dry, wet, n_components

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        check_count("n_components", self.n_components)
        known = InputSpec.of(spectra)
        dry, wet = (
            self._checked(known.conform(part, "EPO")) for part in _paired(self.dry, self.wet, "dry", "EPO")
        )
        differences = wet.values - dry.values
        count = min(self.n_components, len(differences), len(spectra.bands) - 1)
        if not differences.any() or not count:
            raise ValueError(
                f"EPO finds no difference between dry and wet to remove in {len(spectra.bands)} feature(s)."
            )
        _, sizes, directions = randomized_svd(differences, count, n_oversamples=40, random_state=0)
        self.directions_ = directions[sizes > 1e-10 * sizes[0]]

    def _apply(self, spectra: Spectra) -> Spectra:
        values = np.ascontiguousarray(residuals(spectra.values.T, self.directions_.T).T)
        return spectra.replace(values=values, quantity=f"EPO of {spectra.quantity}")


class PDS(Step):
    """Piecewise direct standardisation: make one instrument's spectra look like another's.

    Each band of `reference` is regressed on a window of `source`. Put the fitted step before a model that
    was fitted on the reference instrument: `make_pipeline(PDS(source, reference).fit(), model)`.

    Parameters
    ----------
    source, reference : Spectra
        The same soils on the new instrument and on the model's, matched by sample id. Their axes may differ.
    window : float
        In the axis's unit, and never under three bands. Each regression is shrunk as far as its own
        leave-one-out error asks.

    References
    ----------
    Wang, Veltkamp and Kowalski (1991), Analytical Chemistry 63, 2750–2756.
    """

    _needs_fit = True

    _kind = "pds"
    _fit_fields = (
        *Step._fit_fields,
        Field("sources", Numbers("outputs", "window", kind="i"), "_sources"),
        Field("weights", Numbers("outputs", "window"), "_weights"),
        Field("offsets", Numbers("outputs"), "_offsets"),
        Field("output", Record(InputSpec), "_output_spec"),
    )
    _param_types: ClassVar = {"source": SpectraParam(), "reference": SpectraParam()}

    def __init__(self, source: Any, reference: Any, window: float = 20) -> None:
        self.source, self.reference, self.window = source, reference, window

    def fit(self, X: Any = None, y: Any = None, groups: Any = None) -> Self:
        """`X` is not needed: the step learns from its own pairs."""
        return super().fit(self.source if X is None else X, y, groups)

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        reference, source = _paired(self.reference, self.source, "reference", "PDS")
        source = self._checked(InputSpec.of(spectra).conform(source, "PDS"))
        if source.quantity != reference.quantity:
            raise ValueError(
                f"The source is {source.quantity} and the reference {reference.quantity}. Convert one first."
            )
        reference._require_finite("PDS")
        if len(source) < 4 or source.unit != reference.unit or not self.window > 0:
            raise ValueError(
                "PDS needs at least 4 soils scanned on both instruments, one unit for both axes, and a "
                "window above 0."
            )
        nearest, limits, outside = locate(source.bands, source.runs, reference.bands)
        if (outside > self.window / 2).any():
            raise ValueError(
                f"The source does not reach the reference's band at {reference.bands[outside.argmax()]:g} "
                f"{source.unit}. Trim the reference, and refit its model, to the range that both cover."
            )
        step = np.median(np.diff(source.bands)) if len(source.bands) > 1 else np.inf
        half = int(np.clip(self.window / 2 // step, 1, _MOST_NEIGHBOURS // 2))
        self._sources = (nearest[:, None] + np.arange(-half, half + 1)).clip(limits[:, :1], limits[:, 1:] - 1)
        X, Y = centred(source.values), centred(reference.values)
        parts = chunks(len(nearest), len(X) * (2 * half + 12))
        self._weights = np.concatenate([_ridge(X.T[self._sources[part]], Y.T[part]) for part in parts])
        fitted = BandMap(self._sources, self._weights)(source.values.mean(axis=0)[None])[0]
        self._offsets, self._output_spec = reference.values.mean(axis=0) - fitted, InputSpec.of(reference)

    def _apply(self, spectra: Spectra) -> Spectra:
        values = BandMap(self._sources, self._weights)(spectra.values) + self._offsets
        return spectra.replace(values=values, bands=self._output_spec.bands, breaks=self._output_spec.breaks)


def _ridge(windows: Array, targets: Array) -> Array:
    """Coefficients for a stack of centred (columns, samples) and their targets."""
    turn, sizes, scores = np.linalg.svd(windows, full_matrices=False)
    penalties = sizes[:, :1, None] ** 2 * np.logspace(-10, -2, 9)[:, None] + 1e-300
    kept = sizes[:, None] ** 2 / (sizes[:, None] ** 2 + penalties)
    along = (scores @ targets[..., None])[..., 0]
    left = 1 - 1 / targets.shape[1] - kept @ scores**2
    errors = sum_squares((targets[:, None] - (kept * along[:, None]) @ scores) / np.maximum(left, 1e-6))
    best = kept[np.arange(len(kept)), errors.argmin(axis=1)]
    return (turn @ safe_divide(best * along, sizes)[..., None])[..., 0]
