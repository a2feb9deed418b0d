import numpy as np
import pytest

import spectra as sp
from tests.helpers import close


@pytest.fixture
def table(r):
    return r["x"].rename(index="s{}".format)


@pytest.fixture
def result(table):
    # X is in reverse order, so that only matching by id gives the right answer.
    return sp.partial_regression(table["y"], table[["a", "d"]][::-1], condition=table[["b", "use"]])


@pytest.fixture
def full_fit(table):
    return sp.OLS().fit(table[["a", "d", "b", "use"]], table["y"])


def test_the_f_test_and_partial_r2_equal_r(r, result):
    close([result.f, result.p_value, result.partial_r2], list(r["partial"].values()))


def test_semi_partial_r2_is_the_rise_in_r2(table, result, full_fit):
    conditions_only = sp.OLS().fit(table[["b", "use"]], table["y"])
    close(result.semi_partial_r2, full_fit.r2_ - conditions_only.r2_)


@pytest.mark.parametrize("name", ["coef", "se", "t", "p"])
def test_the_coefficients_are_those_of_the_full_model(result, full_fit, name):
    expected = full_fit.summary().tables["Coefficients"]
    close(result.coefficients[name], expected.loc[["a", "d"], name])


def test_the_plot_has_the_coefficient_as_its_slope(result):
    points = result.plot("d").collections[0]
    x, y = np.asarray(points.get_offsets()).T
    slope, _ = np.polyfit(x, y, 1)
    close(slope, result.coefficients.loc["d", "coef"])


def test_a_column_that_adds_nothing_is_named_in_a_note(table):
    result = sp.partial_regression(table["y"], table[["a", "ab"]], condition=table["b"])
    assert result.notes == ("These add nothing to the columns before them: 'ab'.",)
