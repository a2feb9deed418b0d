"""A Gaussian process that tunes itself."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.base.applicability import ApplicabilityDomain
from spectra.base.assessment import Assessment, conformal_quantile
from spectra.base.regressor import Regressor
from spectra.numerics.embedding import Embedding
from spectra.numerics.gp_kernel import FittedGP, Matern, fit_gp
from spectra.records.fields import NUMBER, Field, Numbers, Record
from spectra.samples.folds import require_two_groups

_LENGTHS = (0.7, 2, 6, 30)


class GaussianProcess(Regressor):
    """Matérn-3/2 regression on standardised columns. The noise level is chosen by leave-group-out error.

    Above 4,500 rows it runs through 3,000 of them (the Nyström method), and still learns from all.

    Parameters
    ----------
    length_scale : float, optional
        In units of the typical distance between samples. By default it is chosen like the noise.
    whitening : float
        From 0 to 1: how far the principal components are evened out, which gives small features a voice.

    Attributes
    ----------
    length_scale_, noise_
    held_out_residuals_ : of each training row with its group left out; slightly optimistic, since they
        tuned the fit.

    Examples
    --------
    >>> from spectra import example
    >>> soils = example()
    >>> GaussianProcess().fit(soils[:100], "som").predict(soils[100:]).shape
    (25,)
    """

    _kind = "gaussian_process"
    _fit_fields = (
        *Regressor._fit_fields,
        Field("embedding", Record(Embedding), "_embedding"),
        Field("target_mean", NUMBER, "_target_mean"),
        Field("process", Record(FittedGP), "_process"),
        Field("length_scale", NUMBER, "length_scale_"),
        Field("noise", NUMBER, "noise_"),
        Field("held_out_residuals", Numbers(None), "held_out_residuals_"),
        Field("domain", Record(ApplicabilityDomain), "_domain"),
        Field("remoteness_exponent", NUMBER, "_remoteness_exponent"),
    )
    # Intervals widen with this power of a sample's remoteness.
    _remoteness_exponent = 0.5

    def __init__(
        self, length_scale: float | None = None, *, whitening: float = 0.5, target_unit: str | None = None
    ) -> None:
        self.length_scale, self.whitening, self.target_unit = length_scale, whitening, target_unit

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        if not 0 <= self.whitening <= 1 or not (self.length_scale is None or self.length_scale > 0):
            raise ValueError(f"whitening must lie from 0 to 1 and length_scale above 0, unlike in {self!r}.")
        matrix, data = self._prepare(X, y, groups)
        require_two_groups(data.group_ids)
        self._embedding, self._target_mean = Embedding.learn(matrix, self.whitening), float(data.y.mean())
        forms = [
            Matern.with_length(length) for length in ([self.length_scale] if self.length_scale else _LENGTHS)
        ]
        targets = (data.y - self._target_mean)[:, None]
        self._process, residuals = fit_gp(self._embedding(matrix), targets, data.group_ids, forms)
        self.length_scale_, self.noise_ = self._process.covariance.length, float(self._process.noise[0])
        self.held_out_residuals_ = residuals[:, 0]
        self._domain, _ = ApplicabilityDomain.learn(matrix, data.group_ids)
        self.notes_ = data.notes(averaged=False)

    def _predict_rows(self, matrix: Array) -> Array:
        return self._process.predict(self._embedding(matrix))[:, 0] + self._target_mean

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        half = conformal_quantile(np.sort(np.abs(self.held_out_residuals_)), coverage)
        flags, remoteness = self._domain.check(matrix)
        half_width = half * np.maximum(remoteness, 1) ** self._remoteness_exponent
        return self._target_limits.assess(self._predict_rows(matrix), half_width, flags)
