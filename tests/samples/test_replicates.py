import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t
from spectra.samples.grouping import find_grouping
from spectra.samples.training_rows import training_rows
from tests.helpers import close, noise, thrice


def test_replicates_show_in_an_id_column_or_in_the_targets_index():
    scans = noise(30, 100, replicates=3)
    expected, frame = (
        sp.cross_validate(sp.PLS(10), scans, "y").metrics,
        scans.to_frame().reset_index(names="id"),
    )
    close(sp.cross_validate(sp.PLS(10), frame, "y").metrics, expected)
    close(sp.cross_validate(sp.PLS(10), scans.values, scans.samples.y).metrics, expected)
    assert sp.compare_transforms(frame, "y", permutations=0).n_samples == 30
    assert sp.calibrate(frame, frame.y, cv=2).validation_.metrics["n"] == 30
    assert sp.rda(frame, frame[["y"]]).df_residual == 28


def test_scans_with_ids_of_their_own_are_held_out_by_their_sample_column():
    scans = noise(30, 100, replicates=3)
    named = scans.replace(samples=scans.samples.reset_index(names="sample").rename(index="scan {}".format))
    found = sp.cross_validate(sp.PLS(10), named, "y")
    assert found.metrics["r2"] < 0
    assert "share 'sample'" in repr(found)


def test_classes_are_no_sample_ids(coarse):
    samples = pd.DataFrame({"soil": np.resize(["clay", "loam"], 125), "som": coarse.samples.som.to_numpy()})
    assert sp.PLS(3).fit(sp.Spectra(coarse.values, coarse.bands, samples=samples), "som").n_samples_ == 125


def test_a_grey_panel_among_replicates_is_named(coarse):
    scans = thrice(coarse[:30])
    scans.values[13] = 0.8
    for job in (scans.average_replicates, lambda: sp.calibrate(scans, "som", cv=None).summary()):
        with pytest.warns(sp.SpectraWarning, match="scans of '5' disagree"):
            assert "'5' disagree" in repr(job())


def rescanned(spectra, times=3, *, column=None):
    """Each soil repacked and scanned again, in rows with ids of their own and in shuffled order."""
    rng = np.random.default_rng(0)
    soil = rng.permutation(np.repeat(range(len(spectra)), times))
    values = spectra.values[soil] * rng.normal(1, 0.02, (len(soil), 1)) + rng.normal(
        0, 5e-5, (len(soil), len(spectra.bands))
    )
    samples = spectra.samples.iloc[soil].set_axis([f"scan {row}" for row in range(len(soil))])
    if column:
        samples[column] = [f"soil {number}" for number in soil]
    return spectra.replace(values=values, samples=samples), soil


def with_a_blank(scans):
    scans.samples.loc["scan 4", "sample"] = None
    return scans


def same_partition(codes, expected):
    return np.array_equal(pd.factorize(codes)[0], pd.factorize(expected)[0])


@pytest.mark.parametrize("column", ["sample", "code", None])
@pytest.mark.parametrize("times", [2, 3, 5])
def test_scans_are_found_whatever_their_column_is_called(coarse, column, times):
    # Two neighbouring soils of the example agree in every lab value, and no search could part them.
    scans, soil = rescanned(coarse[~coarse.samples.duplicated()], times, column=column)
    assert same_partition(training_rows(scans, "som").sample_codes, soil)
    assert same_partition(find_grouping(scans).sample_codes, soil)


def test_a_blank_in_the_column_changes_nothing(coarse):
    scans, soil = rescanned(coarse, column="sample")
    assert same_partition(training_rows(with_a_blank(scans), "som").sample_codes, soil)


def test_bare_arrays_are_searched_too(coarse):
    y = coarse.samples.som + np.random.default_rng(1).normal(0, 0.01, 125)
    scans, soil = rescanned(coarse)
    assert same_partition(training_rows(scans.values, y.to_numpy()[soil]).sample_codes, soil)


def test_without_any_lab_value_tight_clusters_are_samples():
    scans = noise(30, 100, replicates=3)
    assert same_partition(find_grouping(scans.values).sample_codes, scans.samples.index)


def test_a_set_entered_twice_scores_as_if_entered_once(coarse):
    twice = coarse[np.tile(range(125), 2)]
    twice.samples.index = [f"row {row}" for row in range(250)]
    once = sp.cross_validate(sp.PLS(10), coarse, "som").metrics
    close(sp.cross_validate(sp.PLS(10), twice, "som").metrics[["r2", "rmse", "n"]], once[["r2", "rmse", "n"]])


def test_copies_with_different_lab_values_are_two_samples_in_one_fold(coarse):
    coarse.values[1] = coarse.values[0]
    data = training_rows(coarse, "som")
    assert data.n_samples == 125
    assert data.group_ids[0] == data.group_ids[1]


