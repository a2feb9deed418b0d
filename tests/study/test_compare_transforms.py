import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, noise, thrice


@pytest.fixture(scope="module")
def study():
    return sp.compare_transforms(sp.example(), "som", permutations=99)


def test_the_papers_bands_are_found_again(study):
    for name, band in [("R'", 2180), ("R''", 587), ("R''", 1725)]:
        assert np.abs(np.array(study.candidates[name]) - band).min() <= 10
    assert study.table.loc[study.best.name, "r2_cv"] == study.table["r2_cv"].max()
    assert study.table["r2_cv"].max() >= 0.65
    assert study.table.loc[study.best.name, "p_permutation"] == 1 / 100


def test_a_row_equals_the_pipeline_of_its_public_steps(study, soils):
    steps = [
        t.Trim(400, 2450),
        t.DropBands([(1350, 1450), (1800, 1950)]),
        t.Reciprocal(),
        t.Derivative(1, 21),
    ]
    model = make_pipeline(*steps, sp.ExtremumSelector(), sp.Stepwise("backward", "f"))
    row = study.table.loc["(1/R)'"]
    close(sp.cross_validate(model, soils, "som").metrics[["r2", "rmse"]], row[["r2_cv", "rmse_cv"]])
    assert tuple(model.fit(soils, "som")[-1].selected_) == row["bands"]
    close(study.models["(1/R)'"].predict(t.Absorbance().transform(soils)), model.predict(soils))


def test_absorbance_percent_frames_and_replicates_give_the_same_table(coarse):
    expected = sp.compare_transforms(coarse, "som", permutations=19).table
    frame = pd.concat(
        [coarse.samples, pd.DataFrame(coarse.values * 100, coarse.samples.index, coarse.bands)], axis=1
    )
    for same in (t.Absorbance().transform(coarse), frame, thrice(coarse)):
        table = sp.compare_transforms(same, "som", permutations=19).table
        assert table["bands"].equals(expected["bands"])
        close(table.iloc[:, 2:], expected.iloc[:, 2:], 1e-6)


@pytest.mark.parametrize(("n", "replicates"), [(60, 1), (30, 3)])
def test_noise_is_not_predicted(n, replicates):
    table = sp.compare_transforms(noise(n, 1000, replicates=replicates), "y", permutations=0).table
    assert table["r2_cv"].max() < 0.1
    assert table["r2"].min() > 0.1


@pytest.mark.parametrize("grouped", [False, True])
def test_shuffled_targets_are_significant_about_once_in_twenty(coarse, grouped):
    rng = np.random.default_rng(0)
    groups = np.arange(60) // 4 if grouped else None
    options = {"transforms": ["R", "R''"], "permutations": 39, "cv": 2, "groups": groups}
    targets = (rng.normal(size=15)[groups] if grouped else rng.normal(size=60) for _ in range(100))
    lowest = [sp.compare_transforms(coarse[:60], y, **options).table["p_permutation"].min() for y in targets]
    assert np.mean(np.array(lowest) <= 0.05) <= 0.11
    assert 0.4 < np.mean(lowest) < 0.6


def test_bands_that_reach_zero_are_left_out_with_a_word(coarse):
    coarse.values[3, 0] = -0.01
    with pytest.warns(sp.SpectraWarning, match="420 nm"):
        found = sp.compare_transforms(coarse, "som", permutations=0)
    assert np.isfinite(found.best.predict(coarse)).all()


def test_own_transforms_that_learn_and_plain_stepwise(coarse):
    table = sp.compare_transforms(
        coarse, "som", transforms={"MSC": t.MSC()}, stepwise=True, permutations=0
    ).table
    plain = make_pipeline(
        t.Trim(400, 2450), t.DropBands([(1350, 1450), (1800, 1950)]), t.MSC(), sp.Stepwise(criterion="f")
    )
    close(table.loc["MSC", "stepwise_rmse_cv"], sp.cross_validate(plain, coarse, "som").metrics["rmse"])


def test_the_table_and_figures_are_written(study, tmp_path):
    study.save(tmp_path)
    close(pd.read_excel(tmp_path / "table.xlsx")["r2_cv"], study.table["r2_cv"])
    assert pd.read_csv(tmp_path / "table.csv")["equation"].tolist() == study.table["equation"].tolist()
    assert {file.name for file in tmp_path.glob("*.png")} == {"correlations.png", "predictions.png"}


@pytest.mark.parametrize(
    ("rows", "target", "cause"),
    [
        (125, "SOM", "no column 'SOM'.*Did you mean 'som'"),
        (125, np.ones(125), "constant"),
        (6, "som", "Too few samples"),
    ],
)
def test_bad_input_is_named(coarse, rows, target, cause):
    with pytest.raises(ValueError, match=cause):
        sp.compare_transforms(coarse[:rows], target)
