"""Gaussian-process regression with held-out residuals in closed form, for several targets at once.

Reference: Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, sections 4.2, 5.4 and 8.3.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from spectra._utils.arrays import Array, chunks, evenly_spaced, squared_distances, sum_squares
from spectra._utils.parallel import run_in_threads
from spectra._utils.seed import SEED
from spectra.records.fields import NUMBER, Field, Fields, Numbers, Record

NOISES = np.logspace(-4.5, 1.5, 19)
# Up to the first many rows, every noise level comes from one eigendecomposition; up to the second, the fit
# is exact; beyond that, it runs through a subset of rows.
_MOST_TUNED, _MOST_EXACT, _ANCHORS = 800, 4500, 3000


@dataclass(frozen=True)
class Matern:
    """A Matérn-3/2 covariance, for points whose mean squared distance is 1.

    Its height grows with `length`, so that noise levels mean the same for all lengths. With `gate`, the last
    column is no coordinate: a linear term is added whose slopes change smoothly with that column.
    """

    length: float
    height: float
    gate_height: float = 0

    _fields: ClassVar[Fields] = (
        Field("length", NUMBER),
        Field("height", NUMBER),
        Field("gate_height", NUMBER),
    )

    @classmethod
    def with_length(cls, length: float, *, gated: bool = False) -> Self:
        return cls(length, length**2 / 1.5, 2 if gated else 0)

    @property
    def is_gated(self) -> bool:
        return self.gate_height > 0

    def __call__(self, points: Array, anchors: Array) -> Array:
        result = np.empty((len(points), len(anchors)))
        width = anchors.shape[1] - self.is_gated
        np.matmul(points[:, :width], anchors[:, :width].T, out=result)
        ours, theirs = sum_squares(points[:, :width]), sum_squares(anchors[:, :width])

        def work(rows: slice) -> None:
            products = result[rows]
            r = np.add(ours[rows, None], theirs)
            r -= products
            r -= products
            r = np.sqrt(np.abs(r, out=r), out=r)
            r *= -np.sqrt(3) / self.length
            local = (
                self.gate_height * products * np.exp(-0.5 * (points[rows, -1:] - anchors[:, -1]) ** 2)
                if self.is_gated
                else None
            )
            np.exp(r, out=products)
            r -= 1
            r *= -self.height
            products *= r
            if local is not None:
                products += local

        run_in_threads(work, chunks(len(points), len(anchors), 50_000))
        return result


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
        anchors = self.anchors.astype(float)
        parts = [
            self.covariance(points[rows], anchors) @ self.weights
            for rows in chunks(len(points), len(anchors))
        ]
        return np.concatenate(parts)

    def gradients(self, target: int) -> Array:
        """Of the fitted surface at up to 1,500 of the anchors, up to a constant factor."""
        anchors = self.anchors.astype(float)
        points = anchors[evenly_spaced(len(anchors), 1500)]
        pull = (
            np.exp(-np.sqrt(3 * squared_distances(points, anchors)) / self.covariance.length)
            * self.weights[:, target]
        )
        return pull @ anchors - pull.sum(axis=1, keepdims=True) * points


def fit_gp(
    points: Array, targets: Array, group_ids: Array, covariances: Sequence[Matern], lead: int = 0
) -> tuple[FittedGP, Array]:
    """The process with the least leave-unit-out error on the target `lead`, and those residuals for all
    targets.

    `targets` are centred columns. Points are kept in single precision, which halves a model file.
    """
    anchors = points.astype(np.float32)
    points, some = anchors.astype(float), _whole_units(group_ids, _MOST_TUNED)
    trials = [
        _for_all_noises(form(points[some], points[some]), targets[some], group_ids[some])
        for form in covariances
    ]
    best = int(np.argmin([sum_squares(residuals[:, lead]) for _, _, residuals in trials]))
    covariance, (noise, weights, residuals) = covariances[best], trials[best]
    if len(some) < len(points):
        noise = np.full(len(noise), noise[lead])
        if len(points) <= _MOST_EXACT:
            weights, residuals = _exact(covariance(points, points), noise[0], targets, group_ids)
        else:
            chosen = np.sort(np.random.default_rng(SEED).permutation(len(points))[:_ANCHORS])
            weights, residuals = _low_rank(covariance, points, points[chosen], noise[0], targets, group_ids)
            anchors = anchors[chosen]
    return FittedGP(covariance, noise, anchors, weights), residuals


def _whole_units(group_ids: Array, most: int) -> Array:
    """Up to `most` rows: small units whole, and a share of each large one."""
    if len(group_ids) <= most:
        return np.arange(len(group_ids))
    rng = np.random.default_rng(SEED)
    turn = np.where(
        np.bincount(group_ids)[group_ids] > most // 20,
        rng.random(len(group_ids)),
        rng.random(group_ids.max() + 1)[group_ids],
    )
    return np.sort(np.argsort(turn, kind="stable")[:most])


def _blocks(group_ids: Array, width: int) -> list[Array]:
    """The rows of each unit, stacked by size, in batches."""
    sizes = np.bincount(group_ids)
    order, starts = np.argsort(group_ids, kind="stable"), np.cumsum(sizes) - sizes
    stacks = (order[starts[sizes == size][:, None] + np.arange(size)] for size in np.unique(sizes[sizes > 0]))
    return [stack[part] for stack in stacks for part in chunks(len(stack), stack.shape[1] * width)]


def _for_all_noises(matrix: Array, targets: Array, group_ids: Array) -> tuple[Array, Array, Array]:
    """For each target: the best noise level, its weights and its residuals."""
    values, vectors = np.linalg.eigh(matrix)
    inverse = 1 / (values.clip(min=0)[:, None] + NOISES)
    weights = vectors @ ((vectors.T @ targets)[:, None] * inverse[..., None]).reshape(len(matrix), -1)
    weights = weights.reshape(len(matrix), len(NOISES), -1)
    residuals = np.empty_like(weights)
    for rows in _blocks(group_ids, len(matrix) * len(NOISES)):
        part = vectors[rows]
        if rows.shape[1] == 1:
            residuals[rows[:, 0]] = weights[rows[:, 0]] / (part[:, 0] ** 2 @ inverse)[..., None]
        else:
            blocks = (part[:, None] * inverse.T[:, None]) @ part.transpose(0, 2, 1)[:, None]
            residuals[rows] = np.linalg.solve(blocks, weights[rows].transpose(0, 2, 1, 3)).transpose(
                0, 2, 1, 3
            )
    best, each = sum_squares(residuals, 0).argmin(axis=0), np.arange(targets.shape[1])
    return NOISES[best], weights[:, best, each], residuals[:, best, each]


def _inverse_root(matrix: Array, ridge: float) -> Array:
    """U, upper triangular, with U Uᵀ the inverse of `matrix` plus `ridge` on its diagonal.

    Overwrites `matrix`.
    """
    matrix.flat[:: len(matrix) + 1] += ridge
    lower = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return lapack.dtrtri(lower, lower=1, overwrite_c=1)[0].T


def _exact(matrix: Array, noise: float, targets: Array, group_ids: Array) -> tuple[Array, Array]:
    inverse_factor = _inverse_root(matrix, noise)
    weights, residuals = inverse_factor @ (inverse_factor.T @ targets), np.empty_like(targets)
    for rows in _blocks(group_ids, len(inverse_factor)):
        part = inverse_factor[rows]
        residuals[rows] = np.linalg.solve(part @ part.transpose(0, 2, 1), weights[rows])
    return weights, residuals


def _low_rank(
    covariance: Matern, points: Array, anchors: Array, noise: float, targets: Array, group_ids: Array
) -> tuple[Array, Array]:
    """Ridge regression on features whose products approximate the covariance (the Nyström method)."""
    whiten = _inverse_root(covariance(anchors, anchors), 1e-9 * covariance.height)
    features = blas.dtrmm(1, whiten.T, covariance(points, anchors).T, lower=1, overwrite_b=1).T
    inverse_factor = _inverse_root(features.T @ features, noise)
    features = blas.dtrmm(1, inverse_factor.T, features.T, lower=1, overwrite_b=1).T
    along = features.T @ targets
    residuals = targets - features @ along
    for rows in _blocks(group_ids, len(anchors)):
        part, errors = features[rows], residuals[rows]
        if rows.shape[1] <= len(anchors):
            residuals[rows] = np.linalg.solve(np.eye(rows.shape[1]) - part @ part.transpose(0, 2, 1), errors)
        else:
            turned = part.transpose(0, 2, 1)
            residuals[rows] += part @ np.linalg.solve(np.eye(len(anchors)) - turned @ part, turned @ errors)
    return whiten @ (inverse_factor @ along), residuals
