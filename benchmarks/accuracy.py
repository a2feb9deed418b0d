"""`calibrate(cv=None)` on the public soil tasks, beside PLS, SVR and Cubist in the same run."""

import re
import sys
import time

import numpy as np

import spectra as sp
from benchmarks.tools import SHARED, duration


def ours(spectra, y, folds, groups):
    tables = []
    for fold in np.unique(folds[folds > 0]):
        train, test = folds != fold, folds == fold
        table = sp.calibrate(spectra[train], y[train], groups=groups[train], cv=None).assess(spectra[test])
        tables.append(
            np.column_stack([y[test], table[["prediction", "lower", "upper", "flagged"]].astype(float)])
        )
    measured, predicted, lower, upper, flagged = np.vstack(tables).T
    is_covered = (lower <= measured) & (measured <= upper)
    by_fifth = [fifth.mean() for fifth in np.array_split(is_covered[np.argsort(predicted)], 5)]
    return by_fifth, np.sqrt(np.mean((predicted - measured) ** 2)), is_covered.mean(), flagged.mean()


def rows(folder, only):
    if not (SHARED / "soils").is_dir():
        print("Skipped the accuracy tasks: ../shared/soils is absent.")
        return
    sys.path.append(str(SHARED / "soils"))
    from peer_accuracy import peers, pretreatments
    from soil_tasks import held_out_rmse, tasks

    def row(name, rmse, to_pls, to_best, covered, flagged, our_time, their_time):
        figures = {"task": name, "RMSE": rmse, "÷ PLS": f"{to_pls:.3f}", "÷ best peer": f"{to_best:.3f}"}
        return figures | {
            "covered": f"{covered:.1%}",
            "flagged": f"{flagged:.1%}",
            "time": duration(our_time),
            "peers' time": duration(their_time),
        }

    found, fifths = [], []
    for task, axis, reflectance, y, folds, groups in tasks(SHARED / "soils"):
        if re.search(only, name := f"{task.set} {task.target}"):
            start = time.perf_counter()
            by_fifth, rmse, *shares = ours(sp.Spectra(reflectance, axis, unit=task.unit), y, folds, groups)
            middle = time.perf_counter()
            fifths.append(by_fifth)
            theirs = [
                held_out_rmse(peer, y, folds) for peer in peers(pretreatments(axis, reflectance), y, groups)
            ]
            found.append(
                [rmse / theirs[0], rmse / min(theirs), *shares, middle - start, time.perf_counter() - middle]
            )
            yield row(name, f"{rmse:.3g}", *found[-1])
    if found:
        ratios, shares, times = np.split(np.array(found), 3, axis=1)
        yield row(
            "**all**", "", *np.exp(np.log(ratios).mean(axis=0)), *shares.mean(axis=0), *times.sum(axis=0)
        )
        print(
            "\nCovered in each fifth of the predictions, from the lowest:", np.mean(fifths, axis=0).round(3)
        )
