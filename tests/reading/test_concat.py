"""Sets are joined on what they share, and different soils stay different."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp


def line(bands, ids=("A",), lab=None, **options):
    """Spectra that are straight lines, which interpolate exactly."""
    bands = np.array(bands, float)
    values = 0.1 + bands / 10_000 + 0.01 * np.arange(len(ids))[:, None]
    return sp.Spectra(values, bands, samples=pd.DataFrame(lab, index=list(ids)), **options)


BANDS = range(400, 500, 10)


def test_a_split_set_comes_back_the_same():
    soils = sp.example()
    both = sp.concat([soils[:60], soils[60:]])
    pd.testing.assert_frame_equal(both.to_frame(), soils.to_frame())


def test_the_coarsest_grid_over_the_shared_range_is_taken():
    both = sp.concat([line(range(400, 901, 2)), line(range(505, 1200, 10), "B")])
    assert both.bands.tolist() == list(range(505, 900, 10))
    np.testing.assert_allclose(both.values[0], 0.1 + both.bands / 10_000)
    assert "Cut from set 2, as not in every set: 905–1195 nm" in repr(both)
    assert "set 1 were interpolated" in repr(both)


@pytest.mark.parametrize("gap", [(600, 700), (602, 604)])
def test_a_gap_in_any_set_is_kept(gap):
    gapped = sp.transforms.DropBands([gap]).fit_transform(line(range(400, 901)))
    both = sp.concat([gapped, line(range(400, 901, 10), "B")])
    assert len(both.runs) == 2
    assert not ((both.bands >= gap[0]) & (both.bands <= gap[1])).any()


def test_a_missing_value_does_not_spread():
    fine = line(range(400, 901, 2))
    fine.values[0, fine.bands == 506] = np.nan
    assert np.isnan(sp.concat([fine, line(range(405, 900, 10), "B")]).values).sum() == 1


def test_quantity_and_axis_unit_are_converted():
    first = line(range(1000, 2001, 10))
    other = sp.Spectra(-np.log10(first.values), 1e7 / first.bands, unit="cm-1", quantity="absorbance")
    np.testing.assert_allclose(sp.concat([first, other]).values[1], first.values[0])


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (line(BANDS, quantity="counts"), "counts in set 2"),
        (line(BANDS, quantity="transmittance"), "transmittance in set 2"),
        (line(range(600, 700, 10)), "share no range.*600–690 nm in set 2"),
        (sp.Spectra(np.full(10, 30.0), BANDS), "differ in scale"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(other, message):
    with pytest.raises(ValueError, match=message):
        sp.concat([line(BANDS), other])


@pytest.mark.parametrize("sets", [[], line(BANDS), 3, ["scans.csv"]])
def test_anything_but_a_list_of_sets_is_refused(sets):
    with pytest.raises(ValueError, match="concat"):
        sp.concat(sets)


def test_one_soil_in_two_sets_has_the_lab_values_of_both():
    first = line(BANDS, "AB", {"som": [1.5, 2.5], "file": ["a", "b"]})
    both = sp.concat([first, line(BANDS, "BC", {"ph": [6.5, 7.0], "file": ["c", "d"]})])
    assert both.samples.index.tolist() == ["A", "B", "B", "C"]
    assert both.samples.loc["B", ["som", "ph"]].to_numpy().tolist() == [[2.5, 6.5], [2.5, 6.5]]
    assert first.samples.columns.tolist() == ["som", "file"]


@pytest.mark.parametrize("lab", [{"som": [1.5, 9.0]}, {"som": [1.5, np.nan], "som_below": [np.nan, 0.3]}])
def test_conflicting_values_make_two_soils(lab):
    with pytest.warns(sp.SpectraWarning, match="'B'.*different 'som'"):
        both = sp.concat({"old": line(BANDS, "AB", {"som": [1.5, 2.5]}), "new": line(BANDS, "AB", lab)})
    assert both.samples.index.tolist() == ["A", "B (old)", "A", "B (new)"]


def test_where_most_ids_conflict_none_is_trusted():
    with pytest.warns(sp.SpectraWarning):
        both = sp.concat([line(BANDS, "ABC", {"som": [1, 2, 3]}), line(BANDS, "ABC", {"som": [2, 3, None]})])
    assert both.samples.index.is_unique


@pytest.mark.parametrize("ids", [[0, 1, 2], ["1", "2", "3"], [7, 40, 93]])
def test_row_numbers_never_make_replicates(ids):
    both = sp.concat([line(BANDS, ids), line(BANDS, ids)])
    assert both.samples.index.is_unique
    assert "row numbers" in repr(both)


@pytest.mark.parametrize("factor", [10, 100, 0.01])
def test_a_lab_column_in_two_units_is_refused(factor):
    soils = sp.example()
    other = soils[60:]
    other.samples = other.samples.assign(som=other.samples["som"] * factor)
    with pytest.raises(ValueError, match=r"'som'.*set 1.*set 2.*unit"):
        sp.concat([soils[:60], other])


def test_peat_beside_mineral_soils_is_only_warned_of():
    soils = sp.example()
    peat = soils[60:].replace(values=soils.values[60:] / 4, samples=soils.samples[60:][["som"]] * 10)
    with pytest.warns(sp.SpectraWarning, match="spectra differ too"):
        assert len(sp.concat([soils[:60], peat])) == 125


def test_a_cut_result_never_replaces_the_file_of_a_set(tmp_path):
    line(range(400, 901, 2)).save(tmp_path / "fine.csv")
    both = sp.concat([line(BANDS, "B"), sp.read(tmp_path / "fine.csv")])
    with pytest.raises(ValueError, match="would lose"):
        both.save(tmp_path / "fine.csv")
