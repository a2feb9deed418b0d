"""Join a laboratory's tables to spectra by sample id."""

import re
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.ids import has_ids
from spectra._utils.messages import format_count, format_list, warn
from spectra.core.spectra import Spectra
from spectra.formats.errors import reading
from spectra.formats.scans import Scans
from spectra.formats.tables.cells import as_text
from spectra.formats.tables.lab_values import parse_lab_columns
from spectra.formats.tables.sample_columns import MAX_REPLICATES, is_counter
from spectra.reading.common_axis import file_numbers
from spectra.reading.join_keys import KeyPair, choose_pair, find_scan_keys
from spectra.reading.lab_conflicts import SCAN_COLUMNS, find_conflicts, merge_rows
from spectra.reading.lab_merge import merge_tables
from spectra.reading.lab_tables import LabTable, lab_tables_from_sheets
from spectra.reading.lab_units import (
    LabSource,
    require_no_fractions_among_percent,
    require_same_scale,
    require_same_stated_units,
)

_MAX_EXAMPLE_IDS = 4
_MAX_LISTED_IDS = 20


def join_lab(spectra: Spectra, tables: list[LabTable], id_column: str | None, *, required: bool) -> None:
    """Add the columns of each table that has matching ids; scans take the lab's spelling of their id.

    The tables are `required` where the user has named them, and not where they were found in a workbook.
    """
    scan_keys = find_scan_keys(spectra.samples)
    joins = []
    passed_over = []
    for table in tables:
        if not table.columns:
            continue
        pair = choose_pair(scan_keys, table, id_column)
        if pair is not None and pair.n_matched:
            joins.append((table, pair))
        else:
            passed_over.append((table, pair))

    if joins:
        _join_tables(spectra, joins, lab_wins=required)
    elif required:
        raise _no_match_error(spectra.samples.index, passed_over)
    if passed_over:
        table_names = ", ".join(table.name for table, _ in passed_over)
        spectra.notes += (f"Passed over, as holding no matching ids: {table_names}.",)


def join_other_sheets(spectra: Spectra, names: list[str], parts: list[Scans], id_column: str | None) -> None:
    """Join the lab sheets beside the spectra. Of several workbooks, each speaks for its own scans."""
    workbooks = [number for number, part in enumerate(parts) if part.lab_sheets]
    if not workbooks:
        return
    if len(workbooks) == 1:
        sets = {workbooks[0]: spectra}
    else:
        file_of_row = file_numbers(parts)
        sets = {number: spectra[file_of_row == number] for number in range(len(parts))}
    for number in workbooks:
        with reading(names[number]):
            join_lab(
                sets[number], lab_tables_from_sheets(parts[number].lab_sheets), id_column, required=False
            )
    if len(workbooks) > 1:
        notes = require_same_scale(
            [LabSource(f"'{names[n]}'", sets[n].samples, sets[n].values) for n in workbooks]
        )
        spectra.samples = pd.concat([scans.samples for scans in sets.values()])
        spectra.notes = tuple(dict.fromkeys(note for scans in sets.values() for note in scans.notes)) + notes


def _join_tables(spectra: Spectra, joins: list[tuple[LabTable, KeyPair]], *, lab_wins: bool) -> None:
    require_same_stated_units([(table.name, table.units) for table, _ in joins])
    pairs = [pair for _, pair in joins]
    samples, notes = _with_lab_ids(spectra.samples, pairs)

    sources = []
    for table, pair in joins:
        lab, table_notes = _lab_values_by_scan(table, pair)
        sources.append(LabSource(table.name, lab.set_axis(samples.index), spectra.values))
        joined = f"Joined {table.name} by {pair.describe_lab_column()}, matched to {pair.scans.describe()}."
        notes += (joined, *table.notes, *table_notes)

    own = LabSource("the table of spectra", samples, spectra.values)
    spectra.samples, merge_notes = merge_tables(own, sources, lab_wins=lab_wins)
    spectra.notes += notes + merge_notes + _warn_of_unmatched(*_unmatched(pairs))


