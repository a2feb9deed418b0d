import numpy as np
import pytest

import spectra as sp
from tests.helpers import close, thrice

CASES = {
    "plain": (["a", "h", "use"], None, False),
    "scaled": (["a", "c", "i"], None, True),
    "partial": (["a", "h", "use"], ["b", "block"], False),
    "aliased": (["a", "b", "ab", "h"], None, False),
}
SCORES = {"wa": "samples", "lc": "fitted", "sp": "responses", "bp": "predictors", "cn": "levels"}


def fitted(r, case):
    columns, condition, scale = CASES[case]
    return sp.rda(r["Y"], r["x"][columns], condition=condition and r["x"][condition], scale=scale), r["rda"][
        case
    ]


@pytest.mark.parametrize("case", CASES)
def test_variances_and_scores_equal_vegan(r, case):
    ours, want = fitted(r, case)
    close(ours.eigenvalues, want["eigenvalues"])
    close(ours.residual_eigenvalues, want["residual"])
    close([ours.variance["total"], ours.r2, ours.adj_r2], [want["total"], want["r2"], want["adj_r2"]])
    close(
        ours.eigenvalues.sum() + ours.residual_eigenvalues.sum() + ours.variance["conditioned"], want["total"]
    )
    signs = np.sign((ours.scores("responses").to_numpy() * want["scores"]["sp 2"]).sum(axis=0))
    for key, values in want["scores"].items():
        which, scaling = key.split()
        close(ours.scores(SCORES[which], scaling=int(scaling)).drop("ab", errors="ignore") * signs, values)


@pytest.mark.parametrize("orders", ["free", "blocked"])
@pytest.mark.parametrize("case", CASES)
def test_each_test_equals_vegan_on_the_same_permutations(r, case, orders):
    ours, want = fitted(r, case)
    for by, figures in want[orders].items():
        table = ours.test(r[orders], by=None if by == "whole" else by).table.dropna()
        close(table["f"], figures["f"])
        close(table["p_value"], figures["p"])


def test_permutations_within_blocks_cannot_see_an_effect_of_the_blocks(r):
    x = r["x"]
    found = sp.rda(r["Y"].add(5 * (x.block == "p"), axis=0), x[["block"]])
    assert found.test(99).p_value == 0.01
    assert found.test(99, blocks=x.block).p_value == 1


def test_forward_selection_equals_vegan(r):
    found = sp.rda(r["Y"], r["x"][[*"abcdefghi", "use"]]).forward_selection(r["free"])
    assert found.selected == r["forward"]["terms"]
    close(found.table["adj_r2"], r["forward"]["adj_r2"])


def test_varpart_equals_vegan(r):
    x, Y, want = r["x"], r["Y"], r["varpart"]
    two = sp.varpart(x.y, {"1": x[["a", "b"]], "2": x.use}).fractions
    close(two[["1", "2", "1 & 2", "residual"]], want["two"])
    three = sp.varpart(Y, {"1": x[["a", "b"]], "2": x[["c", "d"]], "3": x.use}).fractions
    close(three[["1", "2", "3", "1 & 2", "2 & 3", "1 & 3", "1 & 2 & 3", "residual"]], want["three"])
    four = sp.varpart(Y, {"1": x[["a", "b"]], "2": x[["c", "ab"]], "3": x.use, "4": x[["e", "f"]]})
    order = "1 2 3 4 12 23 13 14 24 34 124 123 234 134 1234"
    close(four.fractions[[*map(" & ".join, order.split()), "residual"]], want["four"])
    assert sum("−" in text.get_text() for text in four.plot().texts) == sum(four.fractions < 0)


def test_partial_rda_is_the_unique_fraction(coarse):
    parts = sp.varpart(coarse, {"organic": "som", "mineral": ["clay", "ph"]})
    partial = sp.rda(thrice(coarse), "som", condition=["clay", "ph"])
    close(partial.adj_r2, parts.fractions["organic"])
    close(partial.test(99).f, parts.test(99).f["organic"])
    assert "RDA1" in partial.plot().get_xlabel()


def test_hellinger_equals_vegan(r):
    close(sp.hellinger(r["Y"].abs())[:3], r["hellinger"])


def test_tables_are_aligned_by_id_and_refused_by_name(r):
    Y, X = (table.rename(index="s{}".format) for table in (r["Y"], r["x"][["a", "use"]]))
    close(sp.rda(Y, X.sample(frac=1, random_state=0)).r2, sp.rda(Y, X).r2)
    with pytest.raises(ValueError, match="lacks 's0'"):
        sp.rda(Y, X[1:])
    with pytest.raises(ValueError, match=r"'s3'.*missing.*'a'"):
        sp.rda(Y, X.assign(a=X.a.where(X.index != "s3")))
    with pytest.raises(ValueError, match="no residual degrees of freedom"):
        sp.varpart(Y[:4], {"one": Y[:4][["s1", "s2"]], "two": X[:4]})
