import numpy as np
import pytest

from spectra._utils.arguments import check_choice, check_count, check_share


@pytest.mark.parametrize("value", [0, 2.0, True, "3", None])
def test_a_count_is_a_positive_integer(value):
    with pytest.raises(ValueError, match="n must be a whole number of 1 or more"):
        check_count("n", value)


@pytest.mark.parametrize("value", [0, 1, np.nan])
def test_a_share_lies_strictly_between_0_and_1(value):
    with pytest.raises(ValueError, match="coverage must lie between 0 and 1"):
        check_share("coverage", value)


def test_an_unknown_choice_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"rule='cp' is not known.*'aic'.*'bic'"):
        check_choice("rule", "cp", ["aic", "bic"])