@pytest.mark.parametrize("target", ["som", "ph", "clay"])
@pytest.mark.parametrize("n", [15, 40, 125])
def test_rounded_values_of_different_soils_are_no_replicates(soils, target, n):
    assert training_rows(soils[:n], target).n_samples == n


def test_the_target_in_another_unit_names_no_samples(coarse):
    coarse.samples["per_kg"] = (coarse.samples.som * 10).round().astype(int)
    coarse.samples["carbon"] = coarse.samples.som / 1.724
    assert training_rows(coarse, "som").n_samples == 125


def test_a_split_and_folds_keep_unnamed_scans_together(coarse):
    scans, soil = rescanned(coarse)
    for train, test in [sp.split(scans), *sp.folds(scans, cv=3)]:
        assert not set(soil[train]) & set(soil[test])


def test_statistical_tests_count_a_sample_once(coarse):
    scans, soil = rescanned(coarse[:60], column="code")
    assert sp.rda(scans, ["som", "ph"]).df_residual == 57
    assert sp.rda(scans, np.random.default_rng(0).normal(size=60)[soil]).df_residual == 58
    close(
        sp.varpart(scans, {"a": "som", "b": "ph"}).models.loc["a + b", "adj_r2"],
        sp.rda(scans, ["som", "ph"]).adj_r2,
    )
    assert sp.OLS().fit(t.Trim(500, 560).transform(scans), "som").df_residual_ == 55


def test_a_factor_alone_makes_no_replicates(coarse):
    site = np.arange(125) // 5
    coarse.values += 0.05 * np.sin(np.outer(site + 1, coarse.bands) / 300)
    coarse.samples["site"] = site.astype(str)
    assert sp.rda(coarse, "site").df_residual == 100


@pytest.mark.parametrize("change", ["as it is", "renamed", "removed", "one blank"])
def test_the_public_set_with_replicates(shared, change):
    scans = sp.read(shared / "soils/yamsys_mir.csv.gz")
    soil = scans.samples["sample"].to_numpy().copy()
    scans.samples = {
        "as it is": scans.samples,
        "renamed": scans.samples.rename(columns={"sample": "code"}),
        "removed": scans.samples.drop(columns="sample"),
        "one blank": scans.samples.assign(sample=np.where(np.arange(len(soil)) == 7, None, soil)),
    }[change]
    calibration, validation = sp.split(scans)
    assert same_partition(training_rows(scans, "tc").sample_codes, soil)
    assert not set(soil[calibration]) & set(soil[validation])
    assert sp.rda(scans, "tc").df_residual == 92


def uniform_profiles():
    """Layers are alike, and neighbours in a profile often share a rounded pH. The last is scanned again."""
    rng = np.random.default_rng(0)
    profile = np.arange(240) // 6
    slopes = rng.normal(size=(40, 60))[profile] + rng.normal(0, 0.3, (240, 60))
    ph = (rng.uniform(4, 8, 40)[profile] + rng.normal(0, 0.3, 240)).round(1)
    samples = pd.DataFrame({"ph": ph, "lat": rng.uniform(40, 50, 40)[profile]}).rename(index="L{}".format)
    soils = sp.Spectra(0.5 + slopes.cumsum(axis=1) / 200, np.arange(400, 1000, 10), samples=samples)
    again = soils[-1:].replace(values=soils.values[-1:] + 1e-6, samples=samples[-1:].set_axis(["again"]))
    return soils.replace(
        values=np.vstack([soils.values, again.values]), samples=pd.concat([samples, again.samples])
    )


def test_coordinates_make_no_replicates_of_layers_and_the_note_names_the_rows():
    data = training_rows(uniform_profiles(), "ph")
    assert data.n_samples == 240
    assert data.notes()[0].endswith("one sample: 'L239', 'again'.")


@pytest.mark.parametrize(("third_layer", "n_samples"), [(0.03, 101), (1, 100)])
def test_a_near_copy_counts_only_if_no_layer_of_another_value_is_nearly_as_near(third_layer, n_samples):
    rng = np.random.default_rng(0)
    slopes = rng.normal(size=(101, 60))
    slopes[1] = slopes[0] + rng.normal(0, 0.02, 60)
    slopes[50] = slopes[0] + rng.normal(0, third_layer, 60)
    assert training_rows(slopes.cumsum(axis=1), np.arange(101.0).clip(min=1)).n_samples == n_samples


def test_without_a_target_layers_that_share_coordinates_stay_together_as_samples_of_their_own():
    grouping = find_grouping(uniform_profiles()[:240])
    assert same_partition(grouping.sample_codes, np.arange(240))
    assert same_partition(grouping.group_ids, np.arange(240) // 6)
