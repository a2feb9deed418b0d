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

# Neighbours are sought on the leading principal components. Half whitening lets the smaller of them count
# beside overall brightness.
_N_SEARCH_AXES = 20
_SEARCH_WHITENING = 0.5
_MIN_NEIGHBORS = 3


class LocalPLS(Regressor):
    """Fit PLS to the samples nearest to each new spectrum. Replicate scans are averaged.

    Nearness is judged on partly whitened principal components. The method suits libraries of hundreds of
    samples or more. It gives no intervals, and its model file holds the library's spectra.

    Parameters
    ----------
    n_neighbors : int
        The samples in each local model: at least 3. A smaller library is used whole.
    n_components : int or (int, int)
        One count, or the lowest and highest of a range whose predictions are averaged. Counts are capped
        at what the neighbours and the columns support.
    target_unit : str, optional
        The unit of the lab values, such as "g/kg", for labels and the model file.

    Attributes
    ----------
    n_samples_ : int
        The samples in the library.
    notes_ : tuple of str
        What was left out or decided.

    See Also
    --------
    PLS : One model for all samples.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> sp.LocalPLS(50).fit(soils[:100], "som").predict(soils[100:]).shape
    (25,)
    """

    _kind = "local_pls"
    _holds_out = False
    _fit_fields = (
        *Regressor._fit_fields,
        Field("search_embedding", Record(Embedding), "_search_embedding"),
        Field("search_points", Numbers("samples", None), "_search_points"),
        Field("means", Numbers("columns"), "_means"),
        Field("library", Numbers("samples", "columns"), "_library"),
        Field("library_targets", Numbers("samples"), "_library_targets"),
    )

    def __init__(
        self,
        n_neighbors: int = 100,
        n_components: int | tuple[int, int] = (5, 20),
        *,
        target_unit: str | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.target_unit = target_unit

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_count("n_neighbors", self.n_neighbors, _MIN_NEIGHBORS)
        for count in np.ravel(self.n_components):
            check_count("n_components", count)
        if (np.diff(np.ravel(self.n_components)) < 0).any():
            raise ValueError(f"n_components must be (fewest, most), but is {self.n_components!r}.")
        scans, data = self._prepare(X, y, groups)
        matrix = data.average(scans)
        self._search_embedding = Embedding.learn(matrix, _SEARCH_WHITENING)
        self._search_points = self._search_embedding(matrix)[:, :_N_SEARCH_AXES]
        self._means = matrix.mean(axis=0)
        self._library = matrix - self._means
        self._library_targets = data.average(data.y)

    def _predict_rows(self, matrix: Array) -> Array:
        n_queries, n_columns = matrix.shape
        n_samples = len(self._library_targets)
        n_neighbors = min(self.n_neighbors, n_samples)
        counts = np.ravel(self.n_components)
        max_components = min(counts[-1], n_neighbors - 1, n_columns)
        min_components = min(counts[0], max_components)

        # The largest of a query's arrays: its neighbours' spectra, their products, or its distances.
        cells_per_query = max(n_neighbors * n_columns, n_neighbors**2, n_samples)
        batches = list(chunks(n_queries, cells_per_query))
        predictions = np.empty(n_queries)
        for batch in progress(batches, "Local models"):
            queries = matrix[batch]
            neighbors = self._nearest_samples(queries, n_neighbors)
            by_components = self._local_predictions(queries, neighbors, max_components)
            predictions[batch] = by_components[:, min_components - 1 :].mean(axis=1)
        return predictions

    def _nearest_samples(self, queries: Array, n_neighbors: int) -> Array:
        """Rows of the library, as (queries, neighbours)."""
        n_axes = self._search_points.shape[1]
        points = self._search_embedding(queries)[:, :n_axes]
        distances = squared_distances(points, self._search_points)
        nearest_first = np.argpartition(distances, n_neighbors - 1, axis=1)
        return np.sort(nearest_first[:, :n_neighbors], axis=1)

    def _local_predictions(self, queries: Array, neighbors: Array, max_components: int) -> Array:
        """Each query by the PLS of its neighbours, as (queries, counts of components from 1)."""
        n_queries, n_neighbors = neighbors.shape
        # The query rides along as a last row that its fit does not train on.
        local_spectra = self._library[_with_spare_column(neighbors)]  # (queries, neighbours + 1, columns)
        local_spectra[:, -1] = queries - self._means
        local_spectra -= local_spectra[:, :-1].mean(axis=1, keepdims=True)
        local_targets = _with_spare_column(self._library_targets[neighbors])
        training_masks = _with_spare_column(np.ones(neighbors.shape))

        kernel = gram_kernel(local_spectra @ local_spectra.transpose(0, 2, 1))
        fits = extract_components(kernel, local_targets[:, None], training_masks, max_components)
        query_rows = np.full(n_queries, n_neighbors)
        predictions = fits.predictions(np.arange(n_queries), query_rows)  # (queries, counts, 1)
        return predictions[..., 0]


def _with_spare_column(table: Array) -> Array:
    """`table` with a last column of zeros."""
    return np.pad(table, ((0, 0), (0, 1)))
