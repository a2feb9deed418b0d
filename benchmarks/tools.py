"""Inputs of any size, and the stopwatch."""

import time
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import spectra as sp

SHARED = Path(__file__).parents[2] / "shared"
ASD = np.arange(350.0, 2501)


def soils(n, bands=ASD, unit="nm", seed=0):
    """Noisy mixtures of the example's soils, stretched over any axis."""
    source, rng = cache(sp.example)(), np.random.default_rng(seed)
    nm = bands if unit == "nm" else np.interp(bands, bands[[0, -1]], [420, 2500])
    shares = rng.dirichlet(np.full(len(source), 0.02), n)
    values = shares @ np.array([np.interp(nm, source.bands, row) for row in source.values])
    values += rng.normal(0, 2e-4, values.shape)
    lab = pd.DataFrame(
        shares @ source.samples.to_numpy() + rng.normal(0, 0.2, (n, 3)), columns=source.samples.columns
    )
    lab = lab.assign(field=[f"F{code}" for code in rng.integers(n // 4, size=n)]).rename(index="S{}".format)
    return sp.Spectra(values, bands, unit=unit, samples=lab)


def write_scene(path, library, lines, samples, interleave="bsq"):
    """A cube of 32-bit floats in which every line is the same draw from the library."""
    line = library.values[np.random.default_rng(0).integers(len(library), size=samples)].astype("<f4")
    with path.with_suffix(".img").open("wb") as stream:
        for part in {"bsq": line.T, "bil": [line.T], "bip": [line]}[interleave]:
            # Whole bands or whole lines, as image software writes them.
            stream.writelines([part.tobytes() * lines] if interleave == "bsq" else [part.tobytes()] * lines)
    path.write_text(
        f"ENVI\nlines = {lines}\nsamples = {samples}\nbands = {line.shape[1]}\ndata type = 4\nbyte order = "
        f"0\ninterleave = {interleave}\nwavelength = {{{', '.join(map(str, library.bands))}}}\n"
    )
    return line


def timed(work, patience=3.0):
    """The least of up to seven times, as many as `patience` seconds allow, and the result."""
    times = []
    while len(times) < 7 and sum(times) < patience:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_megabytes(work):
    """What Python and NumPy allocate during one more run, which is not timed."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.0f}"


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
