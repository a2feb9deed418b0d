"""Each job beside its peer, on the same data, with the results checked to be equal."""

import contextlib
import io
import logging
import re
import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd
import polars as pl

import spectra as sp
from benchmarks import peer_study
from benchmarks.tools import ASD, duration, soils, timed, write_scene
from spectra import transforms as t
from tests.helpers import write_asd


def fastest(*settings):
    return min(map(timed, settings), key=lambda found: found[0])


def in_r(folder, table, setup, call, result):
    """Seconds for `call` alone, and the numbers of `result`."""
    if not shutil.which("Rscript"):
        raise ImportError("Rscript")
    table.to_csv(folder / "d.csv", index=False)
    code = f'd <- read.csv("d.csv"); {setup}; s <- system.time(fit <- {call})[3]; '
    code += f'cat("\\n", sprintf("%.15g", c(s, {result})))'
    printed = subprocess.run(
        ["Rscript", "-e", code], cwd=folder, capture_output=True, text=True, check=True
    ).stdout
    seconds, *numbers = map(float, printed.splitlines()[-1].split())
    return seconds, numbers


def study(n, cv, hoisted, folder):
    data = soils(n)
    peer = partial(
        peer_study.held_out_r2,
        data.values,
        ASD,
        data.samples.som.to_numpy(),
        sp.folds(data, cv=cv),
        hoisted=hoisted,
    )
    return timed(lambda: sp.compare_transforms(data, "som", cv=cv, permutations=0).table["r2_cv"]), timed(
        peer
    )


def pls_folds(n, cv, folder):
    from ikpls.fast_cross_validation.numpy import PLS as FastPLS
    from ikpls.numpy import PLS

    data, labels = soils(n), np.empty(n, int)
    y = data.samples.som.to_numpy()
    for number, (_, test) in enumerate(sp.folds(data, cv=cv)):
        labels[test] = number

    def peer(kind, algorithm, jobs):
        with contextlib.redirect_stdout(io.StringIO()):
            found = kind(algorithm=algorithm, scale_X=False, scale_Y=False).cross_validate(
                data.values,
                y,
                30,
                labels,
                lambda true, predicted: ((predicted - true) ** 2).sum(axis=(1, 2)),
                n_jobs=jobs,
                verbose=0,
            )
        return np.sqrt(sum(found.values()) / n)

    # Algorithm 2 forms XᵀX in each fold, which is hopeless for many folds of few samples.
    algorithms = (1,) if cv == "loo" else (1, 2)
    settings = [
        partial(peer, kind, algorithm, jobs)
        for kind in (PLS, FastPLS)
        for algorithm in algorithms
        for jobs in (1, -1)
    ]
    return timed(lambda: sp.pls_cross_validate(data, "som", 30, cv=cv).rmse), fastest(*settings)


def pls_fit(n, folder):
    from sklearn.cross_decomposition import PLSRegression

    data = soils(n)
    peer = partial(PLSRegression(20, scale=False).fit, data.values, data.samples.som)
    return timed(lambda: sp.PLS(20).fit(data, "som").coef_), timed(lambda: peer().coef_[0])


def correlated(n, p):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, p)) + rng.normal(size=(n, 1))).add_prefix("x")
    return X, X.iloc[:, :20] @ rng.normal(0, 0.3, min(p, 20)) + rng.normal(size=n)


def rda(folder):
    table = correlated(400, 506)[0]
    peer = in_r(
        folder,
        table,
        "library(vegan); Y <- as.matrix(d[-(1:6)])",
        "anova(rda(Y ~ ., d[1:6]), permutations = 999, parallel = parallel::detectCores())",
        "fit$F[1]",
    )
    return timed(lambda: [sp.rda(table.iloc[:, 6:], table.iloc[:, :6]).test(999).f]), peer


def stepwise(direction, folder):
    X, y = correlated(300, 100)
    start = "full" if direction == "backward" else "lm(y ~ 1, d)"
    call = f'step({start}, formula(full), direction = "{direction}", trace = 0)'
    peer = in_r(folder, X.assign(y=y), "full <- lm(y ~ ., d)", call, "extractAIC(fit)[2]")
    return timed(lambda: [sp.Stepwise(direction).fit(X, y).aic_]), peer


def subsets(size, p, folder):
    X, y = correlated(600, p)
    call = f"regsubsets(y ~ ., d, nvmax = {size}, really.big = TRUE)"
    peer = in_r(folder, X.assign(y=y), "library(leaps)", call, "summary(fit)$rsq")
    return timed(lambda: sp.BestSubset(size).fit(X, y).path_["r2"]), peer


