"""Cross-validation folds that keep replicates and groups whole."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import GroupKFold

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, first_rows
from spectra._utils.codes import count_codes
from spectra._utils.messages import format_list
from spectra._utils.seed import SEED
from spectra.samples.alignment import ids_of
from spectra.samples.grouping import Grouping, find_grouping
from spectra.samples.spatial_blocks import positions_of, spatial_blocks, within_buffer
from spectra.samples.training_rows import TrainingRows

_MAX_STRATA = 10


@dataclass
class Folds:
    """For each fold, the rows that it tests and the rows that it does not train on (mostly the same)."""

    n_rows: int
    tested: list[Array]
    withheld: list[Array]

    @classmethod
    def none(cls, n_rows: int) -> "Folds":
        """One fit that trains on every row."""
        return cls(n_rows, [np.empty(0, int)], [np.empty(0, int)])

    def __len__(self) -> int:
        return len(self.tested)

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        for tested, withheld in zip(self.tested, self.withheld, strict=True):
            yield np.delete(np.arange(self.n_rows), withheld), tested

    def __getitem__(self, part: slice) -> "Folds":
        return Folds(self.n_rows, self.tested[part], self.withheld[part])

    @property
    def rows(self) -> Array:
        """The tested rows, fold after fold."""
        return np.concatenate(self.tested)

    @property
    def numbers(self) -> Array:
        """The fold of each of `rows`."""
        return _numbered(self.tested)

    def withheld_matrix(self) -> sparse.csr_array:
        rows = np.concatenate(self.withheld)
        return sparse.csr_array(
            (np.ones(len(rows)), (_numbered(self.withheld), rows)), (len(self), self.n_rows)
        )

    def training_masks(self) -> Array:
        masks = np.ones((len(self), self.n_rows))
        masks[_numbered(self.withheld), np.concatenate(self.withheld)] = 0
        return masks

    def smallest_training_set(self) -> int:
        return self.n_rows - max(map(len, self.withheld))

    def recoded(self, codes: Array) -> "Folds":
        """The same folds over `codes[row]`. Rows with a negative code drop out, and so do emptied folds."""
        if np.array_equal(codes, np.arange(self.n_rows)) and all(len(rows) for rows in self.tested):
            return self

        def recode(rows: Array) -> Array:
            return np.unique(codes[rows][codes[rows] >= 0])

        result = Folds(count_codes(codes), [], [])
        for tested, withheld in zip(self.tested, self.withheld, strict=True):
            recoded_test = recode(tested)
            if len(recoded_test):
                result.tested.append(recoded_test)
                result.withheld.append(recode(withheld))
        return result


def _numbered(parts: list[Array]) -> Array:
    return np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def folds(
    spectra: Any, *, groups: Any = None, cv: Any = 10, coordinates: Any = None, buffer: float = 0
) -> list[tuple[Array, Array]]:
    """Give folds that keep replicates and groups whole, to pass as scikit-learn's `cv=`.

    Parameters
    ----------
    spectra : Spectra, DataFrame or array
        The rows to divide.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data. With False,
        only replicates stay together.
    cv : int, "loo" or splitter
        A number of folds (shuffled with a fixed seed, and at most one for each group), leave-one-out, or a
        scikit-learn splitter, which is refused if it divides a sample or a group.
    coordinates : list of two str, optional
        Columns of positions. Each fold then tests one block of neighbouring samples.
    buffer : float
        Samples this near to a tested block do not train its fold. In the unit of the coordinates, or in
        metres if these are named as latitude and longitude.

    Returns
    -------
    list of (array, array)
        The positions of the training rows and of the test rows, for each fold.

    Examples
    --------
    >>> import spectra as sp
    >>> [test.tolist() for _, test in sp.folds([[0], [1], [2], [3]], groups=["a", "b", "a", "b"], cv="loo")]
    [[0, 2], [1, 3]]
    """
    grouping = find_grouping(spectra, groups)
    if coordinates is not None:
        return list(_spatial_folds(positions_of(spectra, coordinates), grouping.group_ids, cv, buffer))
    if buffer:
        raise ValueError("A buffer needs coordinates, such as coordinates=['x', 'y'].")
    if _is_splitter(cv):
        return list(_from_splitter(cv, grouping, ids_of(spectra), np.zeros(len(grouping.group_ids))))
    return list(assign_folds(grouping.group_ids, cv, grouping.sample_codes))


def _spatial_folds(positions: Array, group_ids: Array, cv: Any, buffer: float) -> Folds:
    if not buffer >= 0:
        raise ValueError(f"buffer must be 0 or more, but is {buffer!r}.")
    blocks = spatial_blocks(positions, group_ids, _count_folds(cv, count_codes(group_ids)))
    tested = assign_folds(blocks, "loo").tested
    withheld = [within_buffer(positions, group_ids, rows, buffer) for rows in tested]
    result = Folds(len(group_ids), tested, withheld)
    if result.smallest_training_set() < 2:
        raise ValueError(
            f"A buffer of {buffer:g} leaves a fold nothing to train on. Make it smaller, or use more folds."
        )
    return result


def folds_for(data: TrainingRows, cv: Any) -> Folds:
    """Folds over the rows that are fitted."""
    if not _is_splitter(cv):
        return assign_folds(data.group_ids, cv, data.sample_codes)
    # A splitter counts the rows as the user has them, with or without a value.
    place_in_fit = np.full(len(data.grouping.group_ids), -1)
    place_in_fit[data.kept] = np.arange(len(data.kept))
    ids = np.asarray(data.ids, object)[place_in_fit]
    first_target = data.y.reshape(len(data.y), -1)[:, 0]
    y = np.where(place_in_fit >= 0, first_target[place_in_fit], np.nan)
    result = _from_splitter(cv, data.grouping, ids, y).recoded(place_in_fit)
    if not len(result) or result.smallest_training_set() < 2:
        raise ValueError(f"cv={cv!r} leaves a fold without lab values to train or to test on.")
    return result


def require_two_groups(group_ids: Array) -> None:
    if not group_ids.any():
        raise ValueError("Cross-validation needs at least two groups or samples, but all rows belong to one.")


def samples_in_groups(group_ids: Array, sample_codes: Array | None) -> Array:
    """How many samples each group has."""
    return np.bincount(group_ids if sample_codes is None else group_ids[first_rows(sample_codes)])


def assign_folds(group_ids: Array, cv: Any, sample_codes: Array | None = None) -> Folds:
    """Share out whole groups, the largest first and each to the fold with the fewest samples."""
    require_two_groups(group_ids)
    sizes = samples_in_groups(group_ids, sample_codes)
    n_folds = _count_folds(cv, len(sizes))
    fold_of_group = np.arange(len(sizes))
    if n_folds < len(sizes):
        shuffled = np.random.default_rng(SEED).permutation(len(sizes))
        largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
        fold_sizes = [0] * n_folds
        for group, size in zip(largest_first.tolist(), sizes[largest_first].tolist(), strict=True):
            smallest_fold = fold_sizes.index(min(fold_sizes))
            fold_of_group[group] = smallest_fold
            fold_sizes[smallest_fold] += size
    fold_of_row = fold_of_group[group_ids]
    ends = np.cumsum(np.bincount(fold_of_row))
    tested = np.split(np.argsort(fold_of_row, kind="stable"), ends[:-1])
    return Folds(len(group_ids), tested, tested)


def _count_folds(cv: Any, n_groups: int) -> int:
    if not isinstance(cv, str):
        check_count("cv", cv, 2)
        return int(cv)
    if cv.lower() != "loo":
        raise ValueError(f"cv={cv!r} is not known. Give a number of folds, 'loo' or a scikit-learn splitter.")
    return n_groups


def _is_splitter(cv: Any) -> bool:
    return not isinstance(cv, str) and (hasattr(cv, "split") or hasattr(cv, "__iter__"))


def _from_splitter(cv: Any, grouping: Grouping, ids: Any, y: Array) -> Folds:
    """A splitter may not divide what the user has joined. A group that we found follows its first row."""
    rows = np.arange(len(y))
    has_value = ~np.isnan(y)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored|The least populated class")
        splits = list(
            cv.split(rows[:, None], _strata(y, cv), grouping.group_ids) if hasattr(cv, "split") else cv
        )
    rows_with_value_first = np.argsort(~has_value, kind="stable")
    leading_row = rows_with_value_first[first_rows(grouping.group_ids[rows_with_value_first])][
        grouping.group_ids
    ]

    result = Folds(len(rows), [], [])
    for train_key, test_key in splits:
        train = rows[np.asarray(train_key)]
        test = rows[np.asarray(test_key)]
        trained_groups = grouping.stated_ids[train[has_value[train]]]
        divided = test[has_value[test] & np.isin(grouping.stated_ids[test], trained_groups)]
        if len(divided):
            raise ValueError(
                "This splitter divides replicates or groups between training and test rows "
                f"({format_list(dict.fromkeys(ids[divided]))}), which makes errors look too small. "
                "Give cv a number of folds, or use GroupKFold."
            )
        is_tested = np.isin(leading_row, test)
        if is_tested.any():
            result.tested.append(rows[is_tested])
            result.withheld.append(rows[~np.isin(leading_row, train)])
    return result


def _strata(y: Array, cv: Any) -> Array:
    """Classes of the lab values, for stratified splitters: ranges with a few rows for each fold."""
    n_folds = getattr(cv, "n_splits", _MAX_STRATA)
    n_strata = int(np.clip(np.count_nonzero(~np.isnan(y)) // (2 * n_folds), 1, _MAX_STRATA))
    return np.ceil(pd.Series(y).rank(pct=True).fillna(0).to_numpy() * n_strata).astype(int)


class GroupFolds(GroupKFold):
    """Our folds as a scikit-learn splitter, which asks for `groups` under metadata routing."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        return iter(folds(X, groups=groups, cv=self.n_splits))
