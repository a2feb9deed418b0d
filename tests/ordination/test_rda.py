import numpy as np
import pytest

import spectra as sp
from tests.helpers import close, thrice

VEGAN_SCORES = {"wa": "samples", "lc": "fitted", "sp": "responses", "bp": "predictors", "cn": "levels"}


@pytest.fixture
def named_tables(r):
    Y = r["Y"].rename(index="s{}".format)
    X = r["x"][["a", "use"]].rename(index="s{}".format)
    return Y, X


def test_variances_equal_vegan(fit, vegan):
    close(fit.eigenvalues, vegan["eigenvalues"])
    close(fit.residual_eigenvalues, vegan["residual"])
    close(fit.variance["total"], vegan["total"])
    close(fit.r2, vegan["r2"])
    close(fit.adj_r2, vegan["adj_r2"])


def test_the_axes_and_the_conditions_hold_all_the_variance(fit, vegan):
    along_axes = fit.eigenvalues.sum() + fit.residual_eigenvalues.sum()
    close(along_axes + fit.variance["conditioned"], vegan["total"])


def test_scores_equal_vegan_with_one_sign_for_each_axis(fit, vegan):
    agreement = fit.scores("responses").to_numpy() * vegan["scores"]["sp 2"]
    signs = np.sign(agreement.sum(axis=0))
    for key, expected in vegan["scores"].items():
        display, scaling = key.split()
        scores = fit.scores(VEGAN_SCORES[display], scaling=int(scaling))
        # vegan gives no arrow for the aliased column.
        close(scores.drop("ab", errors="ignore") * signs, expected)


def test_tables_are_aligned_by_id(named_tables):
    Y, X = named_tables
    shuffled = X.sample(frac=1, random_state=0)
    close(sp.rda(Y, shuffled).r2, sp.rda(Y, X).r2)


def test_an_absent_sample_is_refused_by_name(named_tables):
    Y, X = named_tables
    with pytest.raises(ValueError, match="lacks 's0'"):
        sp.rda(Y, X[1:])


def test_a_missing_value_is_refused_by_sample_and_column(named_tables):
    Y, X = named_tables
    X.loc["s3", "a"] = np.nan
    with pytest.raises(ValueError, match=r"'s3'.*missing.*'a'"):
        sp.rda(Y, X)


def test_the_triplot_of_one_predictor_takes_an_unconstrained_axis(coarse):
    ax = sp.rda(thrice(coarse), "som", condition=["clay", "ph"]).plot()
    assert "RDA1" in ax.get_xlabel()
    assert "PC1" in ax.get_ylabel()


def test_scores_of_no_axes_are_refused(r):
    with pytest.raises(ValueError, match="axes"):
        sp.rda(r["Y"], r["x"]).scores(axes=0)
