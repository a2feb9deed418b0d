import pytest

import spectra as sp
from tests.helpers import close
from tests.public_tables import r_results, read_table


@pytest.fixture
def varechem(shared):
    table = read_table(shared, "varechem")
    return table.drop(columns="Humdepth"), table["Humdepth"]


@pytest.mark.parametrize(
    ("direction", "criterion"),
    [("backward", "aic"), ("backward", "bic"), ("forward", "aic"), ("both", "aic")],
)
def test_stepwise_selects_the_terms_that_r_does(shared, varechem, direction, criterion):
    X, y = varechem
    selected = sp.Stepwise(direction, criterion).fit(X, y).selected_
    assert set(selected) == set(r_results(shared, "stepwise")[f"{direction}_{criterion}"])


def test_the_best_subset_of_each_size_equals_r(shared, varechem):
    X, y = varechem
    expected = r_results(shared, "best_subset")
    path = sp.BestSubset(5).fit(X, y).path_
    assert [set(terms) for terms in path["terms"]] == [set(terms) for terms in expected["subsets"]]
    close(path["r2"], expected["r2"])
