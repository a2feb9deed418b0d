"""Every public function at three sizes. Memory is the peak allocated at the largest size."""

import contextlib
import io
import re
from functools import cached_property, partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import spectra as sp
from benchmarks.tools import duration, peak_megabytes, soils, timed, write_scene
from spectra import transforms as t
from spectra.cli import main
from tests.helpers import write_asd

SIZES = (100, 2000, 20_000)
UNEVEN = np.geomspace(380, 2480, 1100).round(1)
GAPPED = UNEVEN[((UNEVEN < 1340) | (UNEVEN > 1460)) & ((UNEVEN < 1790) | (UNEVEN > 1960))]


class Case:
    """The inputs of one size, each made on first use."""

    def __init__(self, n, folder):
        self.n, self.folder = n, folder / str(n)
        self.folder.mkdir()

    asd = cached_property(lambda self: soils(self.n))
    gapped = cached_property(lambda self: soils(self.n, GAPPED))
    mir = cached_property(lambda self: soils(self.n, np.arange(600, 4000, 1.929), "cm-1"))
    few = cached_property(lambda self: soils(self.n, np.linspace(450, 2440, 40)))
    wet = cached_property(lambda self: self.asd.replace(values=self.asd.values**1.2))
    lab = cached_property(lambda self: self.few.samples)
    responses = cached_property(lambda self: pd.DataFrame(self.few.values[:, :12], self.lab.index))
    model = cached_property(lambda self: sp.calibrate(self.asd, "som", cv=None))
    pls = cached_property(lambda self: sp.PLS(15).fit(self.asd, "som"))
    local = cached_property(lambda self: sp.LocalPLS().fit(self.gapped, "som"))
    study = cached_property(lambda self: sp.compare_transforms(self.gapped, "som", permutations=0))
    rda = cached_property(lambda self: sp.rda(self.gapped, ["som", "ph"], condition="clay"))
    csv = cached_property(lambda self: self.saved(self.asd, "in.csv"))
    xlsx = cached_property(lambda self: self.saved(self.few, "in.xlsx"))
    file = cached_property(lambda self: self.saved(self.model, "in.spectra"))

    def saved(self, item, name):
        item.save(self.folder / name)
        return str(self.folder / name)

    @cached_property
    def scans(self):
        (folder := self.folder / "scans").mkdir()
        for name, row in zip(self.lab.index, self.asd.values, strict=True):
            write_asd(folder / f"{name}_rep1.asd", row)
        return folder

    @cached_property
    def scene(self):
        library = soils(300, np.linspace(450, 2440, 200))
        write_scene(self.folder / "scene.hdr", library, self.n // 10, 100)
        return sp.calibrate(library, "som", cv=None), self.folder / "scene.hdr"


def drawn(axes):
    np.ravel(axes)[0].figure.savefig(io.BytesIO())
    plt.close("all")


def command(*words):
    with (
        contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        assert main(list(map(str, words))) == 0


STEPS = [
    t.Log(),
    t.Reciprocal(),
    t.Sqrt(),
    t.Absorbance(),
    t.Reflectance(),
    t.KubelkaMunk(),
    t.SNV(),
    t.MSC(),
    t.Detrend(),
]
STEPS += [
    t.Smooth(31),
    t.Derivative(2, 31),
    t.FractionalDerivative(0.5),
    t.ContinuumRemoval(),
    t.SpliceCorrection([1000]),
]
STEPS += [t.Trim(400, 2400), t.DropBands([(900, 950)]), t.Resample(np.arange(400, 1300, 10), 10)]
# Each job names the inputs that it needs, so that making them is not timed.
JOBS = {
    "`read`, CSV": ("csv", lambda c: sp.read(c.csv)),
    "`read`, Excel, 40 bands": ("xlsx", lambda c: sp.read(c.xlsx)),
    "`read`, ASD files with `lab=`": ("scans", lambda c: sp.read(c.scans, lab=c.lab)),
    "`Spectra.save`, CSV": ("asd", lambda c: c.saved(c.asd, "out.csv")),
    "`Spectra.save`, Excel, 40 bands": ("few", lambda c: c.saved(c.few, "out.xlsx")),
    "`Spectra.save`, ENVI": ("asd", lambda c: c.saved(c.asd, "out.sli")),
    "`Spectra.check`": ("asd", lambda c: c.asd.check()),
    "`Spectra.plot`": ("asd", lambda c: drawn(c.asd.plot("som"))),
    "`Spectra.average_replicates`": (
        "asd",
        lambda c: c.asd.replace(samples=c.lab.set_index("field")).average_replicates(),
    ),
    **{
        f"`{type(step).__name__}`, gapped": ("gapped", lambda c, step=step: step.fit_transform(c.gapped))
        for step in STEPS
    },
    "`EPO`": ("wet", lambda c: t.EPO(c.asd[:100], c.wet[:100]).fit_transform(c.wet)),
    "`PDS`": ("wet", lambda c: t.PDS(c.wet[:50], c.asd[:50]).fit_transform(c.wet)),
    "`to_sensor`": ("asd", lambda c: sp.to_sensor(c.asd, "sentinel-2a")),
    "`compare_transforms`, gapped, many groups": (
        "gapped",
        lambda c: sp.compare_transforms(c.gapped, "som", groups="field"),
    ),
    "`compare_transforms`, mid-infrared, no test": (
        "mir",
        lambda c: sp.compare_transforms(c.mir, "som", permutations=0),
    ),
    "`Study.save`, with figures": ("study", lambda c: c.study.save(c.folder / "study")),
    "`cross_validate`, extrema and OLS": (
        "mir",
        lambda c: sp.cross_validate(make_pipeline(sp.ExtremumSelector(), sp.OLS()), c.mir, "som"),
    ),
    "`folds`, many groups": ("few", lambda c: sp.folds(c.few, groups="field")),
    "`validate` and its plot": ("pls", lambda c: drawn(sp.validate(c.pls, c.asd, "som").plot())),
    "`OLS`, `compare_models`, 40 bands": ("few", lambda c: sp.compare_models([sp.OLS().fit(c.few, "som")])),
    "`Stepwise`, 10 terms, gapped": ("gapped", lambda c: sp.Stepwise(max_terms=10).fit(c.gapped, "som")),
    "`BestSubset`, 4 of 40": ("few", lambda c: sp.BestSubset(4).fit(c.few, "som")),
    "`collinearity`, 40 bands": ("few", lambda c: sp.collinearity(c.few)),
    "`partial_regression`": (
        "responses",
        lambda c: sp.partial_regression(c.lab.som, c.responses, condition=c.lab.clay),
    ),
    "`PLS`, tuned, mid-infrared": ("mir", lambda c: sp.PLS().fit(c.mir, "som", groups="field")),
    "`PLS`, tuned, scaled, 12 responses": (
        "gapped responses",
        lambda c: sp.PLS(scale=True).fit(c.gapped, c.responses),
    ),
    "`PLS.plot_coefficients`": ("pls", lambda c: drawn(c.pls.plot_coefficients())),
    "`rda` and its test, gapped": (
        "gapped",
        lambda c: sp.rda(c.gapped, ["som", "ph"], condition="clay").test(),
    ),
    "`RDA.plot`": ("rda", lambda c: drawn(c.rda.plot())),
    "`varpart`, `hellinger`, tests and plot": (
        "responses",
        lambda c: [
            (found := sp.varpart(sp.hellinger(c.responses), dict(c.lab.iloc[:, :3].items()))).test(),
            drawn(found.plot()),
        ],
    ),
    "`band_pairs` and its plot, gapped": ("gapped", lambda c: drawn(sp.band_pairs(c.gapped, "som").plot())),
    "`BandPairSelector`, ratio": (
        "gapped",
        lambda c: sp.BandPairSelector("ratio", 3).fit_transform(c.gapped, "som"),
    ),
    "`kennard_stone`, 50 samples": ("asd", lambda c: sp.kennard_stone(c.asd, 50)),
    "`spxy`, 50 samples": ("asd", lambda c: sp.spxy(c.asd, "som", 50)),
    "`split`, many groups": ("gapped", lambda c: sp.split(c.gapped, groups="field")),
    "`GaussianProcess`, gapped": ("gapped", lambda c: sp.GaussianProcess().fit(c.gapped, "som")),
    "`LocalPLS`, predicting all": ("local", lambda c: c.local.predict(c.gapped)),
    "`calibrate(cv=None)`": ("asd", lambda c: setattr(c, "model", sp.calibrate(c.asd, "som", cv=None))),
    "`assess`, all samples": ("model", lambda c: sp.assess(c.model, c.asd)),
    "`save` and `load`": ("model", lambda c: sp.load(c.saved(c.model, "out.spectra"))),
    "`Calibrator.report`": ("model", lambda c: c.model.report(c.folder / "report.html")),
    "`map_image`, a blend, 10 pixels a sample": (
        "scene",
        lambda c: drawn(sp.map_image(*c.scene, c.folder / "map.hdr").plot()),
    ),
    "`spectra predict`, ASD files to Excel": (
        "file scans",
        lambda c: command("predict", c.file, c.scans, "-o", c.folder / "out.xlsx"),
    ),
    "`spectra convert`, ASD files to ENVI": (
        "scans",
        lambda c: command("convert", c.scans, "-o", c.folder / "all.sli"),
    ),
}


def rows(folder, only):
    cases = [Case(n, folder) for n in SIZES]
    for name, (needs, job) in JOBS.items():
        if re.search(only, name):
            for case, need in product(cases, needs.split()):
                getattr(case, need)
            # This also warms up: the first touch of fresh memory is slow in a virtual machine.
            megabytes = peak_megabytes(partial(job, cases[-1]))
            times = [timed(partial(job, case), 1)[0] for case in cases]
            shown = {f"{n:,}": duration(seconds) for n, seconds in zip(SIZES, times, strict=True)}
            yield {"job": name, **shown, "growth": f"{times[2] / times[1]:.0f}×", "MB": megabytes}
