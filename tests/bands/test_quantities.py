import numpy as np
import pytest

from spectra.bands import quantities
from tests.helpers import close


@pytest.mark.parametrize(
    ("quantity", "values"), [("absorbance", [0, 1, 2]), ("kubelka_munk", [0, 4.05, 49.005])]
)
def test_conversions_match_values_worked_by_hand(quantity, values):
    reflectance = np.array([1, 0.1, 0.01])
    close(quantities.from_reflectance(reflectance, quantity), values)
    close(quantities.to_reflectance(np.array(values), quantity), reflectance)


def test_typical_values_are_blind_to_spikes_and_nan():
    assert quantities.typical_values(np.array([[np.nan, 99, 0.2, np.nan, 0.3]])).tolist() == [0.3]


def test_a_misspelled_quantity_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'absorbance'"):
        quantities.quantity_named("absorbence")
