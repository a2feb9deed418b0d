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
