"""Spectra are found in rows, in columns and in long form."""

import pandas as pd
import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same, in_columns, in_long_form, in_rows
from tests.helpers import close


def test_a_row_of_units_under_the_ids(dozen, tmp_path):
    header, rest = (in_columns(dozen) * 100).to_csv().split("\n", 1)
    (tmp_path / "t.csv").write_text(f"{header}\nnm{',%' * 12}\n{rest}", encoding="utf-8")
    assert_same(sp.read(tmp_path / "t.csv"), dozen, lab=False)


@pytest.mark.parametrize(
    "table",
    [
        lambda table: table.to_csv(sep=" ", index_label=False, quoting=2),
        lambda table: table.reset_index().iloc[:, [1, 2, 0, *range(3, 13)]].to_csv(index=False),
        lambda table: table.map(lambda value: f"{100 * value!r}%").to_csv(),
        lambda table: (
            table.T.reset_index().assign(som=2.5).melt(["id", "som"], var_name="variable").to_csv(index=False)
        ),
        lambda table: (
            table.T.rename_axis("plot")
            .reset_index()
            .assign(site="N")
            .melt(["site", "plot"])
            .to_csv(index=False)
        ),
        lambda table: (
            table.T.rename_axis("core").reset_index().assign(soil="loam").set_index("soil").to_csv()
        ),
    ],
)
def test_rarer_layouts(dozen, tmp_path, table):
    (tmp_path / "t.txt").write_text(table(in_columns(dozen)), encoding="utf-8")
    assert_same(sp.read(tmp_path / "t.txt"), dozen, lab=False)


LAYOUTS = {
    "columns": lambda spectra: in_columns(spectra).to_csv(),
    "descending columns": lambda spectra: in_columns(spectra)[::-1].to_csv(sep=";", decimal=","),
    "axis last": lambda spectra: (
        in_columns(spectra).reset_index().iloc[:, [*range(1, 13), 0]].to_csv(index=False)
    ),
    "long form": lambda spectra: in_long_form(spectra).to_csv(index=False),
    "micrometres": lambda spectra: in_rows(spectra, lambda band: band / 1000).to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_spectra(dozen, tmp_path, layout):
    path = tmp_path / "soils.txt"
    path.write_text(LAYOUTS[layout](dozen), encoding="utf-8")
    assert_same(sp.read(path), dozen, lab=False)


@pytest.mark.parametrize("axis_name", ["wavenumber", ""])
def test_an_uneven_axis_is_found_under_numbered_samples(dozen, tmp_path, axis_name):
    wavenumbers = pd.Index(1e7 / dozen.bands, name=axis_name)
    pd.DataFrame(dozen.values[:3].T, wavenumbers, [1.1, 1.2, 1.3]).to_csv(tmp_path / "t.csv")
    close(sp.read(tmp_path / "t.csv"), dozen.values[:3, ::-1])
