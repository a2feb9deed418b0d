"""Memory-based learning: a PLS model for each new spectrum, on its nearest neighbours.

Reference: Shenk, Westerhaus and Berzaghi (1997), Journal of Near Infrared Spectroscopy 5, 223–232.
"""

from typing import Any

import numpy as np

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, chunks, squared_distances
from spectra._utils.progress import progress
from spectra.base.regressor import Regressor
from spectra.numerics.embedding import Embedding
from spectra.numerics.pls_kernel import extract_components, gram_kernel
from spectra.records.fields import Field, Numbers, Record

_SEARCH_AXES = 20


class LocalPLS(Regressor):
    """Fit PLS to the `n_neighbors` samples nearest to each spectrum. Replicate scans are averaged.

    Nearness is judged on partly whitened principal components. `n_components` is one count, or the lowest
    and highest of a range whose predictions are averaged. It suits libraries of hundreds of samples or more.

    >>> from spectra import example
    >>> soils = example()
    >>> LocalPLS(50).fit(soils[:100], "som").predict(soils[100:]).shape
    (25,)
    """

    _kind = "local_pls"
    _fit_fields = (
        *Regressor._fit_fields,
        Field("search_embedding", Record(Embedding), "_search_embedding"),
        Field("search_points", Numbers("samples", None), "_search_points"),
        Field("means", Numbers("columns"), "_means"),
        Field("library", Numbers("samples", "columns"), "_library"),
        Field("library_targets", Numbers("samples"), "_library_targets"),
    )

    def __init__(
        self, n_neighbors: int = 100, n_components: Any = (5, 20), *, target_unit: str | None = None
    ) -> None:
        self.n_neighbors, self.n_components, self.target_unit = n_neighbors, n_components, target_unit

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_count("n_neighbors", self.n_neighbors, 3)
        for count in np.ravel(self.n_components):
            check_count("n_components", count)
        scans, data = self._prepare(X, y, groups)
        matrix = data.average(scans)
        self._search_embedding = Embedding.learn(matrix, 0.5)
        self._search_points, self._means = (
            self._search_embedding(matrix)[:, :_SEARCH_AXES],
            matrix.mean(axis=0),
        )
        self._library, self._library_targets = matrix - self._means, data.average(data.y)

    def _predict_rows(self, matrix: Array) -> Array:
        k = min(self.n_neighbors, len(self._library_targets))
        low, high = np.ravel(self.n_components)[[0, -1]].clip(max=min(k - 1, matrix.shape[1]))
        result = np.empty(len(matrix))
        for rows in progress(
            list(chunks(len(matrix), max(k * max(k, matrix.shape[1]), len(self._library_targets)))),
            "Local models",
        ):
            distances = squared_distances(
                self._search_embedding(matrix[rows])[:, : self._search_points.shape[1]], self._search_points
            )
            nearest = np.sort(np.argpartition(distances, k - 1, axis=1)[:, :k], axis=1)
            # The new spectrum rides along as a last row that the fit does not train on.
            local = self._library[np.pad(nearest, ((0, 0), (0, 1)))]
            local[:, -1] = matrix[rows] - self._means
            local -= local[:, :-1].mean(axis=1, keepdims=True)
            masks, targets = (
                np.pad(part, ((0, 0), (0, 1)))
                for part in (np.ones(nearest.shape), self._library_targets[nearest])
            )
            fits = extract_components(
                gram_kernel(local @ local.transpose(0, 2, 1)), targets[:, None], masks, high
            )
            each = np.arange(len(local))
            result[rows] = fits.predictions(each, np.full(len(each), k))[:, min(low, high) - 1 :, 0].mean(
                axis=1
            )
        return result
