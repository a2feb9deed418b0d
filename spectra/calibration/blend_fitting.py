"""Fit a blend of Gaussian processes over views and target transforms, in two stages.

Members are weighted by their leave-group-out errors. The second stage looks at the target to shape its
distances, so its errors flatter it. They can therefore lower its share of the weight, but not raise it
above a half; and the blend's held-out errors are never taken to be smaller than the first stage's.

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
from spectra.samples.folds import assign_folds

_LENGTH_SCALES = (3, 20)
# The pull towards equal weights, as a number of samples' worth of evidence.
_SHRINKAGE = 100
_MAX_SECOND_STAGE_SHARE = 0.5
# More than two members are fitted side by side only if their rows add up to no more.
_ROWS_IN_MEMORY = 16_000
_N_STACKING_FOLDS = 5
_N_REFOCUSINGS = 2
_MAX_FOCUS_AXES = 150
# In standard deviations of the predicted level.
_GATE_WIDTH = 1.5


@dataclass
class BlendFit:
    """A blend; its held-out predictions, their absolute errors and disagreement; and a table of members."""

    blend: Blend
    held_out: Array
    errors: Array
    disagreement: Array
    members: pd.DataFrame


class _Stage:
    """Members with their weights, and their held-out predictions pooled by those."""

    def __init__(
        self, fitted: list[tuple[BlendMember, Array]], y: Array, *, equal_members: bool = False
    ) -> None:
        """With `equal_members`, the errors only share each member's weight among its target transforms."""
        self.members = [member for member, _ in fitted]
        self._held_out = np.hstack([predictions for _, predictions in fitted])  # (rows, members × transforms)
        self._errors = self._held_out - y[:, None]
        if equal_members:
            by_member = np.split(self._errors, len(self.members), axis=1)
            weights = np.concatenate([stacking_weights(errors) for errors in by_member]) / len(self.members)
        else:
            weights = stacking_weights(self._errors)
        for member, own_weights in zip(self.members, np.split(weights, len(self.members)), strict=True):
            member.weights = own_weights
        self.prediction, self.disagreement = pool(self._held_out, weights)
        self.member_rmse = np.sqrt(np.mean(self._errors**2, axis=0))

    @property
    def weighted_members(self) -> list[BlendMember]:
        return [member for member in self.members if member.weights.any()]

    def errors_with_weights_held_out(self, group_ids: Array) -> Array:
        """Stacking learns from the errors too, so here each row is pooled by the weights of other folds."""
        errors = np.empty(len(group_ids))
        for train, test in assign_folds(group_ids, _N_STACKING_FOLDS):
            errors[test] = self._errors[test] @ stacking_weights(self._errors[train])
        return errors


def fit_blend(plan: BlendPlan, treated: Pretreated, y: Array, group_ids: Array) -> BlendFit:
    fitter = _MemberFitter(treated, y, group_ids)
    targets = fitter.targets
    jobs = [partial(fitter.plain, specs) for specs in plan.first_stage]
    first = _Stage(fitter.in_threads(jobs, "Members"), y)

    level = targets.forward(first.prediction)[:, targets.lead]
    gate_scale = 1 / (_GATE_WIDTH * (level.std() or 1))
    by_specs = {member.view.specs: member for member in first.members}
    jobs = [partial(fitter.refocused, by_specs[specs]) for specs in plan.refocused]
    jobs.append(partial(fitter.gated, plan.gated, level * gate_scale))
    second = _Stage(fitter.in_threads(jobs, "Refining"), y, equal_members=True)

    step = second.prediction - first.prediction
    best_share = safe_divide(step @ (y - first.prediction), step @ step)
    share = float(np.clip(best_share, 0, _MAX_SECOND_STAGE_SHARE))
    held_out = first.prediction + share * step
    first_errors = first.errors_with_weights_held_out(group_ids)
    errors = np.abs((1 - share) * first_errors + share * (second.prediction - y))
    errors *= max(1.0, float(safe_divide(np.abs(first_errors).mean(), errors.mean())))

    blend = Blend(
        targets, first.weighted_members, second.weighted_members if share else [], share, gate_scale
    )
    return BlendFit(
        blend, held_out, errors, first.disagreement, member_table(blend, first.members, first.member_rmse)
    )


class _MemberFitter:
    """Fits members to the same rows, each with its leave-group-out predictions. Weights are set later."""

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
        process, residuals = fit_gp(points, self.transformed, self.group_ids, covariances, self.targets.lead)
        return process, self.targets.back(self.transformed - residuals)

    def plain(self, specs: tuple[ViewSpec, ...]) -> tuple[BlendMember, Array]:
        view = View.learn(specs, self.treated)
        process, held_out = self._fit_gp(view(self.treated))
        return BlendMember(view, process, np.empty(0)), held_out

    def gated(self, specs: tuple[ViewSpec, ...], gate: Array) -> tuple[BlendMember, Array]:
        """A member whose slopes change with the predicted level."""
        view = View.learn(specs, self.treated)
        process, held_out = self._fit_gp(np.column_stack([view(self.treated), gate]), gated=True)
        return BlendMember(view, process, np.empty(0)), held_out

    def refocused(self, start: BlendMember) -> tuple[BlendMember, Array]:
        """A member whose distances count most where the target changes most."""
        points = start.view(self.treated)
        process = start.process
        focus = np.eye(points.shape[1])
        for _ in range(_N_REFOCUSINGS):
            focus = _refocus(focus, points, process.gradients(self.targets.lead))
            process, held_out = self._fit_gp(points @ focus)
        return BlendMember(start.view, process, np.empty(0), focus), held_out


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


def member_table(blend: Blend, first_stage: list[BlendMember], first_stage_rmse: Array) -> pd.DataFrame:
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
