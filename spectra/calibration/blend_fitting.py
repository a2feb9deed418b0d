"""Fit a blend of Gaussian processes over views and target transforms, in two stages.

The first stage is weighted by leave-group-out predictions. The second looks at the target to shape its
distances, so its own held-out errors flatter it: its members get fixed, equal weights.

Reference for the refocusing: Radhakrishnan, Beaglehole, Pandit and Belkin (2024), Science 383, 1461–1467.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra._utils.parallel import map_in_threads
from spectra._utils.progress import progress
from spectra.calibration.blend import Blend, BlendMember, pool
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.target_transforms import TargetTransforms
from spectra.calibration.views import BlendPlan, View, ViewSpec
from spectra.numerics.embedding import principal_axes
from spectra.numerics.gp_kernel import FittedGP, fit_gp
from spectra.numerics.matern import Matern

_LENGTH_SCALES = (3, 20)
# The pull towards equal weights, as a number of samples' worth of evidence.
_SHRINKAGE = 100
_SECOND_STAGE_SHARE = 0.5
# More than two members are fitted side by side only if their rows add up to no more.
_ROWS_IN_MEMORY = 16_000
_N_REFOCUSINGS = 2
_MAX_FOCUS_AXES = 150
# In standard deviations of the predicted level.
_GATE_WIDTH = 1.5


@dataclass
class BlendFit:
    """A blend, its held-out predictions with their disagreement, and a table of its members."""

    blend: Blend
    held_out: Array
    disagreement: Array
    members: pd.DataFrame


def fit_blend(plan: BlendPlan, treated: Pretreated, y: Array, group_ids: Array) -> BlendFit:
    fitter = _MemberFitter(treated, y, group_ids)
    targets = fitter.targets

    fitted = fitter.in_threads([partial(fitter.plain, specs) for specs in plan.first_stage], "Members")
    members = [member for member, _ in fitted]
    held_out = np.hstack([predictions for _, predictions in fitted])  # (rows, members × transforms)
    errors = held_out - y[:, None]
    weights = stacking_weights(errors)
    for member, own_weights in zip(members, np.split(weights, len(members)), strict=True):
        member.weights = own_weights
    prediction, disagreement = pool(held_out, weights)

    level = targets.forward(prediction)[:, targets.lead]
    gate_scale = 1 / (_GATE_WIDTH * (level.std() or 1))
    by_specs = {member.view.specs: member for member in members}
    jobs = [partial(fitter.refocused, by_specs[specs]) for specs in plan.refocused]
    jobs.append(partial(fitter.gated, plan.gated, level * gate_scale))
    second_stage = fitter.in_threads(jobs, "Refining")
    for member in second_stage:
        member.weights = np.full(len(targets.names), 1 / len(targets.names) / len(second_stage))

    first_stage = [member for member in members if member.weights.any()]
    blend = Blend(targets, first_stage, second_stage, _SECOND_STAGE_SHARE, gate_scale)
    table = _member_table(blend, members, np.sqrt(np.mean(errors**2, axis=0)))
    return BlendFit(blend, prediction, disagreement, table)


class _MemberFitter:
    """Fits members to the same rows. Their weights are set later."""

    def __init__(self, treated: Pretreated, y: Array, group_ids: Array) -> None:
        self.treated = treated
        self.group_ids = group_ids
        self.targets = TargetTransforms.learn(y)
        self.transformed = self.targets.forward(y)

    def in_threads(self, jobs: Sequence[Callable[[], Any]], label: str) -> list[Any]:
        max_threads = max(2, _ROWS_IN_MEMORY // len(self.group_ids))
        return list(progress(map_in_threads(lambda job: job(), jobs, max_threads), label, len(jobs)))

    def _fit_gp(self, points: Array, *, gated: bool = False) -> tuple[FittedGP, Array]:
        covariances = [Matern.with_length(length, gated=gated) for length in _LENGTH_SCALES]
        return fit_gp(points, self.transformed, self.group_ids, covariances, self.targets.lead)

    def plain(self, specs: tuple[ViewSpec, ...]) -> tuple[BlendMember, Array]:
        """A member, and its leave-group-out predictions."""
        view = View.learn(specs, self.treated)
        process, residuals = self._fit_gp(view(self.treated))
        return BlendMember(view, process, np.empty(0)), self.targets.back(self.transformed - residuals)

    def gated(self, specs: tuple[ViewSpec, ...], gate: Array) -> BlendMember:
        """A member whose slopes change with the predicted level."""
        view = View.learn(specs, self.treated)
        process, _ = self._fit_gp(np.column_stack([view(self.treated), gate]), gated=True)
        return BlendMember(view, process, np.empty(0))

    def refocused(self, start: BlendMember) -> BlendMember:
        """A member whose distances count most where the target changes most."""
        points = start.view(self.treated)
        process = start.process
        focus = np.eye(points.shape[1])
        for _ in range(_N_REFOCUSINGS):
            focus = _refocus(focus, points, process.gradients(self.targets.lead))
            process, _ = self._fit_gp(points @ focus)
        return BlendMember(start.view, process, np.empty(0), focus)


def stacking_weights(errors: Array) -> Array:
    """Weights of 0 or more that sum to 1 and give the least squared error, drawn towards being equal."""
    n_rows, n_members = errors.shape
    sse_of_equal_weights = sum_squares(errors.mean(axis=1))
    sse_of_best_member = sum_squares(errors, 0).min()
    errors = safe_divide(errors, np.sqrt(min(sse_of_equal_weights, 2 * sse_of_best_member)))
    penalty = np.sqrt(_SHRINKAGE / n_rows) * np.eye(n_members)
    # With no other constant term, the last row only sets the scale, which the division then fixes.
    rows = np.vstack([errors, penalty, np.ones(n_members)])
    wanted = np.append(np.zeros(n_rows + n_members), 1)
    weights = nnls(rows, wanted, maxiter=100 * n_members)[0]
    return weights / weights.sum()


def _refocus(focus: Array, points: Array, gradients: Array) -> Array:
    """Stretch the directions in which the fitted surface changes most, and keep the points' scale."""
    if not gradients.any():
        return focus
    sums_of_squares, axes = principal_axes(gradients, _MAX_FOCUS_AXES)
    focus = focus @ (axes * sums_of_squares**0.25)
    mean_squared_distance = 2 * sum_squares(points @ focus).mean()
    return focus / np.sqrt(mean_squared_distance)


def _member_table(blend: Blend, first_stage: list[BlendMember], first_stage_rmse: Array) -> pd.DataFrame:
    rows = []
    stages = [(first_stage, 1 - blend.second_stage_share), (blend.second_stage, blend.second_stage_share)]
    for members, share in stages:
        for member in members:
            for name, weight in zip(blend.targets.names, member.weights, strict=True):
                rows.append(
                    {
                        "view": member.view.describe(),
                        "kind": member.kind,
                        "target": name,
                        "weight": share * weight,
                    }
                )
    table = pd.DataFrame(rows).assign(rmse_inner=pd.Series(first_stage_rmse))
    return table[table["weight"] > 0].sort_values("weight", ascending=False, kind="stable", ignore_index=True)
