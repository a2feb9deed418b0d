"""Damage is refused or named."""

import pytest

import spectra as sp
from tests.formats.table_helpers import in_columns, in_rows


@pytest.mark.parametrize("form", ["{:g}", "X{:g}"])
@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_exports_on_two_grids_pasted_together_are_refused(dozen, tmp_path, layout, form):
    exports = []
    for part in (dozen, dozen.replace(bands=dozen.bands + 2)):
        table = in_rows(part, form.format)
        exports.append((table if layout == "rows" else table.T).to_csv())
    (tmp_path / "t.csv").write_text("".join(exports), encoding="utf-8")
    with pytest.raises(sp.ReadError, match=r"line \d+"):
        sp.read(tmp_path / "t.csv")


def test_a_damaged_first_band_header_is_named(dozen, tmp_path):
    in_rows(dozen).rename(columns={f"{dozen.bands[0]:g}": "4o0"}).to_csv(tmp_path / "t.csv")
    with pytest.warns(sp.SpectraWarning, match="'4o0'"):
        sp.read(tmp_path / "t.csv")


def test_a_damaged_first_band_of_columns_is_named(dozen, tmp_path):
    in_columns(dozen).rename(index={dozen.bands[0]: "4o0"}).to_csv(tmp_path / "t.csv")
    with pytest.raises(sp.ReadError, match="'4o0'"):
        sp.read(tmp_path / "t.csv")


def export(spectrum, n_bands=None):
    lines = [
        f"{band:g} {value:.5f}\n" for band, value in zip(spectrum.bands, spectrum.values[0], strict=True)
    ]
    return "".join(lines[:n_bands])


@pytest.mark.parametrize("count", ["{}", "Number of X Values: {}"])
def test_fewer_bands_than_announced_are_named(dozen, tmp_path, count):
    (tmp_path / "t.txt").write_text(count.format(len(dozen.bands)) + "\n" + export(dozen, 50))
    with pytest.warns(sp.SpectraWarning, match="cut short"):
        sp.read(tmp_path / "t.txt")


def test_a_file_a_little_shorter_than_its_neighbours_is_named(soils, tmp_path):
    for name, n_bands in {"a": None, "b": None, "c": -5}.items():
        (tmp_path / f"{name}.txt").write_text(export(soils, n_bands))
    with pytest.warns(sp.SpectraWarning, match=r"c\.txt.* cut short"):
        sp.read(tmp_path)


def test_a_file_that_is_half_zeros_is_named(dozen, tmp_path):
    (tmp_path / "a.txt").write_text(export(dozen))
    dozen.values[:, len(dozen.bands) // 2 :] = 0
    (tmp_path / "b.txt").write_text(export(dozen))
    with pytest.warns(sp.SpectraWarning, match=r"zeros.*b\.txt"):
        sp.read(tmp_path)
