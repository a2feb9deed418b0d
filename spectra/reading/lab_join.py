"""Join a laboratory's tables to spectra by sample id."""

import re
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.ids import has_ids, id_column_among
from spectra._utils.messages import format_count, format_list, warn
from spectra.core.spectra import Spectra
from spectra.formats.tables.cells import as_text, is_number
from spectra.formats.tables.lab_values import parse_lab_columns
from spectra.formats.tables.sample_columns import MAX_REPLICATES, is_counter, is_unnamed
from spectra.reading.id_matching import LabIds
from spectra.reading.lab_tables import LabTable

# The lab id of each scan, or None.
Matches = list[str | None]

_MAX_ID_POSITION = 8
# A column that matches this share of what the best one does could as well hold the ids.
_RIVAL_SHARE = 0.7
_MAX_EXAMPLE_IDS = 4
_MAX_LISTED_IDS = 20


def join_lab(spectra: Spectra, tables: list[LabTable], id_column: str | None, *, required: bool) -> None:
    """Add the columns of each table that has matching ids; scans take the lab's spelling of their id."""
    if id_column is None:
        _replace_row_numbers(spectra, tables)
    if required and not has_ids(spectra.samples.index):
        raise ValueError(
            "The spectra have no sample ids to join the lab values by. Name their column with id_column=."
        )
    names = as_text(spectra.samples.index)
    has_file_each = "file" in spectra.samples and spectra.samples["file"].is_unique
    files = as_text(spectra.samples["file"]) if has_file_each else [""] * len(names)

    joined_names: set[str] = set()
    unscanned_ids = []
    passed_over = []
    for table in tables:
        if not table.columns:
            continue
        key, matches = _find_id_column(table, names, files, id_column)
        if any(matches):
            unscanned_ids += _join_table(spectra, table, key, names, matches)
            joined_names.update(name for name, match in zip(names, matches, strict=True) if match)
        else:
            passed_over.append((table, key))

    if joined_names:
        unjoined_names = [name for name in dict.fromkeys(names) if name not in joined_names]
        spectra.notes += _warn_of_unmatched(unjoined_names, list(dict.fromkeys(unscanned_ids)))
    elif required:
        raise _no_match_error(names, passed_over)
    if passed_over:
        table_names = ", ".join(table.name for table, _ in passed_over)
        spectra.notes += (f"Passed over, as holding no matching ids: {table_names}.",)


def _replace_row_numbers(spectra: Spectra, tables: list[LabTable]) -> None:
    """Mere row numbers give way to the column that a lab table begins with, if the spectra have it too."""
    samples = spectra.samples
    first_columns = [next(iter(table.columns), None) for table in tables]
    shared = next((name for name in first_columns if name in samples), None)
    if shared is None or samples.index.name != "id" or not is_counter(samples.index):
        return
    if samples[shared].nunique() > len(samples) / MAX_REPLICATES:
        samples.index = pd.Index(as_text(samples.pop(shared)), name=shared)


def _find_id_column(
    table: LabTable, names: list[str], files: list[str], id_column: str | None
) -> tuple[Any, Matches]:
    """The id column and its matches: the one named so if it matches, or else the one that matches most."""
    labels = list(table.columns)
    named = id_column if id_column in labels else id_column_among(labels)
    begins_with_row_numbers = is_unnamed(labels[0]) or is_counter(table.columns[labels[0]])
    leading = labels[:2] if begins_with_row_numbers else labels[:1]

    candidates = [] if named is None else [named]
    for label in labels[:_MAX_ID_POSITION]:
        # Measurements can match numbered samples by chance, so only a leading column may hold plain numbers.
        if label not in (named, None) and (label in leading or _holds_words(table.columns[label])):
            candidates.append(label)
    matches = {label: LabIds(as_text(table.columns[label])).match(names, files) for label in candidates}
    if named is not None and (any(matches[named]) or named == id_column or all(map(is_number, names))):
        return named, matches[named]

    n_matched = {label: len(set(found) - {None}) for label, found in matches.items()}
    best = max(n_matched, key=lambda label: n_matched[label])
    rivals = [label for label in leading if n_matched[label] > _RIVAL_SHARE * n_matched[best]]
    distinct_rivals = {tuple(as_text(table.columns[label])) for label in rivals}
    if best in rivals and len(distinct_rivals) > 1:
        raise ValueError(
            f"In {table.name}, both the row numbers and {rivals[1]!r} match the spectra's ids. Name the ids "
            "with id_column=, or give the row numbers the header 'id'."
        )
    return best, matches[best]


def _holds_words(column: Any) -> bool:
    return any(cell and not is_number(cell) for cell in as_text(column))


