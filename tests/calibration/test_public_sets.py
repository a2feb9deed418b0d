"""On the public data in ../shared."""

import pytest

import spectra as sp
from spectra import transforms as t

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


def test_wet_soils_are_flagged(moisture):
    dry, wet = (t.Trim(400, 2400).transform(part) for part in moisture)
    assert sp.calibrate(dry, "tc", cv=None).assess(wet)["flagged"].mean() >= 0.9
