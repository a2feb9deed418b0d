"""Choose the pair of columns by which a lab table is joined to the scans.

Every plausible pair is matched. What the user states wins; then how many samples match; then equal names.
Two pairs that are left level, and that give the scans different rows, are a question for the user.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from spectra._utils.ids import has_ids, id_column_among, id_columns, id_key
from spectra._utils.messages import format_count, quoted
from spectra.formats.tables.cells import as_text, is_number
from spectra.formats.tables.sample_columns import is_counter, is_unnamed
from spectra.reading.id_matching import LabIds
from spectra.reading.lab_tables import LabTable

# A pair that matches this share of what the best one does could as well be the right one.
_RIVAL_SHARE = 0.7
_SURE_NAME_KINDS = 2


@dataclass
class ScanKey:
    """The scans' own ids, or one of their columns. `files` has each scan's own file, or ""."""

    label: Any
    cells: list[str]
    files: list[str]
    is_own_ids: bool = False

    @cached_property
    def holds_words(self) -> bool:
        return _holds_words(self.cells)

    def is_named_like(self, lab_label: Any) -> bool:
        # Ids that come from file names are called "id" by us, not by the user.
        is_our_name = self.is_own_ids and self.label == "id" and any(self.files)
        return not is_our_name and id_key(self.label) == id_key(lab_label)

    def describe(self) -> str:
        if self.is_own_ids and self.label in (None, "id"):
            return "the scans' ids"
        return f"the scans' {quoted(self.label)}"


@dataclass
class KeyPair:
    """`matches` has the lab id of each scan, or None."""

    scans: ScanKey
    lab_label: Any
    lab_cells: list[str]

    @cached_property
    def matches(self) -> list[str | None]:
        return LabIds(self.lab_cells).match(self.scans.cells, self.scans.files)

    @cached_property
    def n_matched(self) -> int:
        return len(set(self.matches) - {None})

    @property
    def has_equal_names(self) -> bool:
        return self.scans.is_named_like(self.lab_label)

    @cached_property
    def links(self) -> set[tuple[int, int]]:
        """Each scan with each lab row that it finds."""
        rows_by_id = defaultdict(list)
        for row, lab_id in enumerate(self.lab_cells):
            rows_by_id[lab_id].append(row)
        return {
            (scan, row) for scan, lab_id in enumerate(self.matches) if lab_id for row in rows_by_id[lab_id]
        }

    def agrees_with(self, other: "KeyPair") -> bool:
        """Whether one pair only links what the other links too."""
        if not self.links or not other.links:
            return False
        return self.links <= other.links or other.links <= self.links

    def describe_lab_column(self) -> str:
        if not is_unnamed(self.lab_label):
            return quoted(self.lab_label)
        return "the row names" if _holds_words(self.lab_cells) else "the row numbers"


def find_scan_keys(samples: pd.DataFrame) -> list[ScanKey]:
    """The scans' ids, if they have any, and then each column that could hold ids."""
    no_files = [""] * len(samples)
    has_file_each = "file" in samples and samples["file"].is_unique
    keys = []
    if has_ids(samples.index):
        files = as_text(samples["file"]) if has_file_each else no_files
        keys.append(ScanKey(samples.index.name, as_text(samples.index), files, is_own_ids=True))
    for label, column in samples.items():
        # These two are what the ids were made of.
        is_source_of_ids = label == "scan" or (label == "file" and has_file_each)
        has_decimals = column.dtype.kind == "f" and (column.dropna() % 1).any()
        if not is_source_of_ids and not has_decimals:
            keys.append(ScanKey(label, as_text(column), no_files))
    return keys


def choose_pair(scan_keys: list[ScanKey], table: LabTable, id_column: str | None) -> KeyPair | None:
    """The pair to join by. If nothing matches it is the likeliest, for a message; None if there is none."""
    pairs = _plausible_pairs(scan_keys, table, id_column)
    most_matched = max((pair.n_matched for pair in pairs), default=0)
    if not most_matched:
        return pairs[0] if pairs else None

    rivals = [pair for pair in pairs if pair.n_matched > _RIVAL_SHARE * most_matched]
    # A column of the scans adds nothing where their own ids find the same rows.
    by_own_ids = [pair for pair in rivals if pair.scans.is_own_ids]
    rivals = [pair for pair in rivals if pair.scans.is_own_ids or not any(map(pair.agrees_with, by_own_ids))]
    rivals = [pair for pair in rivals if pair.has_equal_names] or rivals
    best = max(rivals, key=lambda pair: pair.n_matched)

    if not best.scans.holds_words and id_column not in table.columns:
        rivals += _rivals_of_plain_numbers(best, pairs, table)
    for rival in rivals:
        if not best.agrees_with(rival):
            raise _two_pairs_error(best, rival, table)
    return best


