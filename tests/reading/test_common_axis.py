"""Files whose bands differ."""

import numpy as np
import pytest

import spectra as sp
from tests.helpers import close


def test_drift_is_evened_out_and_other_grids_are_refused(tmp_path):
    def write(name, bands):
        np.savetxt(tmp_path / name, np.column_stack([bands, bands / 5000]), delimiter=",")

    write("a.dpt", np.arange(4000, 600, -2.0))
    write("b.dpt", np.arange(4000, 600, -2.0) - 0.3)
    found = sp.read(tmp_path)
    close(found, [found.bands / 5000] * 2)
    assert "grids differ slightly" in repr(found)
    write("c.dpt", np.arange(4000, 600, -4.0))
    with pytest.raises(sp.ReadError, match=r"850 bands.*c\.dpt"):
        sp.read(tmp_path)
