"""Inputs that are easy to make in a notebook, and that must never give a wrong result in silence."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, noise, thrice


def plain(spectra):
    return pd.DataFrame(spectra.values, spectra.samples.index, spectra.bands)


def test_an_array_goes_by_position_with_a_shuffled_series(coarse):
    frame = coarse.to_frame().reset_index(drop=True).sample(frac=1, random_state=0)
    values = frame.iloc[:, 3:].to_numpy()
    for model, X in [
        (sp.PLS(5), values),
        (sp.PLS(5), sp.Spectra(values, coarse.bands)),
        (make_pipeline(StandardScaler(), sp.PLS(5)), values),
    ]:
        close(clone(model).fit(X, frame.som).predict(X), clone(model).fit(X, frame.som.to_numpy()).predict(X))
    close(sp.rda(values, frame[["clay"]]).r2, sp.rda(coarse, "clay").r2)
    assert not any(
        set(frame.clay.iloc[a]) & set(frame.clay.iloc[b]) for a, b in sp.folds(values, groups=frame.clay)
    )


def test_a_frame_recalculated_in_pandas_loses_its_label(coarse):
    model, absorbance = sp.PLS(6).fit(coarse, "som"), -np.log10(coarse.to_frame(samples=False))
    close([model.predict(absorbance[row : row + 1])[0] for row in range(20)], model.predict(coarse)[:20])


def test_the_target_is_never_its_own_predictor(coarse):
    lab = coarse.samples
    for y in (lab.som, lab.som[::-1], lab.som.to_numpy(), "som"):
        close(sp.OLS().fit(lab, y).r2_, sp.OLS().fit(lab[["ph", "clay"]], lab.som).r2_)
        assert sp.cross_validate(sp.OLS(), lab, y).metrics["r2"] < 0.5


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


def test_unlabelled_values_of_another_kind_are_refused(coarse):
    narrow = t.Trim(1100, 1800).transform(coarse)
    model = sp.PLS(4).fit(t.Absorbance().transform(narrow), "som")
    close(model.predict(-np.log10(plain(narrow))), model.predict(narrow))
    with pytest.raises(ValueError, match="upside down"):
        model.predict(plain(narrow))
    with pytest.raises(ValueError, match="percent"):
        model.predict(narrow.values * 100)
    few = plain(coarse).iloc[:, [7, 24, 90]]
    with pytest.raises(ValueError, match="fractions"):
        sp.OLS().fit(few, coarse.samples.som).predict(few * 100)
    with pytest.raises(ValueError, match=r"read\('new'\)"):
        model.assess("new")


def test_score_matches_ids_and_leaves_out_missing_values(coarse):
    model, y = sp.PLS(4).fit(coarse, "som"), coarse.samples.som
    close(model.score(coarse, y.where(np.arange(125) > 4)[::-1]), model.score(coarse[5:], y.to_numpy()[5:]))


def test_repeated_ids_keep_their_own_lab_values(coarse):
    scans = thrice(coarse[:4])
    assert sp.Spectra(plain(scans), scans.bands, samples=scans.samples[::-1]).samples.equals(scans.samples)


def test_a_footnoted_number_does_not_make_a_factor(coarse):
    coarse.samples["clay"] = ["31*", *coarse.samples.clay[1:].map("{:.0f}".format)]
    with pytest.raises(ValueError, match=r"'clay'.*sample '1' has '31\*'"):
        sp.rda(coarse, "clay")


def test_spellings_of_one_site(coarse):
    coarse.samples["site"] = ["farm1", *np.resize(["Farm 1", "Farm 2", "Farm 3"], 124)]
    with pytest.warns(sp.SpectraWarning, match="'farm1'"):
        assert len(sp.folds(coarse, groups="site")) == 3
    with pytest.raises(ValueError, match="'Farm 1', 'farm1'"):
        sp.rda(coarse, "site")


def test_the_calibration_samples_are_no_independent_set(coarse):
    model = make_pipeline(t.SNV(), sp.PLS(4)).fit(coarse[:80], "som")
    assert sp.validate(model, coarse[80:], "som").method == "Independent set"
    with pytest.warns(sp.SpectraWarning, match="20 of these samples"):
        assert sp.validate(model, coarse[60:], "som").method == "Not independent"


def test_a_white_panel_among_replicates_is_named(coarse):
    scans = thrice(coarse[:30])
    scans.values[13] = 0.99
    for job in (scans.average_replicates, lambda: sp.calibrate(scans, "som", cv=None).summary()):
        with pytest.warns(sp.SpectraWarning, match="scans of '5' disagree"):
            assert "'5' disagree" in repr(job())


def test_other_files_are_not_overwritten(coarse, tmp_path):
    (tmp_path / "scene.hdr").write_text("ENVI\nfile type = ENVI Standard\n")
    with pytest.raises(ValueError, match="header of an image"):
        coarse.save(tmp_path / "scene.sli")
    with pytest.raises(ValueError, match=r"\.spectra"):
        sp.PLS(2).fit(coarse, "som").save(tmp_path / "lab.xlsx")


def test_scans_with_ids_of_their_own_are_held_out_by_their_sample_column():
    scans = noise(30, 100, replicates=3)
    named = scans.replace(samples=scans.samples.reset_index(names="sample").rename(index="scan {}".format))
    found = sp.cross_validate(sp.PLS(10), named, "y")
    assert found.metrics["r2"] < 0 and "share 'sample'" in repr(found)


def test_a_predictor_that_equals_the_row_numbers_stays():
    X = pd.DataFrame({"t": np.arange(40), "a": np.random.default_rng(0).normal(size=40)})
    assert sp.cross_validate(sp.PLS(), X, 2 * X.t.to_numpy() + X.a.to_numpy(), cv=3).metrics["r2"] > 0.99


def test_classes_are_no_sample_ids(coarse):
    samples = pd.DataFrame({"soil": np.resize(["clay", "loam"], 125), "som": coarse.samples.som.to_numpy()})
    assert sp.PLS(3).fit(sp.Spectra(coarse.values, coarse.bands, samples=samples), "som").n_samples_ == 125


def test_other_lab_columns_beside_a_sensors_bands_do_not_predict():
    frame = noise(60, 10).to_frame().assign(oc=lambda frame: frame.y / 1.724)
    frame.attrs = {}
    assert sp.cross_validate(sp.PLS(), frame, "y").metrics["r2"] < 0.1


def test_an_array_beside_tables_in_two_orders_is_refused(r):
    with pytest.raises(ValueError, match="different orders"):
        sp.rda(r["Y"].to_numpy(), r["x"][["a"]], condition=r["x"][["b"]].sort_values("b"))


def test_series_targets_find_their_rows(coarse):
    y, expected = coarse.samples.som, cross_val_predict(sp.PLS(4), coarse, coarse.samples.som)
    close(cross_val_predict(sp.PLS(4), coarse, y.reset_index(drop=True)), expected)
    close(
        sp.cross_validate(sp.PLS(4), plain(coarse).reset_index(), y.sort_values(), cv=KFold()).predictions,
        expected,
    )
    with pytest.raises(ValueError, match="do not match"):
        sp.PLS(4).fit(coarse, y.set_axis([*range(1, 125), 999])[::-1])


def test_a_calibration_does_not_flag_its_own_noisy_samples():
    spectra = noise(40, 100)
    assert sp.calibrate(spectra, "y", cv=None).assess(spectra)["flagged"].mean() <= 0.05
