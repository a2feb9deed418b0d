"""Gaps that the spacing does not show survive saving and reading."""

import pandas as pd
import pytest

import spectra as sp
from spectra.transforms import DropBands


@pytest.fixture
def gapped(dozen):
    dropped = [(band, band) for band in dozen.bands[[5, 20]]]
    return DropBands(dropped).fit_transform(dozen)


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.xlsx", "t.parquet", "t.sli"])
@pytest.mark.filterwarnings("ignore:An ENVI library holds no lab")
def test_a_single_dropped_band_stays_a_gap(gapped, tmp_path, name):
    gapped.save(tmp_path / name)
    found = sp.read(tmp_path / name)
    assert len(found.runs) == 3
    assert found.runs == gapped.runs
    assert "spectra_gaps" not in found.samples


def test_a_frame_keeps_them_too(gapped):
    assert sp.read(gapped.to_frame()).runs == gapped.runs


def test_gaps_that_the_spacing_shows_are_not_written(dozen, tmp_path):
    DropBands([tuple(dozen.bands[[20, 40]])]).fit_transform(dozen).save(tmp_path / "t.csv")
    assert "spectra_gaps" not in pd.read_csv(tmp_path / "t.csv")


def test_a_damaged_list_of_gaps_is_refused(gapped, tmp_path):
    gapped.save(tmp_path / "t.csv")
    pd.read_csv(tmp_path / "t.csv").assign(spectra_gaps="many").to_csv(tmp_path / "u.csv", index=False)
    with pytest.raises(ValueError, match="'many' among its gaps"):
        sp.read(tmp_path / "u.csv")