def _with_lab_ids(samples: pd.DataFrame, pairs: list[KeyPair]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The scans under the ids of the first table that has them."""
    by_ids = [pair for pair in pairs if pair.scans.is_own_ids]
    if not by_ids and _takes_the_place_of_row_numbers(samples, pairs[0].scans.label):
        by_ids = pairs[:1]
        samples = samples.set_index(pairs[0].scans.label)
    if not by_ids:
        return samples, ()

    names = by_ids[0].scans.cells
    ids = []
    for row, name in enumerate(names):
        lab_ids = filter(None, (pair.matches[row] for pair in by_ids))
        ids.append(next(lab_ids, name))
    samples = samples.set_axis(pd.Index(ids, name=samples.index.name))
    renamings = [(name, lab_id) for name, lab_id in zip(names, ids, strict=True) if name != lab_id]
    if not renamings:
        return samples, ()
    if "scan" not in samples:
        samples = samples.assign(scan=names)
    old, new = renamings[0]
    return samples, (f"Scans took their lab ids, as {old!r} became {new!r}; their own names are in 'scan'.",)


def _takes_the_place_of_row_numbers(samples: pd.DataFrame, label: Any) -> bool:
    """Whether the scans are only numbered, and a column names their samples, rather than their sites."""
    if samples.index.name != "id" or not is_counter(samples.index) or samples[label].isna().any():
        return False
    if samples[label].nunique() <= len(samples) / MAX_REPLICATES:
        return False
    by_label = samples.set_index(label).drop(columns=list(SCAN_COLUMNS), errors="ignore")
    return not find_conflicts(by_label).to_numpy().any()


def _lab_values_by_scan(table: LabTable, pair: KeyPair) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A row of the table for each scan, and notes on the cells that are no measurements."""
    ids = np.array(pair.lab_cells, object)
    rows = np.flatnonzero(ids != "")
    columns = {}
    for name, column in table.columns.items():
        if name == pair.lab_label or name == "" or str(name).startswith("Unnamed: 0"):
            continue
        columns[name] = [column[row] for row in rows] if isinstance(column, list) else column.iloc[rows]
    lab_values, notes = parse_lab_columns(columns, ids[rows].tolist(), table.decimal)
    lab = pd.DataFrame(lab_values, index=pd.Index(ids[rows]))

    lab = _one_row_per_id(lab[lab.index.isin(pair.matches)], table.name, pair)
    notes += require_no_fractions_among_percent(lab, table.name)
    return lab.reindex(pair.matches), notes


def _one_row_per_id(lab: pd.DataFrame, table_name: str, pair: KeyPair) -> pd.DataFrame:
    """Merge the rows of an id, unless they contradict each other."""
    differs = find_conflicts(lab[lab.index.duplicated(keep=False)])  # (ids, columns)
    if differs.to_numpy().any():
        ids = differs.index[differs.any(axis=1)]
        columns = differs.columns[differs.any(axis=0)]
        raise ValueError(
            f"The ids {format_list(ids)} have several rows in {table_name} that differ in "
            f"{format_list(columns)}. Keep one row for each sample. If the ids are not in "
            f"{pair.describe_lab_column()}, name their column with id_column=."
        )
    return merge_rows(lab)


def _unmatched(pairs: list[KeyPair]) -> tuple[list[str], list[str]]:
    """The names of the scans that no table has, and the lab ids that no scan has."""
    unjoined_names = []
    for row, name in enumerate(pairs[0].scans.cells):
        if not any(pair.matches[row] for pair in pairs):
            unjoined_names.append(name)
    unscanned_ids = []
    for pair in pairs:
        scanned = set(pair.matches)
        unscanned_ids += [lab_id for lab_id in pair.lab_cells if lab_id and lab_id not in scanned]
    return list(dict.fromkeys(unjoined_names)), list(dict.fromkeys(unscanned_ids))


def _no_match_error(ids: pd.Index, passed_over: list[tuple[LabTable, KeyPair | None]]) -> ValueError:
    if not has_ids(ids):
        return ValueError(
            "The spectra have no sample ids to join the lab values by. Name their column with id_column=."
        )
    lab_ids = "no table"
    pair = passed_over[0][1] if passed_over else None
    if pair is not None:
        examples = format_list(pair.lab_cells, _MAX_EXAMPLE_IDS) or "no rows"
        lab_ids = f"{examples} in {pair.describe_lab_column()}"
    return ValueError(
        f"No lab id matches a spectrum: the spectra are named {format_list(as_text(ids), _MAX_EXAMPLE_IDS)}, "
        f"and the lab has {lab_ids}. Spell them alike, or give id_pattern=, a regular expression whose group "
        "is the id in a scan's name."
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
