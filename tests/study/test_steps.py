"""Transforms whose steps learn, from the spectra or from the lab values."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, noise


class AddFittedValues(BaseEstimator):
    """Adds a PLS prediction to every band, which shows at once if it has seen the tested lab values."""

    def fit(self, X, y):
        self.pls_ = sp.PLS(5).fit(X, y)
        return self

    def transform(self, X):
        return X.replace(values=X.values + self.pls_.predict(X)[:, None])

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@pytest.mark.parametrize("step", [AddFittedValues(), sp.ExtremumSelector(signs="both")])
def test_a_supervised_step_has_no_held_out_skill_on_noise(step):
    study = sp.compare_transforms(noise(60, 1000), "y", transforms=[step], stepwise=True, permutations=0)
    row = study.table.iloc[0]
    assert row["r2"] > 0.3
    assert row["r2_cv"] < 0.1
    assert row["stepwise_r2_cv"] < 0.1


def test_a_step_gets_the_lab_values_and_groups_of_its_training_rows(coarse):
    calls = []

    class Recorder(BaseEstimator):
        def fit(self, X, y, groups):
            calls.append((X.samples.index, y, groups))
            return self

        def transform(self, X):
            return X

    groups = np.arange(125) // 5
    sp.compare_transforms(coarse, "som", groups=groups, cv=5, transforms=[Recorder()], permutations=0)
    training_sets = [np.arange(125)] + [train for train, _ in sp.folds(coarse, groups=groups, cv=5)]
    for (ids, y, given_groups), train in zip(calls, training_sets, strict=True):
        assert ids.equals(coarse.samples.index[train])
        close(y, coarse.samples["som"].iloc[train])
        close(given_groups, groups[train])


def test_a_row_that_chooses_bands_equals_its_pipeline(coarse, tmp_path):
    steps = [t.Derivative(1, 60), sp.ExtremumSelector()]
    study = sp.compare_transforms(coarse, "som", transforms={"chosen": steps}, permutations=0)
    in_sections = [t.Trim(400, 2450), t.DropBands([(1350, 1450), (1800, 1950)])]
    pipeline = make_pipeline(*in_sections, *steps, sp.ExtremumSelector(), sp.Stepwise("backward", "f"))
    close(study.table["rmse_cv"], [sp.cross_validate(pipeline, coarse, "som").metrics["rmse"]])

    by_fold = [pipeline.fit(coarse[train], "som")[-1].selected_ for train, _ in sp.folds(coarse)]
    bands, counts = np.unique(np.concatenate(by_fold), return_counts=True)
    assert study.band_frequency["chosen"].to_dict() == dict(zip(bands, counts / 10, strict=True))

    study.best.save(tmp_path / "best.spectra")
    close(sp.load(tmp_path / "best.spectra").predict(coarse), pipeline.fit(coarse, "som").predict(coarse))


@pytest.mark.parametrize("supervised", [AddFittedValues(), [make_pipeline(t.SNV(), sp.ExtremumSelector())]])
def test_a_supervised_row_stays_out_of_the_permutation_test(supervised):
    spectra = noise(40, 200)
    plain = {"R": "R", "MSC": t.MSC()}
    without = sp.compare_transforms(spectra, "y", transforms=plain, permutations=99)
    study = sp.compare_transforms(spectra, "y", transforms=plain | {"own": supervised}, permutations=99)
    assert without.table["p_permutation"].notna().all()
    close(study.table["p_permutation"], [*without.table["p_permutation"], np.nan])
    assert study.notes[:-1] == without.notes
    assert "No p_permutation for 'own'" in study.notes[-1]


def test_a_study_of_supervised_rows_alone_has_no_permutation_test(coarse):
    study = sp.compare_transforms(coarse, "som", transforms=[sp.ExtremumSelector()], permutations=9)
    assert study.table["p_permutation"].isna().all()
