"""PLS in every fold at once: held-out errors for each count of components, and jack-knifed coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, centred, chunks, column_scales, safe_divide, sum_squares
from spectra._utils.progress import progress
from spectra._utils.results import Result
from spectra.numerics.pls_kernel import Components, direct_kernel, extract_components, gram_kernel
from spectra.plots.components import plot_errors
from spectra.records.fields import INTEGER, Field, Fields, Numbers
from spectra.records.values import SAMPLE_IDS, Plain
from spectra.samples.design import Design
from spectra.samples.folds import Folds, folds_for
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import TrainingRows, training_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass
class PLSData:
    """Centred predictors (standardised if `scale`), and responses in columns."""

    deviations: Array
    Y: Array
    scale: bool

    def fits(self, folds: Folds, count: int) -> Iterator[tuple[Folds, Components, Array | None]]:
        """The folds in batches, with their components and their columns' precisions."""
        (n, p), responses = self.deviations.shape, self.Y.shape[1]
        # Forming XXᵀ runs at full speed, and thin products with X at about a tenth of it.
        products = count * max(len(folds) * responses, 10)
        use_gram = not self.scale and n < 2 * p and n * (p / 2 + products) < 2 * products * p
        shared = gram_kernel(self.deviations @ self.deviations.T) if use_gram else None
        parts = list(chunks(len(folds), n * (2 * count + 4 * responses) + 3 * p * responses, 20_000_000))
        for part in progress(parts, "Folds"):
            masks = folds[part].training_masks()
            precisions = self._precisions(masks) if self.scale else None
            kernel = shared or direct_kernel(self.deviations, precisions)
            yield (
                folds[part],
                extract_components(kernel, self.Y.T, masks, count, scale_y=self.scale),
                precisions,
            )

    def _precisions(self, masks: Array) -> Array:
        sizes = masks.sum(axis=1, keepdims=True)
        squares = masks @ np.square(self.deviations) - (masks @ self.deviations) ** 2 / sizes
        return safe_divide(sizes - 1, np.where(squares > 1e-10 * sizes, squares, 0))

    def held_out(self, folds: Folds, count: int) -> Array:
        """Predictions for `folds.rows`: (rows, counts of components, responses)."""
        possible = min(count, self.deviations.shape[1], len(self.deviations) - 1)
        found = np.concatenate(
            [fit.predictions(some.numbers, some.rows) for some, fit, _ in self.fits(folds, possible)]
        )
        return found[:, np.minimum(np.arange(count), possible - 1)]

    def held_out_distances(self, folds: Folds, count: int) -> Array:
        """For `folds.rows`, three rows: the error of the first response, Hotelling's T² and the Q
        residual.
        """
        found = []
        for some, fit, precisions in self.fits(folds, count):
            errors = fit.predictions(some.numbers, some.rows)[:, -1, 0] - self.Y[some.rows, 0]
            for fold, mask in enumerate(some.training_masks()):
                scores, rows = fit.scores[fold], some.tested[fold]
                parts = np.vstack([scores * mask, mask / mask.sum()]) @ self.deviations
                rest = self.deviations[rows] - parts[-1] - scores[:, rows].T @ parts[:-1]
                q = sum_squares(rest) if precisions is None else rest**2 @ precisions[fold]
                found.append(
                    [errors[some.numbers == fold], sum_squares(scores[:, rows], 0) * (mask.sum() - 1), q]
                )
        return np.hstack(found)

    def jackknife_errors(self, folds: Folds, count: int) -> Array:
        """Standard errors of the coefficients: (columns, responses)."""
        coefs = np.concatenate(
            [
                fit.dual_coefficients(count)
                @ self.deviations
                * (1 if precisions is None else precisions[:, None])
                for _, fit, precisions in self.fits(folds, count)
            ]
        )
        return np.sqrt((len(folds) - 1) * coefs.var(axis=0)).T


