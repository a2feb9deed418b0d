"""A table as people save it gives what the clean one does."""

import gzip

import numpy as np
import pandas as pd
import pytest
import xlwt

import spectra as sp
from tests.helpers import close


@pytest.fixture
def want(coarse):
    some = coarse[:12]
    return some.replace(samples=some.samples.set_axis(pd.Index([f"Å{n}" for n in range(12)], name="id")))


def wide(spectra, label="{:g}".format):
    return pd.concat(
        [spectra.samples, pd.DataFrame(spectra.values, spectra.samples.index, map(label, spectra.bands))],
        axis=1,
    )


def tall(spectra):
    return pd.DataFrame(spectra.values.T, pd.Index(spectra.bands, name="Wavelength"), spectra.samples.index)


def same(found, want, *, lab=True):
    close(found, want)
    close(found.bands, want.bands)
    assert (found.unit, found.quantity, list(found.samples.index)) == (
        want.unit,
        want.quantity,
        list(want.samples.index),
    )
    if lab:
        close(found.samples[["som", "ph", "clay"]], want.samples)


SAVED = {
    "comma": lambda f: f.to_csv().encode(),
    "semicolons and decimal commas": lambda f: f.to_csv(sep=";", decimal=",").encode(),
    "quoted decimal commas": lambda f: f.to_csv(decimal=",").encode(),
    "tabs": lambda f: f.to_csv(sep="\t").encode(),
    "spaces": lambda f: f.to_csv(sep=" ").replace(" ", "   ").encode(),
    "Excel's CSV": lambda f: f.to_csv(lineterminator="\r\n").encode("utf-8-sig"),
    "Unicode text": lambda f: f.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "sep line": lambda f: ("sep=;\n" + f.to_csv(sep=";")).encode(),
    "title": lambda f: ("Soils of 2019, dried at 40 C\n\n" + f.to_csv()).encode(),
    "empty rows and columns": lambda f: "".join(
        f",{line},,\n,,\n" for line in f.to_csv().splitlines()
    ).encode(),
    "R's row names": lambda f: f.to_csv(index_label=False, quoting=2).encode(),
    "pandas' counter": lambda f: f.reset_index().to_csv().encode(),
    "reversed": lambda f: f.iloc[:, ::-1].to_csv().encode(),
    "shuffled": lambda f: f.sample(frac=1, axis=1, random_state=0).to_csv().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_ways_of_saving(want, tmp_path, form):
    (path := tmp_path / "soils.csv").write_bytes(SAVED[form](wide(want)))
    same(sp.read(path), want)


def test_gzip_and_a_stated_encoding(want, tmp_path):
    (path := tmp_path / "soils.csv.gz").write_bytes(gzip.compress(wide(want).to_csv().encode("cp1252")))
    same(sp.read(path, encoding="cp1252"), want)


@pytest.mark.parametrize(
    "form",
    [
        "{:g}",
        "{:.1f}",
        "{:g},0",
        "{:,.0f}",
        "{:,.1f}",
        "X{:g}",
        "nm{:g}",
        "{:g}nm",
        "wl_{:g}",
        "spc.{:g}",
        "scan_visnir.{:g}_ref",
    ],
)
def test_band_headers_among_lab_headers(want, tmp_path, form):
    lab = ["clay_2015", "oc_usda.c729_w.pct", "X", "Y", "P2O5", "depth_20", "2019"]
    frame = wide(want, form.format)
    for at, name in enumerate(lab):
        frame.insert(frame.shape[1] * (at % 2), f"{name} ", 1.5)
    frame.to_csv(tmp_path / "soils.csv")
    same(found := sp.read(tmp_path / "soils.csv"), want)
    assert set(lab) <= set(found.samples)


@pytest.mark.parametrize(("form", "quantity"), [("m{:.1f}", None), ("scan_mir.{:g}_abs", "absorbance")])
def test_mid_infrared_headers(form, quantity):
    found = sp.read(
        pd.DataFrame(np.ones((2, 35)), columns=[form.format(band) for band in range(4000, 599, -100)])
    )
    assert (found.unit, found.bands[0], found.quantity) == ("cm-1", 600, quantity or "unknown")


def test_columns_long_form_and_micrometres(want, tmp_path):
    long = tall(want).melt(ignore_index=False, value_name="reflectance").reset_index()
    tables = [tall(want).to_csv(), tall(want)[::-1].to_csv(sep=";", decimal=","), long.to_csv(index=False)]
    tables.append(tall(want).reset_index().iloc[:, [*range(1, 13), 0]].to_csv(index=False))
    for text in [*tables, wide(want, lambda band: band / 1000).to_csv()]:
        (tmp_path / "soils.txt").write_text(text, encoding="utf-8")
        same(sp.read(tmp_path / "soils.txt"), want, lab=False)
    for frame in (tall(want), long, wide(want), wide(want).reset_index()):
        same(sp.read(frame), want, lab=False)


def test_workbooks_with_lab_values_on_another_sheet(want, tmp_path):
    sheets = {"lab": want.samples[::-1].reset_index(), "scans": want.to_frame(samples=False).reset_index()}
    old = xlwt.Workbook()
    with pd.ExcelWriter(tmp_path / "soils.xlsx") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
            sheet = old.add_sheet(name)
            for (row, column), cell in np.ndenumerate(np.vstack([frame.columns, frame])):
                sheet.write(row, column, cell)
    old.save(tmp_path / "soils.xls")
    for name in ("soils.xlsx", "soils.xls"):
        same(sp.read(tmp_path / name), want)


@pytest.mark.parametrize(
    ("factor", "word"), [(1, "Quantity: reflectance"), (100, "percent"), (10_000, "× 10,000")]
)
def test_the_scale_comes_from_the_bulk_and_the_display_says_so(want, factor, word):
    want.values[0, want.bands == 1860] = 72
    same(found := sp.read(wide(want.replace(values=want.values * factor))), want)
    assert word in repr(found)


def test_absorbance_is_told_by_its_shape_and_weak_evidence_gives_unknown(want):
    assert sp.read(wide(sp.transforms.Absorbance().transform(want))).quantity == "absorbance"
    unknown = sp.read(wide(sp.transforms.Trim(1000, 1300).transform(want)))
    assert unknown.quantity == "unknown"
    with pytest.raises(ValueError, match="quantity="):
        sp.transforms.Absorbance().transform(unknown)
    assert sp.read(wide(want), quantity="transmittance").quantity == "transmittance"


def test_ids_and_levels_stay_text(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,shrub,500,600\n007,None,.1,.2\n7,NA,.1,.3\n1E5,Few,.2,.3\n")
    assert sp.read(path).samples["shrub"].to_dict() == {"007": "None", "7": "NA", "1E5": "Few"}


@pytest.mark.parametrize("cell", ["<0.1", "n.d.", "-9999"])
def test_lab_cells_that_are_no_measurements_are_named(want, tmp_path, cell):
    frame = wide(want).astype({"som": object})
    frame.loc["Å3", "som"] = cell
    frame.to_csv(tmp_path / "t.csv")
    with pytest.warns(sp.SpectraWarning, match="Å3") as caught:
        found = sp.read(tmp_path / "t.csv")
    assert cell in str(caught[0].message) and found.samples.som.isna().tolist() == [n == 3 for n in range(12)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,a,b\nx,.1,.2\ny,.2,.3\n", "no wavelengths.*bands="),
        ("id,500,600\nx,.1,oops\ny,.2,.3\n", "line 2.*'oops'.*'600'"),
        ("id,500,600,700\nx,.1,.2,.3\ny,.2,.3\n", "line 3.*cut short"),
        ("id,2800,2900,3000\nx,.1,.2,.3\n", "nm or in cm-1"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, text, cause):
    (path := tmp_path / "bad.csv").write_text(text)
    with pytest.raises(sp.ReadError, match=rf"bad\.csv.*{cause}"):
        sp.read(path)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.xlsx", "out.sli"])
def test_what_is_written_reads_back(want, tmp_path, name):
    ids = ["=1+1", "007", "a,b", 'q"{', "Å", "-1", "@x", "'=2", "7", "7", "1E5", "None"]
    spectra = sp.Spectra(
        want.values * 9, want.bands, unit="cm-1", quantity="kubelka_munk", samples=pd.DataFrame(index=ids)
    )
    spectra.save(tmp_path / name)
    same(sp.read(tmp_path / name), spectra, lab=False)


def test_a_formula_stays_text(tmp_path):
    import openpyxl

    table = pd.DataFrame({"=A1": [-1.5]}, ["=1+1"])
    for name in ("t.xlsx", "t.csv"):
        sp.write_table(table, tmp_path / name)
    assert [
        cell.data_type for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active for cell in row
    ] == list("sssn")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == ["id,'=A1", "'=1+1,-1.5"]


def test_rows_of_means_are_no_soils(want, tmp_path):
    frame = wide(want)
    pd.concat([frame, frame.agg(["mean", "std"]).set_axis(["Mean", "SD"])]).to_csv(tmp_path / "t.csv")
    with pytest.warns(sp.SpectraWarning, match="'Mean', 'SD'"):
        same(sp.read(tmp_path / "t.csv"), want)


def test_a_row_of_units_under_the_ids(want, tmp_path):
    header, rest = (tall(want) * 100).to_csv().split("\n", 1)
    (tmp_path / "t.csv").write_text(f"{header}\nnm{',%' * 12}\n{rest}", encoding="utf-8")
    same(sp.read(tmp_path / "t.csv"), want, lab=False)


def test_merged_cells_and_a_header_of_two_rows(want, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [["Sample", "Site", "Chemistry"], [None, None, "som", "ph", "clay"]]:
        book.active.append(row)
    for number, (name, *values) in enumerate(want.samples.itertuples()):
        book.active.append([name, {0: "North", 6: "South"}.get(number), *values])
    for cells in ("A1:A2", "B1:B2", "C1:E1", "B3:B8", "B9:B14"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "lab.xlsx")
    same(found := sp.read(want.to_frame(samples=False), lab=tmp_path / "lab.xlsx"), want)
    assert found.samples["Site"].tolist() == ["North"] * 6 + ["South"] * 6


@pytest.mark.parametrize(("index", "column"), [("core", "sample"), ("id", "id")])
def test_written_ids_are_not_confused_with_other_columns(want, tmp_path, index, column):
    want.replace(samples=want.samples.rename_axis(index).assign(**{column: "x"})).save(tmp_path / "t.csv")
    same(sp.read(tmp_path / "t.csv"), want)


def test_peat_between_2000_and_2500_nm_is_not_mislabelled():
    bands = np.arange(2000, 2500, 2)
    absorbance = 0.4 + (bands - 2000) / 4000 - 0.03 * np.exp(-(((bands - 2205) / 50) ** 2))
    assert sp.read(pd.DataFrame([absorbance], columns=bands)).quantity == "unknown"


@pytest.mark.parametrize(
    "table",
    [
        lambda f: f.to_csv(sep=" ", index_label=False, quoting=2),
        lambda f: f.reset_index().iloc[:, [1, 2, 0, *range(3, 13)]].to_csv(index=False),
        lambda f: f.map(lambda value: f"{100 * value!r}%").to_csv(),
        lambda f: (
            f.T.reset_index().assign(som=2.5).melt(["id", "som"], var_name="variable").to_csv(index=False)
        ),
        lambda f: (
            f.T.rename_axis("plot").reset_index().assign(site="N").melt(["site", "plot"]).to_csv(index=False)
        ),
        lambda f: f.T.rename_axis("core").reset_index().assign(soil="loam").set_index("soil").to_csv(),
    ],
)
def test_rarer_layouts(want, tmp_path, table):
    (tmp_path / "t.txt").write_text(table(tall(want)), encoding="utf-8")
    same(sp.read(tmp_path / "t.txt"), want, lab=False)


def test_ids_that_look_like_bands_and_axes_that_are_uneven(want, tmp_path):
    close(sp.read(pd.DataFrame(want.values[:4].T, want.bands, [401, 402, 403, 404])), want[:4])
    for name in ("wavenumber", ""):
        pd.DataFrame(want.values[:3].T, pd.Index(1e7 / want.bands, name=name), [1.1, 1.2, 1.3]).to_csv(
            tmp_path / "t.csv"
        )
        close(sp.read(tmp_path / "t.csv"), want.values[:3, ::-1])


@pytest.mark.parametrize("bands", [[500], [1900, 1925]])
def test_few_bands_and_a_sample_named_total_read_back(tmp_path, bands):
    spectra = sp.Spectra(
        np.full((4, len(bands)), 0.2), bands, samples=pd.DataFrame(index=["a", "b", "c", "Total"])
    )
    spectra.save(tmp_path / "t.csv")
    same(sp.read(tmp_path / "t.csv"), spectra, lab=False)
