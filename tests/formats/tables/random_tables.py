"""Invented spectra and lab values, in layouts drawn at random."""

import warnings
from typing import NamedTuple

import numpy as np

import spectra as sp

TITLES = [
    "Soil scans",
    "Campaign 2019, dried at 40 C",
    "Operator: Kim",
    "2021",
    "Reflectance study",
    "Range 400 2500",
]
FOOTERS = ["End of data", "Exported 2021-03-04", "Checked by Kim"]
LAB_NAMES = ["pH", "clay", "SOC", "lat", "P2O5", "depth"]


class Table(NamedTuple):
    text: str
    ids: list
    bands: np.ndarray
    values: np.ndarray
    lab: dict


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def invent_ids(rng, n):
    scattered = rng.choice(np.arange(350, 2500), n, replace=False)
    styles = [
        [f"soil_{number}" for number in range(n)],
        range(1, n + 1),
        range(401, 401 + n),
        range(1001, 1001 + n),
        range(500, 500 + 10 * n, 10),
        scattered,
        sorted(scattered),
        [f"{pick(rng, ['Gb', 'Fa'])}{number}A" for number in scattered],
        [f"A{number}" for number in range(501, 501 + n)],
        [f"ZK0{number}" for number in range(51200, 51200 + n)],
        [f"{1 + number // 4}.{1 + number % 4}" for number in range(n)],
    ]
    return [str(name) for name in pick(rng, styles)]


def invent_lab(rng, n, min_columns=0):
    names = rng.choice(LAB_NAMES, rng.integers(min_columns, 5), replace=False)
    return {str(name): (pick(rng, [0.5, 5, 30]) * rng.lognormal(0, 0.5, n)).round(2) for name in names}


def invent_spectra(rng, n):
    n_bands = pick(rng, [3, 5, 8, 12, 20, 25, 43, 100, 450])
    bands = 400.0 + np.arange(n_bands) * (2000 // n_bands)
    shape = 0.45 - 0.3 * np.exp(-(bands - 400) / 450) - 0.06 * np.exp(-(((bands - 1920) / 70) ** 2))
    noise = rng.normal(0, pick(rng, [0, 0.001, 0.005]), (n, n_bands))
    return bands, (rng.uniform(0.5, 1.4, (n, 1)) * shape + noise).round(4)


def as_text(rng, lines):
    delimiter = pick(rng, [",", ";", "\t"])
    titles = [[pick(rng, TITLES)] for _ in range(pick(rng, [0, 0, 1, 2]))]
    footers = [[pick(rng, FOOTERS)] for _ in range(pick(rng, [0, 0, 1]))]
    lines = [*titles, *lines, *footers]
    if rng.random() < 0.3:
        width = max(map(len, lines))
        lines = [line + [""] * (width - len(line)) for line in lines]
    return "".join(delimiter.join(map(str, line)) + "\n" for line in lines)


def table_of_spectra(seed):
    rng = np.random.default_rng(seed)
    n = pick(rng, [2, 3, 5, 12, 30, 60])
    ids = invent_ids(rng, n)
    lab = invent_lab(rng, n)
    bands, values = invent_spectra(rng, n)
    order = pick(rng, [slice(None), slice(None, None, -1)])
    kind = pick(rng, ["rows", "rows", "columns", "columns", "long"])
    form = pick(rng, ["{:g}", "{:g}", "{:.1f}", "X{:g}", "{:g} nm"])
    labels = [form.format(band) for band in bands[order]]
    corner = pick(rng, ["id", "Sample", ""] if kind == "rows" else ["Wavelength", "nm", "", "id"])

    lines = [[corner, *lab, *labels]]
    for row, name in enumerate(ids):
        lines.append([name, *(column[row] for column in lab.values()), *values[row, order]])
    if kind == "columns":
        lines = [list(line) for line in zip(*lines, strict=True)]
    if kind == "long":
        lines = [["id", *lab, "wavelength", "value"]]
        for row, name in enumerate(ids):
            known = [column[row] for column in lab.values()]
            lines += [[name, *known, *pair] for pair in zip(labels, values[row, order], strict=True)]
    return Table(as_text(rng, lines), ids, bands, values, lab)


def lab_table(seed):
    rng = np.random.default_rng(seed)
    n = pick(rng, [2, 3, 5, 12, 30, 60, 150])
    lab = invent_lab(rng, n, min_columns=1)
    if rng.random() < 0.3:
        lab["use"] = rng.choice(["crop", "wood"], n)
    rows = zip(invent_ids(rng, n), *lab.values(), strict=True)
    return as_text(rng, [[pick(rng, ["id", "SSN", "Plot", ""]), *lab], *map(list, rows)])


def read_or_none(text, path):
    path.write_text(text)
    try:
        with warnings.catch_warnings(action="ignore", category=sp.SpectraWarning):
            return sp.read(path)
    except sp.ReadError as error:
        assert path.name in str(error)
        assert "it is damaged" not in str(error)
        return None


def outcome(table, path):
    """One of "equal", "refused" and "different"."""
    found = read_or_none(table.text, path)
    if found is None:
        return "refused"
    checks = [
        np.array_equal(found.bands, table.bands),
        np.array_equal(found.values, table.values),
        list(found.samples.index) == table.ids,
        set(found.samples) == set(table.lab),
        *(np.array_equal(found.samples.get(name), column) for name, column in table.lab.items()),
    ]
    return "equal" if all(checks) else "different"
