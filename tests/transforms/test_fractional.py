import numpy as np
import pytest
from scipy import special

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

NM = np.arange(400.0, 2451)
SLOPE = 1 / 4000


@pytest.fixture
def line():
    return sp.Spectra(SLOPE * (NM - 400), NM)


def test_order_zero_changes_nothing(line):
    close(t.FractionalDerivative(0).transform(line), line)


def test_order_one_gives_the_slope(line):
    derivative = t.FractionalDerivative(1).transform(line)
    close(derivative.values[0, 1:], np.full(len(NM) - 1, SLOPE))


def test_order_one_half_follows_the_closed_form(line):
    derivative = t.FractionalDerivative(0.5).transform(line)
    expected = SLOPE * np.sqrt(NM - 400) / special.gamma(1.5)
    close(derivative.values[0, 200:], expected[200:], 1e-3)
