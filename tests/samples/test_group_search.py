import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, StratifiedKFold

import spectra as sp
from spectra import transforms as t
from spectra.samples.training_rows import training_rows
from tests.helpers import close, covered, invented_soils, rmse

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


@pytest.fixture
def profiles():
    soils = invented_soils(160, group_size=4, group_effect=0.3)
    soils.samples = soils.samples.rename(columns={"profile": "xyz"}).assign(depth=[10, 30, 60, 90] * 40)
    return soils


def divides(pairs, labels):
    labels = np.asarray(labels)
    return any(set(labels[train]) & set(labels[test]) for train, test in pairs)


def test_the_score_is_that_with_the_column_named(profiles):
    found = sp.cross_validate(sp.GaussianProcess(), profiles, "som", cv=5)
    close(
        found.predictions,
        sp.cross_validate(sp.GaussianProcess(), profiles, "som", cv=5, groups="xyz").predictions,
    )
    assert "40 groups of 'xyz' were each held out together" in repr(found)


def test_the_score_within_known_groups_is_that_without_the_search(profiles):
    found = sp.cross_validate(sp.GaussianProcess(), profiles, "som", cv=5)
    within = sp.cross_validate(sp.GaussianProcess(), profiles, "som", cv=5, groups=False)
    close(found.other_scores.loc["within known 'xyz'"], within.metrics)
    assert within.metrics["rmse"] < 0.7 * found.metrics["rmse"]
    assert within.other_scores is None


def test_scores_and_intervals_of_calibrate_hold_on_new_profiles():
    soils = invented_soils(1200, group_size=4, group_effect=0.3)
    model = sp.calibrate(soils[:240], "som", cv=3)
    new = soils[240:]
    table = model.assess(new)
    assert model.validation_.metrics["rmse"] > 0.75 * rmse(table["prediction"], new.samples.som)
    assert covered(table, new.samples.som).mean() > 0.82
    assert "within known 'profile'" in repr(model.summary())


def test_folds_splits_pls_and_the_study_hold_the_groups_out(profiles):
    assert not divides(
        [*sp.folds(profiles), sp.split(profiles), sp.split(profiles, target="som")], profiles.samples.xyz
    )
    close(sp.PLS().fit(profiles, "som").q2_, sp.PLS().fit(profiles, "som", groups="xyz").q2_)
    found, named = (
        sp.compare_transforms(profiles, "som", permutations=9, groups=groups) for groups in (None, "xyz")
    )
    pd.testing.assert_frame_equal(found.table, named.table)


@pytest.mark.parametrize("n_levels", [2, 5, 12, 30, 60])
def test_random_labels_change_nothing(coarse, n_levels):
    expected = sp.cross_validate(sp.PLS(5), coarse, "som")
    for seed in range(5):
        coarse.samples[f"label {seed}"] = np.random.default_rng(seed).integers(n_levels, size=125).astype(str)
    assert repr(sp.cross_validate(sp.PLS(5), coarse, "som")) == repr(expected)


def test_classes_of_the_target_and_columns_of_mostly_one_value_are_no_groups(profiles):
    lab = profiles.samples
    profiles.samples = pd.DataFrame(
        {
            "som": lab.som,
            "class": pd.qcut(lab.som, 12).astype(str),
            "remark": lab.xyz.where(np.arange(160) < 24, "none"),
        }
    )
    assert not training_rows(profiles, "som").notes()


def test_a_few_large_groups_get_a_score_of_their_own():
    fields = invented_soils(120, group_size=30, group_effect=0.4)
    found = sp.cross_validate(sp.GaussianProcess(), fields, "som", cv=5)
    close(found.metrics, sp.cross_validate(sp.GaussianProcess(), fields, "som", cv=5, groups=False).metrics)
    assert found.other_scores.loc["across 'profile'", "rmse"] > 2 * found.metrics["rmse"]


def test_statistical_tests_only_mention_the_groups(profiles):
    bare = profiles.replace(samples=profiles.samples[["som"]])
    result = sp.rda(profiles, "som")
    close(result.test(99).f, sp.rda(bare, "som").test(99).f)
    assert "share 'xyz' are alike" in repr(result)
    assert "share 'xyz' are alike" in repr(
        sp.OLS().fit(t.Trim(400, 1200).transform(profiles), "som").summary()
    )


def test_several_columns_name_a_group_together(profiles):
    number = pd.factorize(profiles.samples.xyz)[0]
    profiles.samples = profiles.samples.assign(lat=number // 8 + 0.5, lon=number % 8 + 0.5)
    assert len(sp.folds(profiles, groups=["lat", "lon"], cv="loo")) == 40


def test_a_splitter_keeps_found_groups_whole(profiles):
    pairs = sp.folds(profiles, cv=KFold(4, shuffle=True, random_state=0))
    assert not divides(pairs, profiles.samples.xyz)
    assert sorted(np.concatenate([test for _, test in pairs])) == list(range(160))


def test_a_stratified_splitter_spreads_the_target(coarse):
    table = sp.cross_validate(
        sp.PLS(5),
        coarse[np.argsort(coarse.samples.som.to_numpy())],
        "som",
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    ).table
    assert table.groupby("fold")["measured"].mean().std() < 0.1 * table["measured"].std()


def test_the_public_profiles_are_found_and_their_countries_reported(shared):
    soils = sp.read(shared / "soils/icraf_isric.csv.gz")
    soils.samples = soils.samples.rename(columns={"profile": "xyz"})
    found = training_rows(soils, "ph").grouping.found
    assert [column.name for column in found.held_out] == ["xyz"]
    assert "country" in [column.name for column in found.large]


def test_much_larger_errors_on_a_new_field_raise_a_warning():
    fields = invented_soils(135, group_size=15, group_effect=0.4)
    with pytest.warns(sp.SpectraWarning, match="within the 9 known groups of 'profile'"):
        sp.cross_validate(sp.PLS(5), fields, "som", cv=3)
