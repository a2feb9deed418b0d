"""A file so large that the middles of its lines stay on disk reads as a small one does."""

import csv
import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.outline import read_outline

BANDS = np.arange(400, 1400)
N_ROWS = 130


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    values = rng.uniform(0.1, 0.2, (N_ROWS, 1)) + BANDS / 5000 + rng.normal(0, 1e-5, (N_ROWS, len(BANDS)))
    ids = pd.Index([f"Å{row}" for row in range(N_ROWS)], name="id")
    return pd.DataFrame(values, ids, BANDS)


def read(tmp_path, content, name="large.csv"):
    (tmp_path / name).write_bytes(content)
    return sp.read(tmp_path / name, quantity="reflectance")


def with_cell(table, line, position, cell):
    lines = [text.split(",") for text in table.to_csv().splitlines()]
    lines[line - 1][position : position + 1] = cell
    return "\n".join(map(",".join, lines)).encode()


SAVED = {
    "comma": lambda table: table.to_csv().encode(),
    "semicolons and decimal commas": lambda table: table.to_csv(sep=";", decimal=",").encode(),
    "quoted decimal commas": lambda table: table.to_csv(decimal=",").encode(),
    "all quoted": lambda table: table.to_csv(quoting=csv.QUOTE_ALL).encode(),
    "R's row names": lambda table: table.to_csv(index_label=False, quoting=csv.QUOTE_NONNUMERIC).encode(),
    "tabs": lambda table: table.to_csv(sep="\t").encode(),
    "spaces": lambda table: table.to_csv(sep=" ").encode(),
    "padded cells": lambda table: table.to_csv().replace(",", " , ").encode(),
    "Excel's CSV": lambda table: table.to_csv(lineterminator="\r\n").encode("utf-8-sig"),
    "Western Windows": lambda table: table.to_csv().encode("cp1252"),
    "Unicode text": lambda table: table.to_csv(sep="\t").encode("utf-16"),
    "returns alone": lambda table: table.to_csv(lineterminator="\r").encode(),
    "the elision's own mark": lambda table: ("Soils\x1a\n" + table.to_csv()).encode(),
    "trailing delimiters": lambda table: table.to_csv(lineterminator=",,\n").encode(),
    "long blank lines": lambda table: table.to_csv(lineterminator="\n" + "," * len(BANDS) + "\n").encode(),
    "pasted together": lambda table: (table[:50].to_csv() + table[50:].to_csv()).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_digit_and_id_is_read(table, tmp_path, form):
    found = read(tmp_path, SAVED[form](table))
    np.testing.assert_array_equal(found.values, table)
    assert list(found.samples.index) == list(table.index)


def test_the_middles_of_these_tables_do_stay_on_disk(table, tmp_path):
    table.to_csv(tmp_path / "t.csv")
    assert len(read_outline(tmp_path / "t.csv").middles) == N_ROWS + 1


def test_gzip(table, tmp_path):
    found = read(tmp_path, gzip.compress(table.to_csv().encode(), 1), "large.csv.gz")
    np.testing.assert_array_equal(found.values, table)


def test_every_cell_is_where_the_csv_module_finds_it(table, tmp_path):
    remarks = ['wet, "very"', '5" core', "Größe", "1,2," * 600, ""] * (N_ROWS // 5)
    mixed = table.assign(last=remarks)
    mixed.insert(0, "first", remarks[::-1])
    mixed.insert(40, "inner", remarks[1:] + remarks[:1])
    mixed.to_csv(tmp_path / "t.csv")
    with open(tmp_path / "t.csv", newline="", encoding="utf-8") as stream:
        expected = list(csv.reader(stream))
    grid = Grid.from_file(tmp_path / "t.csv", None)
    for position in [0, 1, 1003, 1002, *range(2, 60), *range(1001, 900, -1), 500]:
        assert grid.column(range(N_ROWS + 1), position) == [row[position] for row in expected]
    assert [grid.row(row) for row in range(N_ROWS + 1)] == expected


def test_a_remark_may_span_lines(table, tmp_path):
    remarks = pd.DataFrame({"remark": "wet,\nstony"}, table.index)
    found = read(tmp_path, pd.concat([remarks, table], axis=1).to_csv().encode())
    np.testing.assert_array_equal(found.values, table)


def test_blanks_and_words_for_them_are_missing(table, tmp_path):
    holed = table.copy()
    holed.iloc[::3, [0, 500, 501, -1]] = np.nan
    for word in ("", "NA"):
        np.testing.assert_array_equal(read(tmp_path, holed.to_csv(na_rep=word).encode()).values, holed)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (["oops"], "line 100 .*'oops' under '899'"),
        (["0.2x"], "line 100 .*'0.2x' under '899'"),
        ([], "line 100 has 1000 cells, where 1001"),
        (["0", "2"], "line 100 has 1002 cells, where 1001"),
    ],
)
def test_a_fault_in_the_middle_of_a_line_is_named(table, tmp_path, cell, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, with_cell(table, 100, 500, cell))


def test_the_text_is_never_held_whole(table, tmp_path):
    table.to_csv(tmp_path / "t.csv")
    Grid.from_file(tmp_path / "t.csv", None)
    tracemalloc.start()
    grid = Grid.from_file(tmp_path / "t.csv", None)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held / len(grid.lines) < len(grid.lines[1]) / 4
