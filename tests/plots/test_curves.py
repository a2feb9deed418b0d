import numpy as np
import pytest

from spectra.plots.curves import plot_curve, plot_spectra
from tests.helpers import close

BANDS = np.array([400.0, 410, 420, 900, 910, 920])
RUNS = [slice(0, 3), slice(3, 6)]
VALUES = np.linspace(0.1, 0.6, 6)


@pytest.mark.parametrize(
    ("unit", "label", "descending"),
    [("nm", "Wavelength (nm)", False), ("cm-1", "Wavenumber (cm$^{-1}$)", True)],
)
def test_the_axis_names_its_unit_and_runs_the_customary_way(unit, label, descending):
    ax = plot_curve(VALUES, BANDS, RUNS, unit, "VIP", None)
    assert ax.get_xlabel() == label
    assert ax.xaxis_inverted() == descending


def test_a_second_curve_does_not_turn_the_wavenumbers_back():
    ax = plot_curve(VALUES, BANDS, RUNS, "cm-1", "VIP", None)
    plot_curve(VALUES, BANDS, RUNS, "cm-1", "VIP", ax)
    assert ax.xaxis_inverted()


def test_a_curve_stops_at_a_gap():
    ax = plot_curve(VALUES, BANDS, RUNS, "nm", "VIP", None)
    close(ax.lines[0].get_ydata(), [0.1, 0.2, 0.3, np.nan, 0.4, 0.5, 0.6])


def test_a_figure_says_when_it_leaves_spectra_out():
    ax = plot_spectra(np.tile(VALUES, (1200, 1)), BANDS, RUNS, "nm", "reflectance", None, None)
    assert len(ax.collections[0].get_paths()) == 500
    assert "500 of 1,200 spectra" in ax.get_title(loc="right")
