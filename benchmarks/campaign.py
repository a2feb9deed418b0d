"""What a few lab analyses give: choosing them, a library, the mean of all soils, and the forecast."""

import re
import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy import stats

import spectra as sp
from benchmarks.tools import SHARED
from spectra.calibration.library import Library

SOILS = SHARED / "soils"


def only_at(y, rows):
    return np.where(np.isin(np.arange(len(y)), rows), y, np.nan)


def score(model, spectra, y):
    """The RMSE, and the share that the intervals cover."""
    table = model.assess(spectra)
    return np.sqrt(np.mean((table["prediction"] - y) ** 2)), np.mean(
        (table["lower"] <= y) & (y <= table["upper"])
    )


def score_on_the_rest(scans, y, rows, library=None):
    model = sp.Calibrator(library=library).fit(scans, only_at(y, rows))
    rest = np.delete(np.arange(len(y)), rows)
    return score(model, scans[rest], y[rest])


def all_campaigns():
    from campaigns import campaigns

    for key, task, axis, reflectance, y in campaigns(SOILS):
        yield key, sp.Spectra(reflectance, axis, unit=task.unit), y


def selection():
    from campaigns import against_peer

    errors, coverage, gains = {}, [], []
    for key, scans, y in all_campaigns():
        order = sp.select_for_lab(scans, 40)
        for n in (10, 20, 40):
            errors[(*key, n)], covered = score_on_the_rest(scans, y, order[:n])
            coverage.append(covered)
        for n in (10, 20):
            second = sp.select_for_lab(scans, n, target=only_at(y, order[:n]))
            gains.append(score_on_the_rest(scans, y, [*order[:n], *second])[0] / errors[(*key, 2 * n)])
    peer = SOILS / "peer_campaigns.csv"
    yield "RMSE ÷ the peer's with twice the analyses", against_peer(errors, peer)
    smaller = {key: error for key, error in errors.items() if key[-1] < 40}
    yield "the same with three times, for 10 and 20", against_peer(smaller, peer, 3)
    yield "RMSE with two rounds ÷ with one", stats.gmean(gains)
    yield "share covered by 90% intervals", np.mean(coverage)


def libraries():
    from libraries import transfers

    peer = pd.read_csv(SOILS / "peer_libraries.csv", index_col=["target", "country", "n"])["rmse"]
    found, prepared = [], {}
    for key, axis, reflectance, y, profiles, others, local, test in transfers():
        soils = sp.Spectra(reflectance, axis, samples=pd.DataFrame({"y": y, "profile": profiles}))
        if key[:2] not in prepared:
            prepared = {key[:2]: Library(soils[others])}
        error, covered = score(
            sp.Calibrator(library=prepared[key[:2]]).fit(soils[local], "y"), soils[test], y[test]
        )
        alone, _ = score(sp.Calibrator().fit(soils[local], "y"), soils[test], y[test])
        found.append([error / peer[key], error / alone, covered])
    to_peer, to_alone, coverage = np.transpose(found)
    yield "RMSE ÷ that of spiked PLS", stats.gmean(to_peer)
    yield "RMSE ÷ that of the local values alone", stats.gmean(to_alone)
    yield "share covered by 90% intervals", coverage.mean()


def unrelated_library():
    soils = sp.read(SOILS / "icraf_isric.csv.gz")
    soils = soils[np.random.default_rng(0).permutation(len(soils))[:1500]]
    library = Library(soils.replace(samples=soils.samples[["oc"]]))
    ratios = []
    for key, scans, y in all_campaigns():
        if scans.unit == "nm" and key[1] in ("tc", "oc", "soc", "som"):
            for n in (10, 20, 40):
                rows = np.arange(n)
                ratios.append(
                    score_on_the_rest(scans, y, rows, library)[0] / score_on_the_rest(scans, y, rows)[0]
                )
    yield "RMSE ÷ that of the local values alone", stats.gmean(ratios)


def means(n=30):
    rng = np.random.default_rng(0)
    found = defaultdict(list)
    for _, scans, y in all_campaigns():
        draws = [("random", rng.permutation(len(y))[:n]) for _ in range(2)]
        for how, rows in [*draws, ("chosen", sp.select_for_lab(scans, n))]:
            mean = sp.estimate_mean(scans, only_at(y, rows)).iloc[0]
            lab_width = 2 * stats.t.ppf(0.95, n - 1) * stats.sem(y[rows]) * np.sqrt(1 - n / len(y))
            found[how].append(
                [mean["lower"] <= y.mean() <= mean["upper"], (mean["upper"] - mean["lower"]) / lab_width]
            )
    for how, figures in found.items():
        covered, width = np.transpose(figures)
        yield f"share covered, 30 {how} analyses", covered.mean()
        yield f"width ÷ that from lab values alone, {how}", stats.gmean(width)
        yield f"the same as an arithmetic mean, {how}", width.mean()


def change(n=20):
    scans = sp.read(SOILS / "geeves_moisture.csv.gz", id_column="sample")
    rng = np.random.default_rng(0)
    holds_zero = []
    for _ in range(20):
        pair = []
        for state in ("dry", "dried1d"):
            soils = scans[(scans.samples["moisture_state"] == state).to_numpy()]
            known = only_at(soils.samples["tc"], rng.permutation(len(soils))[:n])
            pair.append(soils.replace(samples=soils.samples[[]].assign(tc=known)))
        found = sp.estimate_change(*pair, "tc").iloc[0]
        holds_zero.append(found["lower"] <= 0 <= found["upper"])
    yield "share of 20 draws that hold 0, when only moisture changed", np.mean(holds_zero)


def forecast():
    misses = defaultdict(list)
    for key, scans, y in all_campaigns():
        how, order = ("random", np.arange(80)) if key[2] % 2 else ("chosen", sp.select_for_lab(scans, 80))
        table = sp.learning_curve(scans, only_at(y, order[:40])).table.query("forecast")
        expected = np.interp(80, table["n"], table["rmse"])
        misses[how].append(abs(expected / score_on_the_rest(scans, y, order)[0] - 1))
    for how, shares in misses.items():
        yield f"median miss at 80, from 40 {how} analyses", np.median(shares)
    yield "the same over all campaigns", np.median(np.concatenate(list(misses.values())))


def rows(folder, only):
    if not SOILS.is_dir():
        print("Skipped the campaigns: ../shared/soils is absent.")
        return
    sys.path.append(str(SOILS))
    for trial in (selection, libraries, unrelated_library, means, change, forecast):
        if re.search(only, trial.__name__):
            for name, figure in trial():
                yield {"trial": trial.__name__.replace("_", " "), "measure": name, "figure": f"{figure:.3f}"}
