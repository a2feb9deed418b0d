"""Which rows are one sample, and which samples a fold or a split must keep together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.codes import agreeing_in_all, codes_of, linked_by_any
from spectra._utils.ids import spelled_alike
from spectra._utils.messages import format_list, quoted, warn
from spectra.samples.alignment import align, ids_to_match, sample_ids
from spectra.samples.columns import normalised_labels, resolve_names
from spectra.samples.group_search import FoundGroups, find_groups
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
            name = quoted(column.name)
            evidence = (
                f"in a quick model, errors on new ones were {column.ratio:.1f} times those within known ones"
            )
            if held_out:
                notes.append(
                    f"The {column.n_groups:,} groups of {name} were each held out together: {evidence}. Give "
                    "groups= to choose others, or groups=False for none."
                )
            else:
                notes.append(
                    f"Samples that share {name} are alike, but count here as independent. If they are not, "
                    "the p-values are too small."
                )
        for column in self.found.large if held_out else ():
            notes.append(
                f"The main figures hold within the {column.n_groups:,} known groups of "
                f"{quoted(column.name)}. In a "
                f"quick model, errors on a new one were {column.ratio:.1f} times as large."
            )
        return tuple(notes)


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
        found = find_groups(X, replicates, target)
        group_ids = found.held_out[-1].group_ids if found.held_out else replicates.inseparable
        return Grouping(replicates, group_ids, by_id, by_id, found=found)
    stated_ids = linked_by_any(by_id, _stated_codes(X, groups, ids, target))
    return Grouping(
        replicates, linked_by_any(replicates.inseparable, stated_ids), by_id, stated_ids, is_stated=True
    )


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
