"""Spectra as the tables that people save, and the check that one reads back."""

import pandas as pd

from tests.helpers import close


def first_dozen(spectra):
    """Twelve soils, with ids that are not ASCII."""
    some = spectra[:12]
    ids = pd.Index([f"Å{number}" for number in range(12)], name="id")
    return some.replace(samples=some.samples.set_axis(ids))


def in_rows(spectra, label="{:g}".format):
    values = pd.DataFrame(spectra.values, spectra.samples.index, map(label, spectra.bands))
    return pd.concat([spectra.samples, values], axis=1)


def in_columns(spectra):
    return pd.DataFrame(spectra.values.T, pd.Index(spectra.bands, name="Wavelength"), spectra.samples.index)


def in_long_form(spectra):
    return in_columns(spectra).melt(ignore_index=False, value_name="reflectance").reset_index()


def assert_same(found, expected, *, lab=True):
    close(found, expected)
    close(found.bands, expected.bands)
    assert found.unit == expected.unit
    assert found.quantity == expected.quantity
    assert list(found.samples.index) == list(expected.samples.index)
    if lab:
        close(found.samples[["som", "ph", "clay"]], expected.samples)
