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

# With so many spare directions, the randomised SVD is close to the exact one.
_SVD_OVERSAMPLES = 40
# A direction that is smaller than this share of the first is rounding error.
_MIN_RELATIVE_SINGULAR_VALUE = 1e-10

_MIN_TRANSFER_SOILS = 4
# Bounds the time and memory that a wide window takes on a fine grid.
_MAX_BANDS_EACH_SIDE = 150
# The ridge penalties to try, as shares of a window's largest squared singular value.
_RELATIVE_PENALTIES = np.logspace(-10, -2, 9)
# These two keep a constant window, and a soil with a leverage of 1, from dividing by 0.
_MIN_PENALTY = 1e-300
_MIN_ONE_MINUS_LEVERAGE = 1e-6


class EPO(Step):
    """External parameter orthogonalisation: remove the directions in which moisture moves a spectrum.

    The directions are the first right singular vectors of the differences, wet less dry.

    Parameters
    ----------
    dry, wet : Spectra
        The same soils without and with the disturbance, matched by sample id. A soil may be in `wet`
        several times. Both must be treated like the spectra that reach this step, and be none of those
        used to test it.
    n_components : int, default 6
        How many directions to remove, if the differences have so many.

    Attributes
    ----------
    directions_ : ndarray of shape (directions, bands)
        The directions that are removed, each of length 1.

    References
    ----------
    Minasny et al. (2011), Geoderma 167–168, 118–124.

    Examples
    --------
    >>> import numpy as np
    >>> import spectra as sp
    >>> dry = sp.example()
    >>> water_band = 0.05 * np.exp(-(((dry.bands - 1930) / 80) ** 2))
    >>> wet = dry.replace(values=dry.values - water_band)
    >>> epo = sp.transforms.EPO(dry[:10], wet[:10], n_components=1).fit(dry)
    >>> np.allclose(epo.transform(wet).values, epo.transform(dry).values)
    True
    """

    _kind = "epo"
    _needs_fit = True
    _fit_fields = (
        *Step._fit_fields,
        Field("directions", Numbers(None, "bands"), "directions_"),
    )
    _param_types: ClassVar = {"dry": SpectraParam(), "wet": SpectraParam()}

    def __init__(self, dry: Any, wet: Any, n_components: int = 6) -> None:
        self.dry = dry
        self.wet = wet
        self.n_components = n_components

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        check_count("n_components", self.n_components)
        input_spec = InputSpec.of(spectra)
        dry, wet = _paired(self.dry, self.wet, "dry", "EPO")
        dry = self._checked(input_spec.conform(dry, "EPO"))
        wet = self._checked(input_spec.conform(wet, "EPO"))

        differences = wet.values - dry.values
        n_components = min(self.n_components, len(differences), len(spectra.bands) - 1)
        if not differences.any() or n_components == 0:
            raise ValueError(
                f"EPO finds no difference between dry and wet to remove in {len(spectra.bands)} feature(s)."
            )
        _, singular_values, directions = randomized_svd(
            differences, n_components, n_oversamples=_SVD_OVERSAMPLES, random_state=0
        )
        is_real = singular_values > _MIN_RELATIVE_SINGULAR_VALUE * singular_values[0]
        self.directions_ = directions[is_real]

    def _apply(self, spectra: Spectra) -> Spectra:
        projected = residuals(spectra.values.T, self.directions_.T).T
        return spectra.replace(values=np.ascontiguousarray(projected), quantity=f"EPO of {spectra.quantity}")


