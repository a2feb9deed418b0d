"""However a text table is delimited and encoded, it gives what the clean one does."""

import gzip

import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same, in_rows

SAVED = {
    "comma": lambda table: table.to_csv().encode(),
    "semicolons and decimal commas": lambda table: table.to_csv(sep=";", decimal=",").encode(),
    "quoted decimal commas": lambda table: table.to_csv(decimal=",").encode(),
    "tabs": lambda table: table.to_csv(sep="\t").encode(),
    "spaces": lambda table: table.to_csv(sep=" ").replace(" ", "   ").encode(),
    "Excel's CSV": lambda table: table.to_csv(lineterminator="\r\n").encode("utf-8-sig"),
    "Unicode text": lambda table: table.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "sep line": lambda table: ("sep=;\n" + table.to_csv(sep=";")).encode(),
    "title": lambda table: ("Soils of 2019, dried at 40 C\n\n" + table.to_csv()).encode(),
    "empty rows and columns": lambda table: "".join(
        f",{line},,\n,,\n" for line in table.to_csv().splitlines()
    ).encode(),
    "R's row names": lambda table: table.to_csv(index_label=False, quoting=2).encode(),
    "pandas' counter": lambda table: table.reset_index().to_csv().encode(),
    "reversed": lambda table: table.iloc[:, ::-1].to_csv().encode(),
    "shuffled": lambda table: table.sample(frac=1, axis=1, random_state=0).to_csv().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_ways_of_saving(dozen, tmp_path, form):
    path = tmp_path / "soils.csv"
    path.write_bytes(SAVED[form](in_rows(dozen)))
    assert_same(sp.read(path), dozen)


def test_gzip_and_a_stated_encoding(dozen, tmp_path):
    path = tmp_path / "soils.csv.gz"
    path.write_bytes(gzip.compress(in_rows(dozen).to_csv().encode("cp1252")))
    assert_same(sp.read(path, encoding="cp1252"), dozen)
