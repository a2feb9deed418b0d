"""On the public data in ../shared."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t
from spectra.mapping.bare_soil import CoverRule

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


def test_every_set_is_read_rightly_and_compared(shared):
    for task in pd.read_csv(shared / "soils/tasks.csv").drop_duplicates("set").itertuples():
        soils = sp.read(shared / f"soils/{task.set}.csv.gz")
        assert (soils.unit, soils.quantity) == (task.unit, task.stored.replace("percent", "reflectance"))
        assert np.median(soils.values) < (1 if soils.quantity == "reflectance" else 3)
        groups = task.group if isinstance(task.group, str) else None
        best = sp.compare_transforms(soils, task.target, groups=groups, permutations=0).table["r2_cv"].max()
        assert best >= (0.65 if task.set == "geeves" else 0.3), task.set
        if soils.unit == "nm":
            rule = CoverRule.for_bands(soils.bands)
            assert (
                np.mean(rule(t.Reflectance().transform(soils).values[:, rule.columns], bare_soil=True) > 0)
                < 0.005
            )
