"""Gaussian-process regression that tunes itself by leave-group-out error, for several targets at once.

Reference: Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, sections 5.4 and 8.3.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spectra._utils.arrays import Array, chunks, evenly_spaced, squared_distances, sum_squares
from spectra._utils.seed import SEED
from spectra.numerics.gp_solvers import solve_exactly, solve_through_anchors, solve_with_best_noise
from spectra.numerics.matern import Matern
from spectra.records.fields import Field, Fields, Numbers, Record

# Tuning costs an eigendecomposition for each covariance, so it uses no more rows than this.
_MAX_TUNING_ROWS = 800
# The cost of an exact fit grows with the cube of the rows. Beyond this many, it runs through some anchors.
_MAX_EXACT_ROWS = 4500
_N_ANCHORS = 3000
# A group is large if fewer than this many of its size would fill the tuning rows.
_MIN_TUNING_GROUPS = 20
_MAX_GRADIENT_POINTS = 1500


@dataclass
class FittedGP:
    """A fitted process: its prediction for each target is the covariance with `anchors` times `weights`."""

    covariance: Matern
    noise: Array
    anchors: Array
    weights: Array

    _fields: ClassVar[Fields] = (
        Field("covariance", Record(Matern)),
        Field("noise", Numbers("targets")),
        Field("anchors", Numbers("anchors", None)),
        Field("weights", Numbers("anchors", "targets")),
    )

    def predict(self, points: Array) -> Array:
        """The predictions, as (points, targets)."""
        anchors = self.anchors.astype(float)
        predictions = []
        for batch in chunks(len(points), len(anchors)):
            predictions.append(self.covariance(points[batch], anchors) @ self.weights)
        return np.concatenate(predictions)

    def gradients(self, target: int) -> Array:
        """The gradients of one target's fitted surface at evenly spaced anchors, up to a constant factor.

        For a covariance without a gate, the gradient at x is proportional to
        Σ weight · exp(−√3 · distance / length) · (anchor − x).
        """
        anchors = self.anchors.astype(float)
        points = anchors[evenly_spaced(len(anchors), _MAX_GRADIENT_POINTS)]
        decay = np.exp(-np.sqrt(3 * squared_distances(points, anchors)) / self.covariance.length)
        pulls = np.multiply(decay, self.weights[:, target], out=decay)  # (points, anchors)
        return pulls @ anchors - pulls.sum(axis=1, keepdims=True) * points


def fit_gp(
    points: Array, targets: Array, group_ids: Array, covariances: Sequence[Matern], lead: int = 0
) -> tuple[FittedGP, Array]:
    """The process with the least leave-group-out error on the target `lead`, and all targets' residuals.

    `targets` are centred columns. Each gets its own noise level if all rows take part in the tuning, and
    otherwise that of `lead`.
    """
    # Single precision halves a model file. The fit uses the rounded points too, as predictions will.
    anchors = points.astype(np.float32)
    points = anchors.astype(float)

    tuning_rows = _tuning_rows(group_ids, _MAX_TUNING_ROWS)
    trials = []
    for candidate in covariances:
        matrix = candidate(points[tuning_rows], points[tuning_rows])
        trials.append(solve_with_best_noise(matrix, targets[tuning_rows], group_ids[tuning_rows]))
    best = int(np.argmin([sum_squares(trial.residuals[:, lead]) for trial in trials]))
    covariance = covariances[best]
    lead_noise = trials[best].noise[lead]

    if len(tuning_rows) == len(points):
        solution = trials[best]
    elif len(points) <= _MAX_EXACT_ROWS:
        solution = solve_exactly(covariance(points, points), lead_noise, targets, group_ids)
    else:
        shuffled_rows = np.random.default_rng(SEED).permutation(len(points))
        anchor_rows = np.sort(shuffled_rows[:_N_ANCHORS])
        anchors = anchors[anchor_rows]
        solution = solve_through_anchors(
            covariance, points, points[anchor_rows], lead_noise, targets, group_ids
        )
    return FittedGP(covariance, solution.noise, anchors, solution.weights), solution.residuals


def _tuning_rows(group_ids: Array, max_rows: int) -> Array:
    """Up to `max_rows` random rows: small groups whole, and a share of each large one."""
    n_rows = len(group_ids)
    if n_rows <= max_rows:
        return np.arange(n_rows)
    group_sizes = np.bincount(group_ids)
    in_large_group = group_sizes[group_ids] > max_rows // _MIN_TUNING_GROUPS
    # The lowest draws are taken. The rows of a small group share one, and so come in together.
    rng = np.random.default_rng(SEED)
    row_draws = rng.random(n_rows)
    group_draws = rng.random(len(group_sizes))
    draws = np.where(in_large_group, row_draws, group_draws[group_ids])
    rows_by_draw = np.argsort(draws, kind="stable")
    return np.sort(rows_by_draw[:max_rows])
