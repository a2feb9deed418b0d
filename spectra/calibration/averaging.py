"""The model for few lab values: Gaussian processes on every view, averaged by their evidence.

Nothing is tuned. Views, noise levels and target transforms all take part, each as far as its marginal
likelihood allows. With a library, so do three views of that library's prediction: that it is of no use,
that it is nearly right, and that it is right but for a straight line.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from spectra._utils.arrays import Array, centred, column_scales, safe_divide
from spectra.calibration.blend import Blend, BlendMember, Trend, pool
from spectra.calibration.blend_fitting import BlendFit, member_table
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.target_transforms import TargetTransforms
from spectra.calibration.views import View
from spectra.numerics.gp_evidence import EvidenceFit, fit_at_each_noise
from spectra.numerics.gp_kernel import FittedGP
from spectra.numerics.matern import Matern
from spectra.samples.training_rows import TrainingRows

_NOISE_LEVELS = np.logspace(-3, 0.5, 8)
# The prior of the noise level is normal in its logarithm to base 10, with this standard deviation.
_LOG_NOISE_SPREAD = 0.7
# No view is the true one, so the evidence between views is taken to this power.
_TEMPERING = 0.4
# So large that the mean is in effect free.
_MEAN_VARIANCE = 100
# The logarithm is not used: from few values it extrapolates wildly.
_N_TRANSFORMS = 2
_MIN_WEIGHT = 1e-4


class _Trust(NamedTuple):
    """The prior of the slope on the library's prediction, and of the process that is added to that.

    What a good library leaves unexplained is mostly noise, and the rest holds only among similar soils.
    """

    slope: float
    variance: float
    length_scale: float = 1.5
    usual_log_noise: float = -0.5

    @property
    def covariance(self) -> Matern:
        return Matern.with_length(self.length_scale)

    @property
    def log_noise_prior(self) -> Array:
        deviations = (np.log10(_NOISE_LEVELS) - self.usual_log_noise) / _LOG_NOISE_SPREAD
        return special.log_softmax(-(deviations**2) / 2)[:, None]


_NO_LIBRARY = _Trust(slope=0, variance=0, length_scale=8, usual_log_noise=-2)
_TRUSTS = (_NO_LIBRARY, _Trust(slope=1, variance=0.1), _Trust(slope=0, variance=3))


class LibraryPrediction(NamedTuple):
    """What a library predicts for the analysed rows, and its prior log odds of being of use."""

    values: Array
    log_odds: float


@dataclass
class _Candidate:
    view: View
    anchors: Array
    trust: _Trust
    slope_variance: float
    fit: EvidenceFit
    log_evidence: Array  # (noise levels, transforms)


def fit_average(
    views: Sequence[View], treated: Pretreated, data: TrainingRows, library: LibraryPrediction | None
) -> BlendFit:
    """`treated` has a row for each sample of `data`, with its replicates averaged."""
    y = data.y[data.first_scans]
    group_ids = data.group_ids[data.first_scans]
    targets = TargetTransforms.learn(y)
    transformed = targets.forward(y)
    log_jacobians = targets.log_jacobians(y)

    trusts = (_NO_LIBRARY,) if library is None else _TRUSTS
    from_library = np.zeros_like(transformed) if library is None else targets.forward(library.values)
    library_lead = from_library[:, targets.lead]
    library_spread = column_scales(centred(library_lead[:, None]))[0]

    candidates = []
    for view in views:
        anchors = view(treated).astype(np.float32)
        points = anchors.astype(float)
        for trust in trusts:
            # The slope's variance is meant for a prediction of unit variance.
            slope_variance = trust.variance / library_spread**2
            slope_covariances = slope_variance * np.outer(library_lead, library_lead)
            covariances = trust.covariance(points, points) + _MEAN_VARIANCE + slope_covariances
            unexplained = transformed - trust.slope * from_library
            fit = fit_at_each_noise(covariances, _NOISE_LEVELS, unexplained, group_ids)
            log_evidence = fit.log_evidence + log_jacobians
            candidates.append(_Candidate(view, anchors, trust, slope_variance, fit, log_evidence))
    weights = _candidate_weights(candidates, 0 if library is None else library.log_odds)

    members = []
    held_out = []
    for candidate, own_weights in zip(candidates, weights, strict=True):
        if own_weights.sum() >= _MIN_WEIGHT:
            member, residuals = _average_over_noise(candidate, own_weights, library_lead)
            members.append(member)
            held_out.append(targets.back(transformed - residuals))
    return _pooled(targets, members, np.hstack(held_out), y)


def _average_over_noise(
    candidate: _Candidate, weights: Array, library_lead: Array
) -> tuple[BlendMember, Array]:
    """One member, and its held-out residuals. `weights` is (noise levels, transforms)."""
    transform_weights = weights.sum(axis=0)
    noise_shares = safe_divide(weights, transform_weights)
    dual_weights = (candidate.fit.weights * noise_shares).sum(axis=1)  # (rows, transforms)
    residuals = (candidate.fit.residuals * noise_shares).sum(axis=1)
    mean_noise = _NOISE_LEVELS @ noise_shares
    process = FittedGP(candidate.trust.covariance, mean_noise, candidate.anchors, dual_weights)
    trend = Trend(
        intercepts=_MEAN_VARIANCE * dual_weights.sum(axis=0),
        library_slope=candidate.trust.slope,
        lead_slopes=candidate.slope_variance * (library_lead @ dual_weights),
    )
    return BlendMember(candidate.view, process, transform_weights, trend=trend), residuals


def _candidate_weights(candidates: list[_Candidate], library_log_odds: float) -> Array:
    """(candidates, noise levels, transforms). The evidence between the kinds of trust is not tempered."""
    log_evidence = np.array([candidate.log_evidence for candidate in candidates])
    log_evidence[:, :, _N_TRANSFORMS:] = -np.inf
    weights = np.empty_like(log_evidence)
    trusts = list(dict.fromkeys(candidate.trust for candidate in candidates))
    trust_codes = np.array([trusts.index(candidate.trust) for candidate in candidates])
    log_odds = np.array([0.0 if trust == _NO_LIBRARY else library_log_odds for trust in trusts])
    for code, trust in enumerate(trusts):
        own = trust_codes == code
        weights[own] = special.softmax(_TEMPERING * log_evidence[own] + trust.log_noise_prior)
        log_odds[code] += special.logsumexp(log_evidence[own] + trust.log_noise_prior)
    return weights * special.softmax(log_odds)[trust_codes, None, None]


def _pooled(targets: TargetTransforms, members: list[BlendMember], held_out: Array, y: Array) -> BlendFit:
    total = sum(member.weights.sum() for member in members)
    for member in members:
        member.weights = member.weights / total
    prediction, disagreement = pool(held_out, np.concatenate([member.weights for member in members]))
    blend = Blend(targets, members, [], 0, 1)
    member_rmse = np.sqrt(np.mean((held_out - y[:, None]) ** 2, axis=0))
    return BlendFit(
        blend, prediction, np.abs(y - prediction), disagreement, member_table(blend, members, member_rmse)
    )
