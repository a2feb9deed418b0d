"""One small model of each kind. `python -m tests.model_file.models` stores them in the current format.

The files of a released format are never remade.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from spectra.base.saving import FORMAT_VERSION

REFERENCE = Path(__file__).parents[1] / "reference"
BANDS = np.arange(500.0, 800, 5)


def made_up(count, seed):
    rng = np.random.default_rng(seed)
    som = rng.uniform(1, 6, count)
    shapes = np.sin(BANDS / np.array([[30], [70], [200]]))
    absorption = np.outer(som, 60 / BANDS) + rng.normal(0, 0.03, (count, 3)) @ shapes
    values = (0.1 + BANDS / 4000) * np.exp(-absorption) + rng.normal(0, 3e-4, absorption.shape)
    samples = pd.DataFrame({"som": som}, [f"Plot-{number}" for number in range(count)])
    return sp.Spectra(values, BANDS, samples=samples)


def new_spectra(bands=BANDS):
    """By formula alone, so that they are the same under any random generator."""
    return sp.Spectra((0.1 + bands / 4000) * np.exp(-np.outer([1.5, 3, 5, 12], 60 / bands)), bands)


def one_of_each():
    soils = made_up(18, 0)
    other = soils.replace(values=soils.values**1.02)
    frame = pd.DataFrame(soils.values, soils.samples.index, [f"X{band:g}" for band in BANDS])
    ranges = [t.Trim(500, 780), t.DropBands([(700, 700)]), t.SpliceCorrection([600]), t.Smooth(30)]
    conversions = [t.KubelkaMunk(), t.Reflectance(), t.Absorbance()]
    corrections = [t.MSC(), t.SNV(), t.Detrend(), t.FractionalDerivative(0.5)]
    transfer = [t.PDS(other[:6], soils[:6]), t.EPO(soils[:6], other[:6], 1)]
    models = {
        "pls": make_pipeline(*ranges, *conversions, *corrections, sp.PLS(2, max_components=3)),
        "stepwise": sp.Stepwise(),
        "subset": make_pipeline(t.ContinuumRemoval(), t.Sqrt(), t.Reciprocal(), t.Log(), sp.BestSubset(2)),
        "extrema": make_pipeline(
            t.Resample(BANDS[4:-4], 15), t.Derivative(), sp.ExtremumSelector(), sp.OLS()
        ),
        "pairs": make_pipeline(sp.BandPairSelector(), "passthrough", sp.OLS()),
        "process": make_pipeline(*transfer, sp.GaussianProcess()),
        "local": sp.LocalPLS(10, 2),
    }
    fitted = {name: model.fit(soils, "som") for name, model in models.items()}
    fitted["frame"] = sp.PLS(max_components=4).fit(frame, soils.samples.som)
    fitted["equation"] = sp.compare_transforms(soils, "som", transforms="log(R)'", permutations=0).best
    fitted["blend"] = sp.calibrate(soils, "som", cv=3, target_unit="%")
    return fitted


if __name__ == "__main__":
    path = REFERENCE / f"format{FORMAT_VERSION}" / "one_of_each.spectra"
    models = one_of_each()
    sp.save(models, path)
    sp.assess(models, new_spectra()).to_csv(path.with_suffix(".csv"))
