"""A blend of Gaussian processes over views and target transforms, in two stages.

The first stage is weighted by leave-group-out predictions. The second looks at the target to shape its
distances, so its own held-out errors flatter it: its members get fixed, equal weights.

Reference for the refocusing: Radhakrishnan, Beaglehole, Pandit and Belkin (2024), Science 383, 1461–1467.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra._utils.parallel import map_in_threads
from spectra._utils.progress import progress
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.views import Plan, View, ViewSpec
from spectra.numerics.embedding import principal_axes
from spectra.numerics.gp_kernel import FittedGP, Matern, fit_gp

_LENGTHS = (3, 20)
# The pull towards equal weights, as a number of samples' worth of evidence.
_SHRINKAGE = 100
_SECOND_STAGE = 0.5
# More than two members are fitted side by side only if their rows add up to no more.
_ROWS_IN_MEMORY = 16_000
_REFOCUSINGS, _FOCUS_AXES, _GATE_WIDTH = 2, 150, 1.5


@dataclass
class Targets:
    """The target as it is and, if it is never negative, its square root and logarithm; each centred."""

    names: tuple[str, ...]
    shift: float
    means: Array
    ceiling: float

    @classmethod
    def learn(cls, y: Array) -> "Targets":
        names = ("as is", "square root", "logarithm") if y.min() >= 0 else ("as is",)
        targets = cls(names, 0.1 * float(np.median(y) or y.mean()), np.zeros(len(names)), 10 * float(y.max()))
        targets.means = targets.forward(y).mean(axis=0)
        return targets

    @property
    def lead(self) -> int:
        """The transform that tunes what all share."""
        return min(1, len(self.names) - 1)

    def forward(self, y: Array) -> Array:
        columns = (
            [y] if len(self.names) == 1 else [y, np.sqrt(y.clip(min=0)), np.log(y.clip(min=0) + self.shift)]
        )
        return np.column_stack(columns) - self.means

    def back(self, values: Array) -> Array:
        values = values + self.means
        if len(self.names) > 1:
            values[:, 1] = values[:, 1].clip(min=0) ** 2
            values[:, 2] = np.exp(values[:, 2].clip(max=np.log(self.ceiling))) - self.shift
        return values


@dataclass
class BlendMember:
    """A process on a view, with a weight for each target transform. `focus` stretches the view's axes."""

    view: View
    process: FittedGP
    weights: Array
    focus: Array | None = None

    def predict(self, treated: Pretreated, gate: Array | None = None) -> Array:
        points = self.view(treated) if self.focus is None else self.view(treated) @ self.focus
        return self.process.predict(
            np.column_stack([points, gate]) if gate is not None and self.process.covariance.gate else points
        )


