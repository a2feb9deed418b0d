import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

NM = np.arange(400.0, 2451)


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize("joins", [[], [1000], [1000, 1800], [1000, 1830], [700, 1000, 1830]])
def test_steps_at_detector_joins_vanish(joins, stated):
    smooth = 0.2 + NM / 9000 + 0.02 * np.sin(NM / 200)
    stepped = smooth.copy()
    # The detector that covers 1400 nm keeps its level.
    for join in joins:
        if join < 1400:
            stepped[join >= NM] -= 0.02
        else:
            stepped[join < NM] += 0.02
    samples = pd.DataFrame({"joins": [" ".join(map(str, joins))]}) if stated else None
    corrected = t.SpliceCorrection().fit_transform(sp.Spectra(stepped, NM, samples=samples))
    close(corrected.values[0], smooth, 1e-4)


def test_a_fitted_step_measures_with_its_own_number_of_side_bands():
    # Straight for two bands on either side of the join, and bent beyond them.
    bent = 0.3 + 0.001 * np.maximum(NM - 1002, 0)
    spectra = sp.Spectra(bent, NM)
    step = t.SpliceCorrection([1000]).fit(spectra)
    step._side_bands = 2
    close(step.transform(spectra), spectra)