def transform(name, folder):
    from chemotools import derivative, scatter

    data = soils(5000)
    ours, theirs, adjust = {
        "Derivative": (
            t.Derivative(1, 21),
            derivative.SavitzkyGolay(window_length=21, polyorder=2, deriv=1, mode="interp"),
            1,
        ),
        # chemotools divides by p, and prospectr and we by p - 1.
        "SNV": (t.SNV(), scatter.StandardNormalVariate(), np.sqrt(2150 / 2151)),
        "MSC": (t.MSC(), scatter.MultiplicativeScatterCorrection(), 1),
    }[name]
    seconds, values = timed(lambda: theirs.fit_transform(data.values))
    return timed(lambda: ours.fit_transform(data).values), (seconds, values * adjust)


def kennard_stone(folder):
    from kennard_stone import train_test_split

    logging.disable(logging.INFO)
    X = soils(3000, np.linspace(400, 2450, 200)).values
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    seconds, theirs = fastest(
        *(partial(train_test_split, X, np.arange(3000), train_size=2100, n_jobs=jobs) for jobs in (1, -1))
    )
    ours = timed(lambda: sp.kennard_stone(X, 2100))
    # The peer starts from another point, so the choices overlap without being the same.
    assert len(np.intersect1d(ours[1], theirs[2])) > 0.9 * 2100
    return ours, (seconds, ours[1])


def select_for_lab(folder):
    from sklearn.decomposition import PCA

    scans = soils(20_000)
    ours = timed(lambda: sp.select_for_lab(scans, 200))
    seconds, _ = timed(lambda: PCA(10, random_state=0).fit_transform(scans.values))
    # The peer only sets the pace: there is no result to compare.
    return ours, (seconds, ours[1])


def read_asd(folder):
    import specdal

    (folder := folder / "asd").mkdir()
    for number, row in enumerate(soils(1000).values):
        write_asd(folder / f"S{number:04}.asd", row)
    return timed(lambda: sp.read(folder).values), timed(
        lambda: specdal.Collection("scans", directory=str(folder)).data.T
    )


def read_csv(n, folder):
    data = soils(n)
    path = folder / f"wide{n}.csv"
    # A user's table states no quantity. Polars only writes it faster than pandas would.
    frame = data.to_frame().reset_index(names="id")
    columns = {str(name): column.tolist() for name, column in frame.items()}
    pl.DataFrame(columns).write_csv(path, float_precision=6)
    n_bands = len(data.bands)
    return timed(lambda: sp.read(path).values), timed(lambda: pd.read_csv(path).iloc[:, -n_bands:])


def save_csv(folder):
    data = soils(5000)
    frame = data.to_frame()
    ours, _ = timed(lambda: data.save(folder / "ours.csv"))
    theirs, _ = timed(lambda: frame.to_csv(folder / "theirs.csv"))
    found = sp.read(folder / "ours.csv").values
    np.testing.assert_array_equal(found, data.values)
    return (ours, found), (theirs, sp.read(folder / "theirs.csv").values)


def band_pairs(index, folder):
    data = soils(174)
    X, y = data.values, data.samples.som.to_numpy() - data.samples.som.mean()
    form = {
        "difference": np.subtract,
        "ratio": np.divide,
        "normalized_difference": lambda a, b: (a - b) / (a + b),
    }[index]

    def loop():
        result = np.empty((X.shape[1],) * 2)
        for first in range(X.shape[1]):
            values = form(X[:, first, None], X)
            values -= values.mean(axis=0)
            result[first] = y @ values / np.sqrt(np.einsum("ij,ij->j", values, values) * (y @ y))
        return result

    return timed(lambda: sp.band_pairs(data, "som", index).correlations), timed(loop)


