"""Which rows are one sample, and which samples a fold or a split must keep together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.codes import agreeing_in_all, codes_of, linked_by_any
from spectra._utils.ids import spelled_alike
from spectra._utils.messages import format_count, format_list, quoted, warn
from spectra.samples.alignment import align, ids_to_match, sample_ids
from spectra.samples.columns import is_column_names, normalised_labels, resolve_names
from spectra.samples.group_search import FoundGroups, GroupColumn, find_groups
from spectra.samples.labels import stated_labels
from spectra.samples.replicates import Replicates, find_replicates
from spectra.samples.targets import Target


@dataclass
class Grouping:
    """A code for each row: of its sample, and of its group. A group holds whole samples.

    `by_id` joins only the rows with one id, and `stated_ids` also those that the user's own `groups` join.
    """

    replicates: Replicates
    group_ids: Array
    by_id: Array
    stated_ids: Array
    is_stated: bool = False
    found: FoundGroups = field(default_factory=FoundGroups)
    stated_labels: pd.Series | None = None

    @property
    def sample_codes(self) -> Array:
        return self.replicates.sample_codes

    @property
    def grouped(self) -> bool:
        return self.is_stated or bool(self.found.held_out)

    def notes(self, *, held_out: bool = True) -> tuple[str, ...]:
        """What was found. A statistical test holds nothing out, and only mentions the groups."""
        notes = list(self.replicates.notes)
        for column in self.found.held_out:
            if not held_out:
                notes.append(_note_on_dependence(column))
                continue
            notes.append(_note_on_held_out(column))
            if column.n_blank:
                notes.append(_note_on_blanks(column))
        if held_out:
            notes += [note_on_large_groups(column) for column in self.found.large]
        return tuple(notes)

    def labels(self) -> list[pd.Series]:
        """The labels of the groups that are held out, as far as they have a name."""
        labels = [self.stated_labels, *(column.labels for column in self.found.held_out)]
        return [column for column in labels if column is not None]


def _note_on_held_out(column: GroupColumn) -> str:
    evidence = "they may be scans of one soil"
    if column.ratio is not None:
        evidence = (
            f"in a quick model, errors on new ones were {column.ratio:.1f} times those within known ones"
        )
    return (
        f"The {column.n_groups:,} groups of {quoted(column.name)} were each held out together: {evidence}. "
        "Give groups= to choose others, or groups=False for none."
    )


def _note_on_blanks(column: GroupColumn) -> str:
    return (
        f"There is a blank in {quoted(column.name)} for {format_count(column.n_blank, 'sample')}, which "
        "could not be held out with their groups. The errors may be too small: fill in the blanks."
    )


def _note_on_dependence(column: GroupColumn) -> str:
    alike = f"Samples that share {quoted(column.name)} are alike"
    if column.labels is None:
        alike = f"The spectra form {column.n_groups:,} tight clusters"
    return f"{alike}, but count here as independent. If they are not, the p-values are too small."


def note_on_large_groups(column: GroupColumn) -> str:
    return (
        f"The main figures hold within the {column.n_groups:,} known groups of {quoted(column.name)}. In a "
        f"quick model, errors on a new one were {column.ratio:.1f} times as large."
    )


def find_grouping(
    X: Any, groups: Any = None, target: Target | None = None, ids: pd.Index | None = None
) -> Grouping:
    """Every fit, fold and split asks this. Groups are sought if `groups` is None, and not if it is False."""
    ids = sample_ids(X) if ids is None else ids
    values = [] if target is None else target.as_series()
    replicates = find_replicates(X, ids, values, are_targets=target is not None)
    by_id = pd.factorize(ids, use_na_sentinel=False)[0]
    if groups is False:
        return Grouping(replicates, replicates.inseparable, by_id, by_id)
    if groups is None:
        found = find_groups(X, replicates, target, ids)
        group_ids = found.held_out[-1].group_ids if found.held_out else replicates.inseparable
        return Grouping(replicates, group_ids, by_id, by_id, found=found)
    stated_ids = linked_by_any(by_id, _stated_codes(X, groups, ids, target))
    group_ids = linked_by_any(replicates.inseparable, stated_ids)
    grouping = Grouping(replicates, group_ids, by_id, stated_ids, is_stated=True)
    if isinstance(groups, str) or is_column_names(groups, X):
        grouping.stated_labels = stated_labels(resolve_names(groups, X))
    return grouping


def _stated_codes(X: Any, groups: Any, ids: pd.Index, target: Target | None) -> Array:
    """Rows without a value of `target` need no group."""
    groups = resolve_names(groups, X)
    codes = group_codes(align(groups, ids_to_match(X, groups), "groups"))
    lacking = codes < 0
    if target is not None:
        lacking &= target.has_value
    if lacking.any():
        raise ValueError(
            f"The samples {format_list(ids[lacking].unique())} have no group. Give each sample one."
        )
    return codes_of(np.where(codes < 0, np.nan, codes))


def group_codes(groups: Any) -> Array:
    """A code for each row, and -1 where it has no group. With several columns, a group shares them all."""
    if np.ndim(groups) == 1:
        return _label_codes(np.asarray(groups))
    codings = [_label_codes(column.to_numpy()) for _, column in pd.DataFrame(groups).items()]
    is_blank = np.min(codings, axis=0) < 0
    return np.where(is_blank, -1, agreeing_in_all(*(codes + 1 for codes in codings)))


def _label_codes(labels: Array) -> Array:
    alike = spelled_alike(pd.unique(labels))
    if alike:
        warn(f"Groups that differ only in letter case or spaces count as one: {format_list(alike)}.")
    return pd.factorize(normalised_labels(labels))[0]
