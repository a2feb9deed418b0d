"""Cross-validation folds that keep replicates and groups whole."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import GroupKFold

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, first_rows
from spectra._utils.messages import format_list
from spectra._utils.seed import SEED
from spectra.samples.alignment import ids_of
from spectra.samples.grouping import find_grouping
from spectra.samples.training_rows import TrainingRows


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
        """The same folds over `codes[row]`; rows with a negative code drop out."""

        if np.array_equal(codes, np.arange(self.n_rows)) and all(map(len, self.tested)):
            return self

        def recode(rows: Array) -> Array:
            return np.unique(codes[rows][codes[rows] >= 0])

        pairs = [
            (recode(tested), recode(out)) for tested, out in zip(self.tested, self.withheld, strict=True)
        ]
        pairs = [pair for pair in pairs if len(pair[0])]
        return Folds(int(codes.max()) + 1, [pair[0] for pair in pairs], [pair[1] for pair in pairs])


def _numbered(parts: list[Array]) -> Array:
    return np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def folds(spectra: Any, *, groups: Any = None, cv: Any = 10) -> list[tuple[Array, Array]]:
    """Training and test positions for each fold, to pass as scikit-learn's `cv=`.

    Rows that share a sample id or a group stay in one fold. `cv` is a count (shuffled with a fixed seed, and
    at most one fold for each group), "loo", or a scikit-learn splitter, which is refused if it divides any.

    Examples
    --------
    >>> [test.tolist() for _, test in folds(np.zeros((4, 2)), groups=["a", "b", "a", "b"], cv="loo")]
    [[0, 2], [1, 3]]
    """
    grouping = find_grouping(spectra, groups)
    group_ids = grouping.group_ids
    if _is_splitter(cv):
        return list(_from_splitter(cv, group_ids, ids_of(spectra), None))
    return list(assign_folds(group_ids, cv, grouping.sample_codes))


def folds_for(data: TrainingRows, cv: Any) -> Folds:
    """Folds over the rows that have a lab value."""
    if not _is_splitter(cv):
        return assign_folds(data.group_ids, cv, data.sample_codes)
    positions = np.full(len(data.all_group_ids), -1)
    positions[data.kept] = np.arange(len(data.kept))
    ids = np.asarray(data.ids, object)[positions]
    result = _from_splitter(cv, data.all_group_ids, ids, data.kept).recoded(positions)
    if not len(result) or result.smallest_training_set() < 2:
        raise ValueError(f"cv={cv!r} leaves a fold without lab values to train or to test on.")
    return result


def require_two_groups(group_ids: Array) -> None:
    if not group_ids.any():
        raise ValueError("Cross-validation needs at least two groups or samples, but all rows belong to one.")


def assign_folds(group_ids: Array, cv: Any, samples: Array | None = None) -> Folds:
    """Deal whole units into folds, largest first and each to the fold with the fewest samples."""
    sizes = np.bincount(group_ids if samples is None else group_ids[first_rows(samples)])
    require_two_groups(group_ids)
    if isinstance(cv, str):
        if cv.lower() != "loo":
            raise ValueError(
                f"cv={cv!r} is not known. Give a number of folds, 'loo' or a scikit-learn splitter."
            )
        cv = len(sizes)
    check_count("cv", cv, 2)
    fold_of = np.arange(len(sizes))
    if cv < len(sizes):
        order, filled = np.random.default_rng(SEED).permutation(len(sizes)), [0] * cv
        order = order[np.argsort(-sizes[order], kind="stable")]
        for unit, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
            fold_of[unit] = fold = filled.index(min(filled))
            filled[fold] += size
    labels = fold_of[group_ids]
    tested = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return Folds(len(group_ids), tested, tested)


def _is_splitter(cv: Any) -> bool:
    return not isinstance(cv, str) and (hasattr(cv, "split") or hasattr(cv, "__iter__"))


def _from_splitter(cv: Any, group_ids: Array, ids: Any, kept: Array | None) -> Folds:
    everything = np.arange(len(group_ids))
    counts = np.ones(len(group_ids), bool) if kept is None else np.isin(everything, kept)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splits = list(cv.split(everything[:, None], None, group_ids) if hasattr(cv, "split") else cv)
    result = Folds(len(group_ids), [], [])
    for split in splits:
        train, test = (everything[np.asarray(part)] for part in split)
        divided = test[counts[test] & np.isin(group_ids[test], group_ids[train[counts[train]]])]
        if len(divided):
            raise ValueError(
                f"This splitter divides replicates or groups between training and test rows "
                f"({format_list(dict.fromkeys(ids[divided]))}), which makes errors look too small. "
                "Give cv a number of folds, or use GroupKFold."
            )
        result.tested.append(test)
        result.withheld.append(np.delete(everything, train))
    return result


class GroupFolds(GroupKFold):
    """Our folds as a scikit-learn splitter, which asks for `groups` under metadata routing."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        return iter(folds(X, groups=groups, cv=self.n_splits))
