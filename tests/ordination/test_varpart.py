import pytest

import spectra as sp
from tests.helpers import close, thrice


@pytest.fixture
def four_tables(r):
    x = r["x"]
    return sp.varpart(r["Y"], {"1": x[["a", "b"]], "2": x[["c", "ab"]], "3": x["use"], "4": x[["e", "f"]]})


def in_order(partition, order):
    """The fractions in `order`, where "13" stands for "1 & 3", and then the residual."""
    names = [" & ".join(tables) for tables in order.split()]
    return partition.fractions[[*names, "residual"]]


def test_two_tables_and_one_response_equal_vegan(r):
    x = r["x"]
    partition = sp.varpart(x["y"], {"1": x[["a", "b"]], "2": x["use"]})
    close(in_order(partition, "1 2 12"), r["varpart"]["two"])


def test_three_tables_equal_vegan(r):
    x = r["x"]
    partition = sp.varpart(r["Y"], {"1": x[["a", "b"]], "2": x[["c", "d"]], "3": x["use"]})
    close(in_order(partition, "1 2 3 12 23 13 123"), r["varpart"]["three"])


def test_four_tables_equal_vegan(r, four_tables):
    close(in_order(four_tables, "1 2 3 4 12 23 13 14 24 34 124 123 234 134 1234"), r["varpart"]["four"])


def test_the_diagram_shows_each_negative_fraction(four_tables):
    negative_texts = [text for text in four_tables.plot().texts if "−" in text.get_text()]
    assert len(negative_texts) == (four_tables.fractions < 0).sum()


def test_a_unique_fraction_is_a_partial_rda_with_replicates_counted_once(coarse):
    partition = sp.varpart(coarse, {"organic": "som", "mineral": ["clay", "ph"]})
    partial = sp.rda(thrice(coarse), "som", condition=["clay", "ph"])
    close(partial.adj_r2, partition.fractions["organic"])
    close(partial.test(99).f, partition.test(99).f["organic"])


def test_tables_that_would_fit_perfectly_are_refused(r):
    Y = r["Y"][:4]
    X = r["x"][["a", "use"]][:4]
    with pytest.raises(ValueError, match="no residual degrees of freedom"):
        sp.varpart(Y, {"one": Y[["s1", "s2"]], "two": X})
