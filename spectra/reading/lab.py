"""Join a laboratory's table to spectra by sample id."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.ids import has_ids, id_column_among
from spectra._utils.messages import format_count, format_list, warn
from spectra.bands.headers import MANY_BANDS, find_bands
from spectra.core.spectra import Spectra
from spectra.formats.detect import WORKBOOK, head_of, reading
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid, sheets_of
from spectra.formats.tables.sample_columns import UNNAMED, as_text, is_counter, named_columns, typed_columns
from spectra.reading.id_matching import LabIds


@dataclass
class LabTable:
    name: str
    columns: dict[Any, Any]
    decimal: str | None = None

    @classmethod
    def of_grid(cls, grid: Grid, name: str) -> "LabTable":
        rows = [grid.row(number) for number in range(min(len(grid.lines), 40))]
        filled = [sum(map(bool, cells)) for cells in rows]
        words = [sum(bool(cell) and not is_number(cell) for cell in cells) for cells in rows]
        # The header is the first line that is about as full as any; titles above it are short.
        full = [n for n, count in enumerate(filled) if count > max(1, 0.6 * max(filled)) and words[n]]
        if not full:
            return cls(name, {})
        near = range(max(full[0] - 1, 0), full[:4][-1] + 1)
        named = [
            n
            for n in near
            if (n in full or _is_second_header(rows[n], rows[n + 1])) and id_column_among(rows[n])
        ]
        header = (named or full)[0]
        # Above a single column of values, the header has one word only.
        header -= bool(header and filled[header] == 2 and words[header] == words[header - 1] == 1)
        headers = rows[header]
        if _is_second_header(headers, below := rows[header + 1] if header + 1 < len(rows) else []):
            headers, header = (
                [lower or upper for upper, lower in zip(headers, below, strict=True)],
                header + 1,
            )
        body = [row for row in range(header + 1, len(grid.lines)) if grid.lines[row] != grid.lines[header]]
        if (
            body
            and re.fullmatch(r"(?i)\W*(units?|einheit|unité)?\W*", (top := grid.row(body[0]))[0])
            and not any(map(is_number, top))
        ):
            body = body[1:]
        if body and all(len(cells := grid.row(row)) == len(headers) + 1 and cells[-1] for row in body):
            headers = ["", *headers]
        grid.require_width(body, len(headers), least=1)
        if (bands := find_bands(headers)) and len(bands.bands) >= MANY_BANDS:
            positions = np.setdiff1d(np.arange(len(headers)), bands.positions).tolist()
        else:
            positions = list(range(len(headers)))
        cells_by_column = [grid.column(body, at, len(headers)) for at in positions]
        return cls(name, named_columns([headers[at] for at in positions], cells_by_column), grid.decimal)


def _is_second_header(upper: list[str], lower: list[str]) -> bool:
    """Whether `upper` only heads groups of columns, such as "Texture", whose own names are in `lower`."""
    if len(upper) != len(lower) or any(map(is_number, lower)):
        return False
    first = next(at for at, cell in enumerate(upper) if cell)
    return lower[first] in ("", upper[first]) and any(
        b and not a for a, b in zip(upper[first:], lower[first:], strict=True)
    )


def lab_tables(lab: Any, encoding: str | None) -> list[LabTable]:
    if isinstance(lab, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(lab)
        own = (
            {frame.index.name or "": frame.index.to_series()}
            if has_ids(frame.index) or frame.index.name
            else {}
        )
        columns = dict(frame.items())
        # An unnamed index beside an id column is what filtering leaves behind.
        own = {} if "" in own and id_column_among(list(columns)) is not None else own
        return [LabTable("the lab table", own | columns)]
    if not isinstance(lab, str | os.PathLike):
        raise ValueError(f"lab must be a file name or a DataFrame, not {type(lab).__name__}.")
    path = Path(lab).expanduser()
    with reading(path, "a lab table"):
        grids = sheets_of(path) if WORKBOOK.match(head_of(path)) else [Grid.of_file(path, encoding)]
        return [
            LabTable.of_grid(grid, f"sheet {grid.name!r}" if len(grids) > 1 else f"'{path.name}'")
            for grid in grids
        ]


def join_lab(spectra: Spectra, tables: list[LabTable], id_column: str | None, *, required: bool) -> None:
    """Add the columns of each table that has matching ids; scans take the lab's spelling of their id."""
    first_columns = [next(iter(table.columns), None) for table in tables]
    shared = next((name for name in first_columns if name in spectra.samples), None)
    if (
        shared is not None
        and id_column is None
        and spectra.samples.index.name == "id"
        and is_counter(spectra.samples.index)
        and spectra.samples[shared].nunique() > len(spectra) / 12
    ):
        # Mere row numbers give way to the column that the lab's table begins with.
        spectra.samples.index = pd.Index(as_text(spectra.samples.pop(shared)), name=shared)
    names, unscanned, passed, joined = as_text(spectra.samples.index), [], [], set[str]()
    if required and not has_ids(spectra.samples.index):
        raise ValueError(
            "The spectra have no sample ids to join the lab values by. Name their column with id_column=."
        )
    single = "file" in spectra.samples and spectra.samples["file"].is_unique
    files = as_text(spectra.samples["file"]) if single else [""] * len(names)
    for table in tables:
        key, matches = _best_key(table, names, files, id_column)
        if any(matches):
            unscanned += _join(spectra, table, key, names, matches)
            joined |= {name for name, match in zip(names, matches, strict=True) if match}
        elif table.columns:
            passed.append((table, key))
    if required and not joined:
        theirs = (
            f"it has {format_list(as_text(passed[0][0].columns[passed[0][1]]), 4) or 'no rows'}"
            if passed
            else "it has no table"
        )
        raise ValueError(
            f"No lab id matches a spectrum: the spectra are named {format_list(names, 4)}, and {theirs}. Spell "
            "them alike, or give id_pattern=, a regular expression whose group is the id in a scan's name."
        )
    if joined:
        lacking = [name for name in dict.fromkeys(names) if name not in joined]
        spectra.notes += _unmatched(lacking, list(dict.fromkeys(unscanned)))
    if passed:
        spectra.notes += (
            f"Passed over, as holding no matching ids: {', '.join(table.name for table, _ in passed)}.",
        )


