import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close


def test_hellinger_equals_vegan(r):
    close(sp.hellinger(r["Y"].abs())[:3], r["hellinger"])


def test_a_row_of_zeros_stays_zero():
    close(sp.hellinger([[0, 0], [9, 16]]), [[0, 0], [0.6, 0.8]])


@pytest.mark.parametrize("value", [-1, np.nan])
def test_a_negative_or_missing_value_is_refused_by_sample_and_column(value):
    table = pd.DataFrame({"sand": [40, 30], "clay": [60, value]}, index=["A", "B"])
    with pytest.raises(ValueError, match=r"sample 'B'.*'clay'"):
        sp.hellinger(table)
