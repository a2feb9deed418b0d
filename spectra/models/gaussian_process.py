"""A Gaussian process that tunes itself."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.base.applicability import ApplicabilityDomain
from spectra.base.assessment import Assessment, conformal_quantile
from spectra.base.regressor import Regressor
from spectra.numerics.embedding import Embedding
from spectra.numerics.gp_kernel import FittedGP, fit_gp
from spectra.numerics.matern import Matern
from spectra.records.fields import NUMBER, Field, Numbers, Record
from spectra.samples.folds import require_two_groups

# The length scales that are tried, from a surface that bends between samples to one that is nearly flat.
_LENGTH_SCALES = (0.7, 2, 6, 30)


class GaussianProcess(Regressor):
    """Matérn-3/2 regression on standardised columns. The noise level is chosen by leave-group-out error.

    Far from all training samples, the prediction returns to their mean. Above 4,500 rows the fit runs
    through 3,000 of them (the Nyström method), and still learns from all.

    Parameters
    ----------
    length_scale : float, optional
        In units of the typical distance between samples. By default it is chosen like the noise.
    whitening : float
        From 0 to 1: how far the principal components are evened out, which gives small features a voice.
    target_unit : str, optional
        The unit of the lab values, such as "g/kg", for labels and the model file.

    Attributes
    ----------
    length_scale_ : float
        The length scale that was given or chosen.
    noise_ : float
        The chosen noise variance, beside a signal variance of `length_scale_`² / 1.5.
    held_out_residuals_ : array
        The lab value less the prediction for each training row, with its group left out. They are slightly
        optimistic, since they tuned the fit.

    See Also
    --------
    calibrate : Blends several Gaussian processes, and validates the result.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> sp.GaussianProcess().fit(soils[:100], "som").predict(soils[100:]).shape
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
        self.length_scale = length_scale
        self.whitening = whitening
        self.target_unit = target_unit

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        self._check_parameters()
        matrix, data = self._prepare(X, y, groups)
        require_two_groups(data.group_ids)

        self._embedding = Embedding.learn(matrix, self.whitening)
        points = self._embedding(matrix)
        self._target_mean = float(data.y.mean())
        centred_target = data.y - self._target_mean
        length_scales = _LENGTH_SCALES if self.length_scale is None else [self.length_scale]
        covariances = [Matern.with_length(length) for length in length_scales]
        self._process, residuals = fit_gp(points, centred_target[:, None], data.group_ids, covariances)

        self.length_scale_ = self._process.covariance.length
        self.noise_ = float(self._process.noise[0])
        self.held_out_residuals_ = residuals[:, 0]
        self._domain, _ = ApplicabilityDomain.learn(matrix, data.group_ids)
        self.notes_ = data.notes(averaged=False)

    def _check_parameters(self) -> None:
        whitening_is_valid = 0 <= self.whitening <= 1
        length_is_valid = self.length_scale is None or self.length_scale > 0
        if not (whitening_is_valid and length_is_valid):
            raise ValueError(f"whitening must lie from 0 to 1 and length_scale above 0, unlike in {self!r}.")

    def _predict_rows(self, matrix: Array) -> Array:
        points = self._embedding(matrix)
        return self._process.predict(points)[:, 0] + self._target_mean

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        sorted_errors = np.sort(np.abs(self.held_out_residuals_))
        ordinary_half_width = conformal_quantile(sorted_errors, coverage)
        flags, remoteness = self._domain.check(matrix)
        widening = np.maximum(remoteness, 1) ** self._remoteness_exponent
        return self._target_limits.assess(self._predict_rows(matrix), ordinary_half_width * widening, flags)