@dataclass
class Blend:
    targets: Targets
    first: list[BlendMember]
    second: list[BlendMember]
    gate_scale: float

    @classmethod
    def fit(
        cls, plan: Plan, treated: Pretreated, y: Array, group_ids: Array
    ) -> tuple["Blend", Array, Array, pd.DataFrame]:
        """The blend; the first stage's held-out predictions and disagreement; and a table of the members."""
        targets = Targets.learn(y)
        transformed, threads = targets.forward(y), max(2, _ROWS_IN_MEMORY // len(y))

        def process(
            points: Array, lengths: tuple[float, ...] = _LENGTHS, gate: bool = False
        ) -> tuple[FittedGP, Array]:
            return fit_gp(
                points, transformed, group_ids, [Matern(length, gate) for length in lengths], targets.lead
            )

        def plain(parts: tuple[ViewSpec, ...]) -> tuple[BlendMember, Array]:
            view = View.learn(parts, treated)
            fitted, residuals = process(view(treated))
            return BlendMember(view, fitted, np.empty(0)), targets.back(transformed - residuals)

        found = list(progress(map_in_threads(plain, plan.first, threads), "Members", len(plan.first)))
        members, held_out = [member for member, _ in found], np.hstack([columns for _, columns in found])
        weights = _stacking_weights(held_out - y[:, None])
        for member, own in zip(members, np.split(weights, len(members)), strict=True):
            member.weights = own
        prediction, disagreement = _pooled(held_out, weights)
        level = targets.forward(prediction)[:, targets.lead]
        blend = cls(
            targets,
            [member for member in members if member.weights.any()],
            [],
            1 / (_GATE_WIDTH * (level.std() or 1)),
        )
        equal = np.full(len(targets.names), 1 / len(targets.names) / (len(plan.refocused) + 1))

        def gated() -> BlendMember:
            view = View.learn(plan.gated, treated)
            fitted, _ = process(np.column_stack([view(treated), level * blend.gate_scale]), gate=True)
            return BlendMember(view, fitted, equal)

        def refocused(parts: tuple[ViewSpec, ...]) -> BlendMember:
            start = next(member for member in members if member.view.parts == parts)
            points = start.view(treated)
            fitted, focus = start.process, np.eye(points.shape[1])
            for _ in range(_REFOCUSINGS):
                focus = _refocused(focus, points, fitted.gradients(targets.lead))
                fitted, _ = process(points @ focus)
            return BlendMember(start.view, fitted, equal, focus)

        second = [*(partial(refocused, parts) for parts in plan.refocused), gated]
        blend.second += progress(map_in_threads(lambda job: job(), second, threads), "Refining", len(second))
        return (
            blend,
            prediction,
            disagreement,
            blend._table(members, np.sqrt(np.mean((held_out - y[:, None]) ** 2, axis=0))),
        )

    def predict(self, treated: Pretreated) -> tuple[Array, Array]:
        """Predictions, and how far the first stage's members disagree on them."""
        first, disagreement = self._stage(self.first, treated, None)
        gate = self.targets.forward(first)[:, self.targets.lead] * self.gate_scale
        return (1 - _SECOND_STAGE) * first + _SECOND_STAGE * self._stage(self.second, treated, gate)[
            0
        ], disagreement

    def _stage(
        self, members: list[BlendMember], treated: Pretreated, gate: Array | None
    ) -> tuple[Array, Array]:
        columns = [self.targets.back(member.predict(treated, gate)) for member in members]
        return _pooled(np.hstack(columns), np.concatenate([member.weights for member in members]))

    def _table(self, first: list[BlendMember], errors: Array) -> pd.DataFrame:
        kinds = [("plain", member, 1 - _SECOND_STAGE) for member in first]
        kinds += [
            ("gated" if member.focus is None else "refocused", member, _SECOND_STAGE)
            for member in self.second
        ]
        rows = [
            {"view": member.view.describe(), "kind": kind, "target": name, "weight": share * weight}
            for kind, member, share in kinds
            for name, weight in zip(self.targets.names, member.weights, strict=True)
        ]
        table = pd.DataFrame(rows).assign(rmse_inner=pd.Series(errors))
        return table[table["weight"] > 0].sort_values(
            "weight", ascending=False, kind="stable", ignore_index=True
        )


def _pooled(predictions: Array, weights: Array) -> tuple[Array, Array]:
    mean = predictions @ weights
    return mean, np.sqrt((predictions - mean[:, None]) ** 2 @ weights)


def _stacking_weights(errors: Array) -> Array:
    """Weights of 0 or more that sum to 1 and give the least squared error, drawn towards being equal."""
    n, count = errors.shape
    errors = safe_divide(
        errors, np.sqrt(min(sum_squares(errors.mean(axis=1)), 2 * sum_squares(errors, 0).min()))
    )
    rows = np.vstack([errors, np.sqrt(_SHRINKAGE / n) * np.eye(count), np.ones(count)])
    # With no other constant term, the last row only sets the scale, which the division then fixes.
    weights = nnls(rows, np.append(np.zeros(n + count), 1), maxiter=100 * count)[0]
    return weights / weights.sum()


def _refocused(focus: Array, points: Array, gradients: Array) -> Array:
    """Stretch the directions in which the fitted surface changes most, and keep the points' scale."""
    if not gradients.any():
        return focus
    squares, axes = principal_axes(gradients, _FOCUS_AXES)
    focus = focus @ (axes * squares**0.25)
    return focus / np.sqrt(2 * sum_squares(points @ focus).mean())