def _best_key(
    table: LabTable, names: list[str], files: list[str], id_column: str | None
) -> tuple[Any, list[Any]]:
    """The id column: the one named so if it matches, or else the one that matches most scans."""
    labels = list(table.columns)
    if not labels:
        return None, []
    named = id_column if id_column in labels else id_column_among(labels)
    # A column of measurements can match numbered samples by chance, so only the first may hold plain numbers.
    leading = labels[: 2 if UNNAMED.fullmatch(str(labels[0])) or is_counter(table.columns[labels[0]]) else 1]
    others = [
        name
        for name in labels[:8]
        if name in leading or not all(map(is_number, filter(None, as_text(table.columns[name]))))
    ]
    found = {
        name: LabIds(as_text(table.columns[name])).match(names, files)
        for name in dict.fromkeys([named, *others])
        if name is not None
    }
    if named is not None and (any(found[named]) or named == id_column):
        return named, found[named]
    if named is not None and all(map(is_number, names)):
        return named, found[named]
    counts = {name: len(set(matches) - {None}) for name, matches in found.items()}
    key, close = (
        max(counts, key=counts.__getitem__),
        [name for name in leading if counts[name] > 0.7 * max(counts.values())],
    )
    if key in close and len({tuple(as_text(table.columns[name])) for name in close}) > 1:
        raise ValueError(
            f"In {table.name}, both the row numbers and {close[1]!r} match the spectra's ids. Name the ids "
            "with id_column=, or give the row numbers the header 'id'."
        )
    return key, found[key]


def _join(spectra: Spectra, table: LabTable, key: Any, names: list[str], matches: list[Any]) -> list[str]:
    """Add the table's columns, and return its ids that no scan has."""
    ids = np.array(as_text(table.columns[key]), object)
    rows = np.flatnonzero(ids != "")
    cells = {
        name: [column[row] for row in rows] if isinstance(column, list) else column.iloc[rows]
        for name, column in table.columns.items()
        if name != key and not str(name).startswith("Unnamed: 0")
    }
    columns, notes = typed_columns(cells, ids[rows].tolist(), table.decimal)
    lab = pd.DataFrame(columns, pd.Index(ids[rows]))
    unscanned = lab.index[~lab.index.isin(matches)].unique()
    lab = lab[lab.index.isin(matches)]
    if lab.index.has_duplicates:
        conflicts = lab.groupby(level=0).nunique() > 1
        if conflicts.to_numpy().any():
            raise ValueError(
                f"The ids {format_list(conflicts.index[conflicts.any(axis=1)])} have several rows in "
                f"{table.name} that differ in {format_list(conflicts.columns[conflicts.any()])}. Keep one row "
                "for each sample."
            )
        lab = lab.groupby(level=0).first()
    samples = spectra.samples
    index = pd.Index(
        [match or name for match, name in zip(matches, names, strict=True)], name=samples.index.name
    )
    if list(index) != names:
        samples["scan"] = names
        old, new = next((name, match) for name, match in zip(names, index, strict=True) if name != match)
        notes += (f"Scans took their lab ids, as {old!r} became {new!r}; their own names are in 'scan'.",)
    renamed = [
        own if match is None else match for own, match in zip(as_text(samples.index), matches, strict=True)
    ]
    added, samples = lab.reindex(matches).reset_index(drop=True), samples.reset_index(drop=True)
    for name in added.columns.intersection(samples.columns):
        both = added[name].notna() & samples[name].notna()
        if as_text(added[name][both]) == as_text(samples[name][both]):
            added[name] = added[name].where(added[name].notna(), samples.pop(name))
        else:
            samples = samples.rename(columns={name: f"{name}_scans"})
            notes += (
                warn(
                    f"{name!r} differs between the spectra and {table.name}: the former is now "
                    f"'{name}_scans'."
                ),
            )
    spectra.samples = pd.concat([added, samples], axis=1).set_axis(pd.Index(renamed, name=index.name))
    spectra.notes += notes
    return list(unscanned)


def _unmatched(lacking: list[str], unscanned: list[str]) -> tuple[str, ...]:
    def loosely(name: str) -> str:
        return re.sub(r"[\W_]|(?<!\d)0+", "", name.casefold())

    theirs = {loosely(name): name for name in unscanned}
    close = [f"{name!r} and {theirs[loosely(name)]!r}" for name in lacking if loosely(name) in theirs]
    hint = f" If these are the same, spell them alike: {format_list(close, quote=False)}." if close else ""
    notes = [
        f"No lab row for {format_count(len(lacking), 'scan')}: {format_list(lacking, 20)}.{hint}"
    ] * bool(lacking)
    notes += [f"No scan for {format_count(len(unscanned), 'lab id')}: {format_list(unscanned, 20)}."] * bool(
        unscanned
    )
    return tuple(map(warn, notes))