def _join_table(spectra: Spectra, table: LabTable, key: Any, names: list[str], matches: Matches) -> list[str]:
    """Add the table's columns to the spectra, and return its ids that no scan has."""
    lab, notes = _lab_values_by_id(table, key)
    is_scanned = lab.index.isin(matches)
    unscanned_ids = list(lab.index[~is_scanned].unique())
    lab = _one_row_per_id(lab[is_scanned], table.name)

    samples = spectra.samples
    renamings = [(name, match) for name, match in zip(names, matches, strict=True) if match and match != name]
    if renamings:
        samples["scan"] = names
        old, new = renamings[0]
        notes += (f"Scans took their lab ids, as {old!r} became {new!r}; their own names are in 'scan'.",)
    # The index, not `names`: an earlier table may have renamed scans that this one lacks.
    ids = [match or current for current, match in zip(as_text(samples.index), matches, strict=True)]

    merged, merge_notes = _merge_columns(lab.reindex(matches), samples, table.name)
    spectra.samples = merged.set_axis(pd.Index(ids, name=samples.index.name))
    spectra.notes += notes + merge_notes
    return unscanned_ids


def _lab_values_by_id(table: LabTable, key: Any) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows that have an id, and notes on their cells that are no measurements."""
    ids = np.array(as_text(table.columns[key]), object)
    rows = np.flatnonzero(ids != "")
    columns = {}
    for name, column in table.columns.items():
        if name == key or str(name).startswith("Unnamed: 0"):
            continue
        columns[name] = [column[row] for row in rows] if isinstance(column, list) else column.iloc[rows]
    lab_values, notes = parse_lab_columns(columns, ids[rows].tolist(), table.decimal)
    return pd.DataFrame(lab_values, index=pd.Index(ids[rows])), notes


def _one_row_per_id(lab: pd.DataFrame, table_name: str) -> pd.DataFrame:
    """Merge the rows of an id, unless they contradict each other."""
    if not lab.index.has_duplicates:
        return lab
    by_id = lab.groupby(level=0)
    differs = by_id.nunique() > 1  # (ids, columns)
    if differs.to_numpy().any():
        ids = differs.index[differs.any(axis=1)]
        columns = differs.columns[differs.any(axis=0)]
        raise ValueError(
            f"The ids {format_list(ids)} have several rows in {table_name} that differ in "
            f"{format_list(columns)}. Keep one row for each sample."
        )
    return by_id.first()


def _merge_columns(
    lab: pd.DataFrame, samples: pd.DataFrame, table_name: str
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Put two tables side by side, row for row. A column of both becomes one if they agree, and else two."""
    lab = lab.reset_index(drop=True)
    samples = samples.reset_index(drop=True)
    notes = []
    for name in lab.columns.intersection(samples.columns):
        in_both = lab[name].notna() & samples[name].notna()
        if as_text(lab[name][in_both]) == as_text(samples[name][in_both]):
            lab[name] = lab[name].where(lab[name].notna(), samples.pop(name))
        else:
            samples = samples.rename(columns={name: f"{name}_scans"})
            message = (
                f"{name!r} differs between the spectra and {table_name}: the former is now '{name}_scans'."
            )
            notes.append(warn(message))
    return pd.concat([lab, samples], axis=1), tuple(notes)


def _no_match_error(names: list[str], passed_over: list[tuple[LabTable, Any]]) -> ValueError:
    if passed_over:
        table, key = passed_over[0]
        lab_ids = format_list(as_text(table.columns[key]), _MAX_EXAMPLE_IDS) or "no rows"
    else:
        lab_ids = "no table"
    return ValueError(
        f"No lab id matches a spectrum: the spectra are named {format_list(names, _MAX_EXAMPLE_IDS)}, "
        f"and it has {lab_ids}. Spell them alike, or give id_pattern=, a regular expression whose group is "
        "the id in a scan's name."
    )


def _warn_of_unmatched(unjoined_names: list[str], unscanned_ids: list[str]) -> tuple[str, ...]:
    notes = []
    if unjoined_names:
        count = format_count(len(unjoined_names), "scan")
        hint = _near_miss_hint(unjoined_names, unscanned_ids)
        notes.append(warn(f"No lab row for {count}: {format_list(unjoined_names, _MAX_LISTED_IDS)}.{hint}"))
    if unscanned_ids:
        count = format_count(len(unscanned_ids), "lab id")
        notes.append(warn(f"No scan for {count}: {format_list(unscanned_ids, _MAX_LISTED_IDS)}."))
    return tuple(notes)


def _near_miss_hint(names: list[str], lab_ids: list[str]) -> str:
    lab_ids_by_key = {_loose_key(lab_id): lab_id for lab_id in lab_ids}
    pairs = []
    for name in names:
        lab_id = lab_ids_by_key.get(_loose_key(name))
        if lab_id is not None:
            pairs.append(f"{name!r} and {lab_id!r}")
    if not pairs:
        return ""
    return f" If these are the same, spell them alike: {format_list(pairs, quote=False)}."


def _loose_key(name: str) -> str:
    """A name without case, punctuation or leading zeros: S-04 is s4."""
    return re.sub(r"[\W_]|(?<!\d)0+", "", name.casefold())