def _plausible_pairs(scan_keys: list[ScanKey], table: LabTable, id_column: str | None) -> list[KeyPair]:
    """The likeliest come first."""
    scan_keys = [key for key in scan_keys if key.label == id_column and id_column] or scan_keys
    if id_column in table.columns:
        lab_cells = as_text(table.columns[id_column])
        stated = [
            KeyPair(key, id_column, lab_cells) for key in scan_keys if _could_name_samples(key, id_column)
        ]
        return [pair for pair in stated if pair.scans.is_own_ids and pair.n_matched] or stated

    labels = list(table.columns)
    named = list(id_columns(labels))
    begins_with_row_numbers = is_unnamed(labels[0]) or is_counter(table.columns[labels[0]])
    leading = labels[:2] if begins_with_row_numbers else labels[:1]

    pairs = []
    for label in dict.fromkeys([*named, *labels]):
        cells = as_text(table.columns[label])
        is_likely = label in named or label in leading
        holds_words = _holds_words(cells)
        for key in scan_keys:
            if key.is_own_ids:
                # Measurements can match numbered samples by chance, so plain numbers need another sign.
                is_plausible = is_likely or key.is_named_like(label) or (holds_words and key.holds_words)
            elif _repeats(key.cells):
                # A site's row may go to all its scans, but a sample's row must not, just for naming its site.
                is_about_it = label in (named[:1] or leading) or label in id_columns(
                    [label], _SURE_NAME_KINDS
                )
                is_plausible = is_about_it and _could_name_samples(key, label)
            else:
                is_plausible = (is_likely or holds_words) and _could_name_samples(key, label)
            if is_plausible:
                pairs.append(KeyPair(key, label, cells))
    return sorted(pairs, key=lambda pair: not pair.scans.is_own_ids)


def _could_name_samples(key: ScanKey, lab_label: Any) -> bool:
    if key.is_own_ids or key.is_named_like(lab_label):
        return True
    is_named_as_ids = id_column_among([key.label]) is not None
    return is_named_as_ids or (key.holds_words and not _repeats(key.cells))


def _rivals_of_plain_numbers(best: KeyPair, pairs: list[KeyPair], table: LabTable) -> list[KeyPair]:
    """Numbers match by chance, and running numbers always do. So weaker signs count against them."""
    if best.has_equal_names:
        return []
    rivals = [pair for pair in pairs if pair.has_equal_names and pair.scans.is_own_ids]
    if _is_running(best.lab_cells):
        is_named = id_column_among([best.lab_label]) is not None
        for label, column in table.columns.items():
            other = KeyPair(best.scans, label, as_text(column))
            matches_as_well = (
                not _repeats(other.lab_cells) and other.n_matched > _RIVAL_SHARE * best.n_matched
            )
            if matches_as_well or (not is_named and id_column_among([label]) is not None):
                rivals.append(other)
    return rivals


def _is_running(cells: list[str]) -> bool:
    """Whether cells count from 0 or 1, in any order."""
    return is_counter(sorted(filter(None, cells), key=lambda cell: (len(cell), cell)))


def _repeats(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(set(filled)) < len(filled)


def _holds_words(cells: list[str]) -> bool:
    return any(cell and not is_number(cell) for cell in cells)


def _two_pairs_error(best: KeyPair, rival: KeyPair, table: LabTable) -> ValueError:
    ways = []
    for pair in (best, rival):
        count = format_count(pair.n_matched, "sample")
        ways.append(f"{pair.scans.describe()} with {pair.describe_lab_column()} ({count})")
    if best.lab_label == rival.lab_label:
        labels = [best.scans.label, rival.scans.label]
    else:
        labels = [best.lab_label, rival.lab_label]
    choices = " or ".join(f"id_column={label!r}" for label in labels)
    if best.scans is rival.scans:
        question = (
            f"In {table.name}, both {best.describe_lab_column()} and {rival.describe_lab_column()} could "
            f"hold {best.scans.describe()}: they match {best.n_matched} and {rival.n_matched} of them"
        )
    else:
        question = f"There are two ways to join {table.name}: {ways[0]}, or {ways[1]}"
    return ValueError(f"{question}. They give different lab values. Choose with {choices}.")
