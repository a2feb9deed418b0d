"""Writes the model file of the current format, with its predictions.

Files of earlier formats are never remade.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from spectra.model_file.archive import FORMAT

BANDS = np.arange(500.0, 1100, 20)


def made_up(count, seed):
    rng = np.random.default_rng(seed)
    som, shapes = rng.uniform(1, 6, count), np.sin(BANDS / np.array([[90], [170], [400]]))
    values = (0.1 + BANDS / 4000) * np.exp(
        -np.outer(som, 60 / BANDS) + rng.normal(0, 0.03, (count, 3)) @ shapes
    )
    samples = pd.DataFrame({"som": som}, [f"S{number}" for number in range(count)])
    return sp.Spectra(values + rng.normal(0, 3e-4, values.shape), BANDS, samples=samples)


def new_spectra():
    """By formula alone, so that they are the same under any random generator."""
    return sp.Spectra((0.1 + BANDS / 4000) * np.exp(-np.outer([1.5, 3, 5, 12], 60 / BANDS)), BANDS)


def one_of_each():
    soils = made_up(18, 0)
    other = soils.replace(values=soils.values**1.02)
    frame = pd.DataFrame(soils.values, soils.samples.index, [f"X{band:g}" for band in BANDS])
    treatments = [
        t.Trim(500, 1060),
        t.DropBands([(700, 700)]),
        t.SpliceCorrection(),
        t.Smooth(90),
        t.KubelkaMunk(),
    ]
    treatments += [
        t.Reflectance(),
        t.Absorbance(),
        t.MSC(),
        t.SNV(),
        t.Detrend(),
        t.FractionalDerivative(0.5),
    ]
    transfer = [t.PDS(other[:6], soils[:6]), t.EPO(soils[:6], other[:6], 1)]
    models = {
        "pls": make_pipeline(*treatments, sp.PLS(2)),
        "stepwise": sp.Stepwise(),
        "subset": make_pipeline(t.ContinuumRemoval(), t.Sqrt(), t.Reciprocal(), t.Log(), sp.BestSubset(2)),
        "extrema": make_pipeline(
            t.Resample(BANDS[2:-2], 30), t.Derivative(), sp.ExtremumSelector(), sp.OLS()
        ),
        "pairs": make_pipeline(sp.BandPairSelector(), sp.OLS()),
        "process": make_pipeline(*transfer, sp.GaussianProcess()),
        "local": sp.LocalPLS(10, 2),
    }
    return {name: model.fit(soils, "som") for name, model in models.items()} | {
        "frame": sp.PLS().fit(frame, soils.samples.som),
        "equation": sp.compare_transforms(soils, "som", transforms="log(R)'", permutations=0).best,
        "blend": sp.calibrate(soils, "som", cv=3, target_unit="%"),
    }


if __name__ == "__main__":
    path, models = Path(__file__).with_name(f"format{FORMAT}.spectra"), one_of_each()
    sp.save(models, path)
    sp.assess(models, new_spectra()).to_csv(path.with_suffix(".csv"))