class PLSErrors(Result):
    """Held-out errors for each count of components from 1.

    Attributes
    ----------
    rmse, q2 : a Series by count of components or, for many responses, a DataFrame.
    predictions : array of (held-out samples, counts), with a third axis for many responses; `ids` names
        its rows.
    """

    _fields: ClassVar[Fields] = (
        Field("rmse", Plain(pd.Series | pd.DataFrame)),
        Field("q2", Plain(pd.Series | pd.DataFrame)),
        Field("predictions", Plain(np.ndarray)),
        Field("ids", SAMPLE_IDS),
        Field("n_folds", INTEGER),
        Field("losses", Numbers("counts"), "_losses"),
        Field("loss_errors", Numbers("counts"), "_loss_errors"),
    )

    def __init__(self, problem: PLSData, data: TrainingRows, folds: Folds, count: int) -> None:
        order = np.argsort(folds.rows, kind="stable")
        rows, predicted = folds.rows[order], problem.held_out(folds, count)[order]
        squares, Y = (predicted - problem.Y[rows, None]) ** 2, problem.Y[rows]
        counts = pd.RangeIndex(1, count + 1, name="components")
        mse, single = squares.mean(axis=0), len(data.names) == 1

        def table(values: Array) -> Any:
            return (
                pd.Series(values[:, 0], counts, name=data.names[0])
                if single
                else pd.DataFrame(values, counts, data.names)
            )

        self.rmse, self.q2 = table(np.sqrt(mse)), table(1 - mse / Y.var(axis=0))
        self.predictions = predicted[..., 0] if single else predicted
        self.ids, self.n_folds = data.ids[rows], len(folds)
        # Responses count as they do in the fit: equally if scaled, and else by their own units.
        losses = squares @ (safe_divide(1, Y.var(axis=0)) if problem.scale else np.ones(Y.shape[1]))
        self._losses, self._loss_errors = (
            losses.mean(axis=0),
            losses.std(axis=0, ddof=1) / np.sqrt(len(losses)),
        )

    def best(self, rule: str = "minimum") -> int:
        """The count with the least error or, by "one_se", the fewest within one standard error of that."""
        check_choice("rule", rule, ("minimum", "one_se"))
        least = int(self._losses.argmin())
        margin = self._loss_errors[least] if rule == "one_se" else 1e-9 * self._losses[least]
        return int(np.argmax(self._losses <= self._losses[least] + margin)) + 1

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """The held-out error against the count of components."""
        return plot_errors(self.rmse, self.q2, self.best(), ax)

    def _title(self) -> str:
        return (
            f"PLS in {self.n_folds} folds: the held-out error is least with {self.best()} components, and "
            f"within one standard error of that from {self.best('one_se')}."
        )

    def _tables(self) -> dict[str, Any]:
        return {"Held out": pd.concat({"rmse": self.rmse, "q2": self.q2}, axis=1)}


def prepared(matrix: Array, data: TrainingRows, scale: bool) -> tuple[PLSData, Array, Array]:
    """The problem with replicates averaged, and the means and scales of its columns."""
    matrix = data.average(matrix)
    deviations, scales = centred(matrix), np.ones(matrix.shape[1])
    means = matrix[0] - deviations[0]
    if scale:
        deviations /= (scales := column_scales(deviations))
    return PLSData(deviations, data.average(data.y).reshape(len(matrix), -1), scale), means, scales


def pls_cross_validate(
    X: Any, y: Any, max_components: int, *, cv: Any = 10, groups: Any = None, scale: bool = False
) -> PLSErrors:
    """Held-out errors of PLS with 1 to `max_components` components. Past a fold's rank they stay the same.

    >>> from spectra import example
    >>> len(pls_cross_validate(example(), "som", 12).rmse)
    12
    """
    check_count("max_components", max_components)
    data = training_rows(X, y, groups, min_samples=3)
    _, matrix = Design.learn(data.rows_of(predictors(X, y, groups)), "pls_cross_validate")
    folds = folds_for(data, cv).recoded(data.sample_codes)
    result = PLSErrors(prepared(matrix, data, scale)[0], data.averaged(), folds, max_components)
    result.notes = (
        *data.notes(),
        "The least of these errors is slightly optimistic, since it was chosen as such.",
    )
    return result