class PDS(Step):
    """Piecewise direct standardisation: make one instrument's spectra look like another's.

    Each band of `reference` is regressed on a window of `source`. Each regression is a ridge regression,
    shrunk as far as its own leave-one-out error asks. Put the fitted step before a model that was fitted on
    the reference instrument: `make_pipeline(PDS(source, reference).fit(), model)`.

    Parameters
    ----------
    source, reference : Spectra
        The same soils on the new instrument and on the model's, matched by sample id. Their axes may differ.
    window : float, default 20
        The width of the window, in the axis's unit and never under three bands.

    References
    ----------
    Wang, Veltkamp and Kowalski (1991), Analytical Chemistry 63, 2750–2756.

    Examples
    --------
    >>> import numpy as np
    >>> import spectra as sp
    >>> reference = sp.transforms.Trim(500, 700).transform(sp.example())
    >>> source = reference.replace(values=0.8 * reference.values + 0.02)
    >>> pds = sp.transforms.PDS(source[:30], reference[:30]).fit()
    >>> np.allclose(pds.transform(source).values, reference.values, atol=1e-3)
    True
    """

    _kind = "pds"
    _needs_fit = True
    _fit_fields = (
        *Step._fit_fields,
        Field("sources", Numbers("outputs", "window", kind="i"), "_windows"),
        Field("weights", Numbers("outputs", "window"), "_weights"),
        Field("offsets", Numbers("outputs"), "_offsets"),
        Field("output", Record(InputSpec), "_output_spec"),
    )
    _param_types: ClassVar = {"source": SpectraParam(), "reference": SpectraParam()}

    def __init__(self, source: Any, reference: Any, window: float = 20) -> None:
        self.source = source
        self.reference = reference
        self.window = window

    def fit(self, X: Any = None, y: Any = None, groups: Any = None) -> Self:
        """Learn the regressions from the step's own pairs of scans.

        Parameters
        ----------
        X : Spectra or DataFrame, optional
            Only sets the axis and quantity that the step takes. By default they are those of `source`.
        y, groups : optional
            Not used.

        Returns
        -------
        self
            The fitted step.

        Examples
        --------
        >>> import spectra as sp
        >>> source = sp.example()[:10]
        >>> reference = sp.transforms.Resample([600, 700, 800], fwhm=10).transform(source)
        >>> sp.transforms.PDS(source, reference).fit().transform(source).bands
        array([600., 700., 800.])
        """
        return super().fit(self.source if X is None else X, y, groups)

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        reference, source = _paired(self.reference, self.source, "reference", "PDS")
        source = self._checked(InputSpec.of(spectra).conform(source, "PDS"))
        self._check_pairs(source, reference)
        self._windows = self._find_windows(source, reference)
        self._weights = _regress_on_windows(source.values, reference.values, self._windows)

        # The offsets carry the source's mean spectrum to the reference's.
        source_mean = source.values.mean(axis=0, keepdims=True)
        mapped_mean = BandMap(self._windows, self._weights)(source_mean)
        self._offsets = reference.values.mean(axis=0) - mapped_mean[0]
        self._output_spec = InputSpec.of(reference)

    def _check_pairs(self, source: Spectra, reference: Spectra) -> None:
        if source.quantity != reference.quantity:
            raise ValueError(
                f"The source is {source.quantity} and the reference {reference.quantity}. Convert one first."
            )
        reference._require_finite("PDS")
        if len(source) < _MIN_TRANSFER_SOILS or source.unit != reference.unit or not self.window > 0:
            raise ValueError(
                f"PDS needs at least {_MIN_TRANSFER_SOILS} soils scanned on both instruments, one unit for "
                "both axes, and a window above 0."
            )

    def _find_windows(self, source: Spectra, reference: Spectra) -> Array:
        """(reference bands, window): the positions of the source's bands around each reference band."""
        nearest, run_limits, distance_outside = locate(source.bands, source.runs, reference.bands)
        half_window = self.window / 2
        if (distance_outside > half_window).any():
            farthest = reference.bands[distance_outside.argmax()]
            raise ValueError(
                f"The source does not reach the reference's band at {farthest:g} {source.unit}. "
                "Trim the reference, and refit its model, to the range that both cover."
            )
        spacing = np.median(np.diff(source.bands)) if len(source.bands) > 1 else np.inf
        n_each_side = int(np.clip(half_window // spacing, 1, _MAX_BANDS_EACH_SIDE))
        windows = nearest[:, None] + np.arange(-n_each_side, n_each_side + 1)
        # At a gap or an end, a window repeats the last band of its run.
        run_starts, run_stops = run_limits.T
        return windows.clip(run_starts[:, None], run_stops[:, None] - 1)

    def _apply(self, spectra: Spectra) -> Spectra:
        values = BandMap(self._windows, self._weights)(spectra.values) + self._offsets
        return spectra.replace(values=values, bands=self._output_spec.bands, breaks=self._output_spec.breaks)


def _paired(first: Any, second: Any, first_name: str, caller: str) -> tuple[Spectra, Spectra]:
    """`first` with a row for each row of `second`, matched by sample id where both have ids."""
    first = as_spectra(first, caller)
    second = as_spectra(second, caller)
    first_ids = first.samples.index
    second_ids = second.samples.index
    if first_ids.has_duplicates and not first_ids.equals(second_ids):
        first = first.average_replicates()
    return align(first, second_ids, first_name), second


def _regress_on_windows(source: Array, reference: Array, windows: Array) -> Array:
    """(reference bands, window): the coefficients of each reference band on its window of the source."""
    source_by_band = centred(source).T
    reference_by_band = centred(reference).T
    # For each soil, a regression holds its window, a residual for each penalty and two more numbers.
    cells_each = len(source) * (windows.shape[1] + len(_RELATIVE_PENALTIES) + 2)
    coefficients = []
    for batch in chunks(len(windows), cells_each):
        predictors = source_by_band[windows[batch]]
        coefficients.append(_ridge(predictors, reference_by_band[batch]))
    return np.concatenate(coefficients)


def _ridge(predictors: Array, targets: Array) -> Array:
    """Coefficients of many ridge regressions, each with the penalty of least leave-one-out error.

    `predictors` is (fits, columns, soils) and `targets` is (fits, soils), both centred.
    """
    n_fits, n_soils = targets.shape
    # `loadings` is (fits, columns, components) and `scores` is (fits, components, soils).
    loadings, singular_values, scores = np.linalg.svd(predictors, full_matrices=False)
    target_scores = (scores @ targets[..., None])[..., 0]  # (fits, components)

    # Ridge regression keeps the share d² / (d² + penalty) of a component with the singular value d.
    squares = singular_values[:, None, :] ** 2  # (fits, 1, components)
    largest_squares = squares[:, :, :1]
    penalties = largest_squares * _RELATIVE_PENALTIES[:, None] + _MIN_PENALTY
    shares = squares / (squares + penalties)  # (fits, penalties, components)

    # A soil's leave-one-out error is its residual over one less its leverage.
    fitted = (shares * target_scores[:, None]) @ scores  # (fits, penalties, soils)
    one_minus_leverage = 1 - 1 / n_soils - shares @ scores**2
    errors = (targets[:, None] - fitted) / np.maximum(one_minus_leverage, _MIN_ONE_MINUS_LEVERAGE)
    best_penalties = sum_squares(errors).argmin(axis=1)

    best_shares = shares[np.arange(n_fits), best_penalties]  # (fits, components)
    by_component = safe_divide(best_shares * target_scores, singular_values)
    return (loadings @ by_component[..., None])[..., 0]
