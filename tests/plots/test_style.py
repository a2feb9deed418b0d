import io

import matplotlib
import pandas as pd
import pytest

from spectra.plots import style
from spectra.plots.components import plot_by_name


def test_dollar_signs_in_a_name_stay_text():
    name = "cost in $ per $_ha"
    ax = plot_by_name(pd.DataFrame({"value": [1.0]}, index=[name]), name, None)
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(drawing, format="svg")
    assert drawing.getvalue().count(f">{name}</text>") == 2


def test_too_few_axes_for_the_panels_are_refused():
    with pytest.raises(ValueError, match="3 panels, but ax holds 1"):
        style.panels(3, style.axes(None), (3, 3))
