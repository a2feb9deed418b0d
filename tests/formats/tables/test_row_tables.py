"""Tables with a row for each spectrum."""

import pandas as pd
import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same, in_rows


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
def test_band_headers_among_lab_headers(dozen, tmp_path, form):
    lab = ["clay_2015", "oc_usda.c729_w.pct", "X", "Y", "P2O5", "depth_20", "2019"]
    frame = in_rows(dozen, form.format)
    for at, name in enumerate(lab):
        frame.insert(frame.shape[1] * (at % 2), f"{name} ", 1.5)
    frame.to_csv(tmp_path / "soils.csv")
    found = sp.read(tmp_path / "soils.csv")
    assert_same(found, dozen)
    assert set(lab) <= set(found.samples)


def test_rows_of_means_are_no_soils(dozen, tmp_path):
    frame = in_rows(dozen)
    pd.concat([frame, frame.agg(["mean", "std"]).set_axis(["Mean", "SD"])]).to_csv(tmp_path / "t.csv")
    with pytest.warns(sp.SpectraWarning, match="'Mean', 'SD'"):
        assert_same(sp.read(tmp_path / "t.csv"), dozen)


def test_ids_and_levels_stay_text(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,shrub,500,600\n007,None,.1,.2\n7,NA,.1,.3\n1E5,Few,.2,.3\n")
    assert sp.read(path).samples["shrub"].to_dict() == {"007": "None", "7": "NA", "1E5": "Few"}


def test_rows_of_a_dark_and_a_white_reference_are_no_samples_but_a_soil_so_named_is(coarse, tmp_path):
    table = pd.DataFrame(coarse.values[:4], ["A1", "Dark", "A3", "A4"], coarse.bands)
    table.loc["White reference"] = 0.99
    table.loc["Dark current"] = 0.001
    table.assign(som=[2, 3, 4, 5, None, None]).rename_axis("id").to_csv(tmp_path / "scans.csv")
    with pytest.warns(sp.SpectraWarning, match="darks or references: 'White reference'.*'Dark current'"):
        found = sp.read(tmp_path / "scans.csv")
    assert found.samples["som"].to_dict() == {"A1": 2, "Dark": 3, "A3": 4, "A4": 5}
