import numpy as np
import pandas as pd

import spectra as sp


def close(actual, desired, tolerance=1e-8):
    np.testing.assert_allclose(
        np.asarray(actual, float), np.asarray(desired, float), rtol=tolerance, atol=tolerance / 100
    )


def close_up_to_signs(actual, desired, tolerance=1e-8):
    actual, desired = np.asarray(actual, float), np.asarray(desired, float)
    close(actual * np.sign((actual * desired).sum(axis=0)), desired, tolerance)


def noise(n, p, *, replicates=1, seed=0):
    """Spectra and a target `y` that have nothing to do with each other."""
    rng = np.random.default_rng(seed)
    values = np.repeat(rng.uniform(0.2, 0.6, (n, p)), replicates, axis=0) + rng.normal(
        0, 1e-4, (n * replicates, p)
    )
    samples = pd.DataFrame({"y": rng.normal(5, 1, n)}, [f"S{number}" for number in range(n)])
    return sp.Spectra(
        values, np.linspace(400, 2450, p), samples=samples.iloc[np.repeat(range(n), replicates)]
    )


def thrice(spectra):
    return spectra[np.repeat(range(len(spectra)), 3)]


def leaf(bands):
    """A green leaf, through its well-known turning points."""
    points = {
        400: 0.04,
        500: 0.05,
        550: 0.13,
        670: 0.04,
        700: 0.1,
        750: 0.45,
        1100: 0.48,
        1300: 0.44,
        1450: 0.15,
    }
    points |= {1650: 0.32, 1800: 0.28, 1930: 0.05, 2200: 0.18, 2500: 0.04}
    return np.interp(bands, list(points), list(points.values()))


def write_asd(path, reflectance, *, version=b"as7", referenced=True, joins=(1000, 1800)):
    header = bytearray(484)
    header[:3], header[186], header[199] = version, int(version == b"ASD"), 2
    header[191:199] = np.array([350, 1], "<f4").tobytes()
    header[204:206] = np.array(len(reflectance), "<u2").tobytes()
    header[444:452] = np.array(joins, "<f4").tobytes()
    white = np.linspace(20_000, 9_000, len(reflectance))
    if version == b"ASD":
        path.write_bytes(header + reflectance.tobytes())
    else:
        flag = (b"\xff\xff" if referenced else b"\0\0") + bytes(18)
        path.write_bytes(header + (reflectance * white).tobytes() + flag + white.tobytes())
    return path


def write_cube(path, cube, bands, *, interleave="bsq", offset=0, **entries):
    """`cube` is lines × samples × bands, in the type and byte order to store. Keys have _ for spaces."""
    order = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave]
    path.with_suffix(".img").write_bytes(bytes(offset) + cube.transpose(order).tobytes())
    header = dict(zip(("lines", "samples", "bands"), cube.shape, strict=True))
    header |= {
        "header_offset": offset,
        "data_type": {"i2": 2, "f4": 4, "f8": 5, "u2": 12}[cube.dtype.str[1:]],
    }
    header |= {
        "interleave": interleave,
        "byte_order": int(cube.dtype.str[0] == ">"),
        "wavelength": bands,
    } | entries
    header = {key: value for key, value in header.items() if value is not None}
    cells = {
        key: f"{{{', '.join(map(str, value))}}}" if np.ndim(value) else value for key, value in header.items()
    }
    path.write_text(
        "ENVI\n" + "".join(f"{key.replace('_', ' ')} = {value}\n" for key, value in cells.items())
    )
    return path


def plain(spectra):
    return pd.DataFrame(spectra.values, spectra.samples.index, spectra.bands)


def invented_soils(n, *, seed=0, noise=2e-4, group_size=1, group_effect=0.0):
    """Spectra that darken with `som`, at every 20 nm.

    Each `profile` has its own fine features, and its own error in `som` of the size `group_effect`.
    """
    rng = np.random.default_rng(seed)
    bands = np.arange(400.0, 2460, 20)
    profile = np.arange(n) // group_size
    level = rng.lognormal(0.8, 0.45, n)
    organic = np.exp(-(((bands - 650) / 450) ** 2)) + 0.2 * np.exp(-(((bands - 2300) / 70) ** 2))
    minerals = np.sin(bands / np.linspace(25, 400, 30)[:, None])
    absorption = 0.3 * np.outer(np.log1p(level), organic) + rng.normal(0, 0.004, (n, 30))[profile] @ minerals
    values = (0.25 + bands / 8000) * np.exp(-absorption) + rng.normal(0, noise, absorption.shape)
    som = level * np.exp(rng.normal(0, 0.06, n) + rng.normal(0, group_effect, n)[profile])
    samples = pd.DataFrame({"som": som.round(2)}, [f"S{seed}-{number}" for number in range(n)])
    if group_size > 1:
        samples["profile"] = [f"P{number}" for number in profile]
    return sp.Spectra(values, bands, samples=samples)


def rmse(predicted, measured):
    return np.sqrt(np.mean((np.asarray(predicted) - np.asarray(measured)) ** 2))


def covered(table, measured):
    return (table["lower"].to_numpy() <= np.asarray(measured)) & (
        np.asarray(measured) <= table["upper"].to_numpy()
    )
