import numpy as np
import pytest

import spectra as sp
from tests.helpers import close
from tests.public_tables import r_results, read_table


@pytest.fixture
def plain(shared):
    return sp.rda(read_table(shared, "varespec"), read_table(shared, "varechem")[["Al", "P", "K"]])


@pytest.fixture
def partial(shared):
    chemistry = read_table(shared, "varechem")
    return sp.rda(read_table(shared, "varespec"), chemistry[["Al", "P"]], condition=chemistry[["pH", "N"]])


def test_a_plain_rda_equals_vegan(shared, plain):
    expected = r_results(shared, "rda")
    close(plain.variance["total"], expected["total"])
    close(plain.r2, expected["r2"])
    close(plain.adj_r2, expected["adj_r2"])
    close(plain.eigenvalues, expected["eigenvalues"])
    close(plain.test(9).f, expected["f"])


@pytest.mark.parametrize(
    ("which", "scaling", "r_name"),
    [
        ("samples", 1, "first_site_scaling1"),
        ("samples", 2, "first_site_scaling2"),
        ("responses", 2, "first_response_scaling2"),
        ("predictors", 2, "Al_biplot_scaling2"),
    ],
)
def test_scores_equal_vegan_up_to_their_signs(shared, plain, which, scaling, r_name):
    first_row = plain.scores(which, scaling=scaling).iloc[0]
    close(first_row.abs(), np.abs(r_results(shared, "rda")[r_name]))


def test_a_partial_rda_equals_vegan(shared, partial):
    expected = r_results(shared, "partial_rda")
    close(partial.variance["conditioned"], expected["conditioned"])
    close(partial.r2, expected["r2"])
    close(partial.adj_r2, expected["adj_r2"])
    close(partial.eigenvalues, expected["eigenvalues"])


def test_a_partial_test_equals_vegan_within_the_error_of_random_permutations(shared, partial):
    expected = r_results(shared, "partial_rda")
    test = partial.test(9999)
    close(test.f, expected["f"])
    standard_error_of_difference = np.sqrt(2 * expected["p_value_9999"] / 9999)
    assert abs(test.p_value - expected["p_value_9999"]) < 3 * standard_error_of_difference


def test_an_rda_on_factors_equals_vegan(shared):
    expected = r_results(shared, "rda_factors")
    factors = read_table(shared, "dune_env")[["Management", "Moisture"]].astype(str)
    fit = sp.rda(read_table(shared, "dune"), factors)
    close(fit.variance["total"], expected["total"])
    close(fit.adj_r2, expected["adj_r2"])
    close(fit.eigenvalues, expected["eigenvalues"])
