"""The real sets in ../shared/soils. benchmarks/ scores the accuracy tasks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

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


@pytest.fixture
def moisture(shared):
    scans = t.Trim(400, 2450).transform(sp.read(shared / "soils/geeves_moisture.csv.gz", id_column="sample"))
    return [scans[scans.samples["moisture_state"] == state] for state in ("dry", "wet")]


def test_wet_soils_are_flagged(moisture):
    dry, wet = (t.Trim(400, 2400).transform(part) for part in moisture)
    assert sp.calibrate(dry, "tc", cv=None).assess(wet)["flagged"].mean() >= 0.9


def test_epo_predicts_wet_soils_that_nothing_has_seen(moisture):
    (dry, wet), errors = moisture, []
    for train, test in sp.folds(dry, cv=5):
        model = make_pipeline(t.EPO(dry[train], wet[train]), sp.PLS()).fit(dry[train], "tc")
        errors += list(sp.validate(model, wet[test], "tc").table["residual"])
    assert np.sqrt(np.mean(np.square(errors))) <= 1.4


def test_the_real_cubes_map(shared, soils, tmp_path):
    for image in (shared / "images").glob("*.hdr"):
        model = sp.calibrate(sp.to_sensor(soils, image), "som", cv=None)
        assert sp.map_image(model, image, tmp_path / "map.hdr", bare_soil=False).pixels["mapped"] > 0
