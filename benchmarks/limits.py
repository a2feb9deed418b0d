"""The largest jobs that the manual promises, and the time to start."""

import re
import subprocess
import sys

import numpy as np

import spectra as sp
from benchmarks.tools import duration, peak_megabytes, soils, timed, write_scene


def big_cube(folder):
    library = soils(300, np.linspace(450, 2440, 200))
    line, model = write_scene(folder / "big.hdr", library, 2500, 2000), sp.PLS(10).fit(library, "som")

    def work():
        sp.map_image(model, folder / "big.hdr", folder / "map.hdr")
        mapped = np.memmap(folder / "map.img", "<f4", "r", shape=(2500, 2000))
        assert np.allclose(mapped, model.predict(line), rtol=1e-6)

    return work


def big_library(folder):
    rows = soils(100, np.linspace(400, 2450, 4000))
    rows.save(folder / "library.sli")
    header = re.sub(r"spectra names = \{.*?\}\n", "", (folder / "library.hdr").read_text(), flags=re.DOTALL)
    (folder / "library.hdr").write_text(
        header.replace("lines = 100", "lines = 100000").replace("data type = 5", "data type = 4")
    )
    with (folder / "library.sli").open("wb") as stream:
        stream.writelines([rows.values.astype("<f4").tobytes()] * 1000)
    return lambda: sp.read(folder / "library.sli").shape


def on(data, work):
    return lambda: work(data)


def python(*arguments):
    return lambda folder: (
        lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    )


JOBS = {
    "`import spectra`": python("-c", "import spectra"),
    "`spectra --help`": python("-m", "spectra", "--help"),
    "`spectra compare example --target som`": python(
        "-m", "spectra", "compare", "example", "--target", "som"
    ),
    "`compare_transforms` on the example, 999 permutations": lambda _: on(
        sp.example(), lambda s: sp.compare_transforms(s, "som")
    ),
    "`calibrate`, 400 × 2,151, validated": lambda _: on(soils(400), lambda s: sp.calibrate(s, "som")),
    "`kennard_stone`, 100 of 50,000 × 20": lambda _: on(
        np.random.default_rng(0).normal(size=(50_000, 20)), lambda X: sp.kennard_stone(X, 100)
    ),
    "`map_image`, a 4 GB cube, each pixel checked": big_cube,
    "`read`, a library of 100,000 × 4,000": big_library,
}


def rows(folder, only):
    for name, prepare in JOBS.items():
        if re.search(only, name):
            work = prepare(folder)
            yield {
                "job": name,
                "time": duration(timed(work)[0]),
                "MB": "" if "spectra " in name or "import" in name else peak_megabytes(work),
            }