def mapping(interleave, layers, folder):
    import spectral
    from sklearn.cross_decomposition import PLSRegression

    library = soils(300, np.linspace(450, 2440, 200))
    write_scene(image := folder / "scene.hdr", library, 1000, 1000, interleave)
    ours, theirs = (
        sp.PLS(10).fit(library, "som"),
        PLSRegression(10, scale=False).fit(library.values, library.samples.som),
    )

    limits = ours._held_out_limits()
    variances = theirs.x_scores_.var(axis=0, ddof=1)

    def assess(pixels):
        prediction = theirs.predict(pixels)
        if layers == 1:
            return prediction[:, None]
        scores = theirs.transform(pixels)
        residuals, t2 = pixels - theirs.inverse_transform(scores), scores**2 @ (1 / variances)
        flag = (np.einsum("ij,ij->i", residuals, residuals) > limits.q_limit) | (t2 > limits.t2_limit)
        width = limits.intervals.half_widths(0.9, prediction) * np.sqrt(1 + t2 / 300)
        return np.column_stack([prediction, prediction - width, prediction + width, flag])

    def by_blocks(lines):
        cube = spectral.open_image(str(image))
        blocks = (
            cube.read_subregion((line, min(line + lines, 1000)), (0, 1000)) for line in range(0, 1000, lines)
        )
        result = np.concatenate([assess(block.reshape(-1, 200).astype(float)) for block in blocks])
        spectral.envi.save_image(
            str(folder / "theirs.hdr"), result.reshape(1000, 1000, -1), dtype="f4", force=True
        )
        return result

    seconds, _ = timed(lambda: sp.map_image(ours, image, folder / "ours.hdr"))
    mapped = np.fromfile(folder / "ours.img", "<f4").reshape(4, -1)[:layers].T
    return (seconds, mapped), fastest(*(partial(by_blocks, lines) for lines in (3, 10, 100)))


PIPELINES = "SciPy and scikit-learn"
JOBS = [
    ("`compare_transforms`, 174 × 2,151, 10-fold", PIPELINES, 10, partial(study, 174, 10, False)),
    ("`compare_transforms`, 2,000 × 2,151, 10-fold", PIPELINES, 10, partial(study, 2000, 10, False)),
    ("`compare_transforms`, 174 × 2,151, leave-one-out", PIPELINES, 30, partial(study, 174, "loo", False)),
    (
        "`compare_transforms`, 174 × 2,151, 10-fold",
        "the same, transforms run once",
        None,
        partial(study, 174, 10, True),
    ),
    ("`pls_cross_validate`, 174 × 2,151, 10-fold", "ikpls", 15, partial(pls_folds, 174, 10)),
    ("`pls_cross_validate`, 174 × 2,151, leave-one-out", "ikpls", 15, partial(pls_folds, 174, "loo")),
    *(
        (f"`pls_cross_validate`, {n:,} × 2,151, 10-fold", "ikpls", 3, partial(pls_folds, n, 10))
        for n in (2000, 20_000)
    ),
    *((f"`PLS(20).fit`, {n:,} × 2,151", "scikit-learn", 5, partial(pls_fit, n)) for n in (174, 20_000)),
    ("`rda(...).test(999)`, 400 × 500", "vegan", 30, rda),
    *(
        (f"`Stepwise`, {way}, 300 × 100", "R's `step`", 20, partial(stepwise, way))
        for way in ("both", "backward")
    ),
    *(
        (f"`BestSubset`, {size} of {p}", "leaps", None, partial(subsets, size, p))
        for size, p in ((5, 40), (3, 500))
    ),
    *(
        (f"`{name}`, 5,000 × 2,151", "chemotools", 3, partial(transform, name))
        for name in ("Derivative", "SNV", "MSC")
    ),
    ("`kennard_stone`, 2,100 of 3,000 × 200", "kennard-stone", 5, kennard_stone),
    ("`select_for_lab`, 200 of 20,000 × 2,151", "scikit-learn's PCA", 0.33, select_for_lab),
    ("`read`, 1,000 ASD files", "specdal", 10, read_asd),
    *(
        (f"`read`, CSV of {n:,} × 2,151", "`pandas.read_csv`", 1, partial(read_csv, n))
        for n in (5000, 20_000)
    ),
    ("`Spectra.save`, CSV of 5,000 × 2,151", "`DataFrame.to_csv`", 5, save_csv),
    *(
        (f"`band_pairs`, {index}, 174 × 2,151", "a NumPy loop", 5, partial(band_pairs, index))
        for index in ("difference", "ratio", "normalized_difference")
    ),
    *(
        (
            f"`map_image`, PLS, 1,000 × 1,000 × 200, {way}",
            peer,
            3,
            partial(mapping, way, layers),
        )
        for layers, peer in {4: "spectral and scikit-learn", 1: "the same, the prediction alone"}.items()
        for way in ("bsq", "bil", "bip")
    ),
]


def rows(folder, only):
    for name, peer, target, job in JOBS:
        if re.search(only, name):
            try:
                (ours, found), (theirs, expected) = job(folder)
            except ImportError as error:
                print(f"Skipped {name}: {error}")
                continue
            np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6, err_msg=name)
            verdict = "" if target is None else f"{target}×" + " **missed**" * (theirs / ours < target)
            yield {
                "job": name,
                "peer": peer,
                "ours": duration(ours),
                "theirs": duration(theirs),
                "ratio": f"{theirs / ours:.1f}×",
                "target": verdict,
            }
