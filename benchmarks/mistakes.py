"""What slipped decimal points and swaps in a lab sheet cost `calibrate`, and how many it names."""

import sys

import numpy as np
import pandas as pd
from scipy import stats

import spectra as sp
from benchmarks.tools import SHARED


def rows(folder, only):
    if not (SHARED / "soils").is_dir():
        print("Skipped the lab mistakes: ../shared/soils is absent.")
        return
    sys.path.append(str(SHARED / "soils"))
    from lab_errors import with_mistakes

    ratios, are_named, are_dropped = [], [], []
    for task, axis, reflectance, y, typed, train, test, slipped in with_mistakes(SHARED / "soils"):
        soils = sp.Spectra(
            reflectance, axis, unit=task.unit, samples=pd.DataFrame({"true": y, "typed": typed})
        )
        clean, mistyped = (sp.calibrate(soils[train], name, cv=None) for name in ("true", "typed"))
        errors = [np.linalg.norm(model.predict(soils[test]) - y[test]) for model in (mistyped, clean)]
        ratios.append(errors[0] / errors[1])
        suspects = mistyped.suspects_
        are_named += list(np.isin(slipped, suspects.index))
        are_dropped += list(np.isin(train[typed[train] == y[train]], suspects.index[~suspects["used"]]))
    yield {
        "RMSE with the mistakes ÷ without": f"{stats.gmean(ratios):.3f}",
        "slips named": f"{np.mean(are_named):.1%}",
        "clean values left out": f"{np.mean(are_dropped):.2%}",
    }
