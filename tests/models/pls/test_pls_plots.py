import pytest

import spectra as sp

NINE = list("abcdefghi")


@pytest.mark.parametrize(
    "plot", ["scores", "t_u", "loadings", "correlation_circle", "vip", "coefficients", "errors"]
)
def test_plots_have_labels_for_spectra_and_for_tables(coarse, r, plot):
    of_spectra = sp.PLS(3).fit(coarse, "som")
    of_table = sp.PLS(3, scale=True).fit(r["x"][NINE], r["Y"])
    for fit in (of_spectra, of_table):
        ax = getattr(fit, f"plot_{plot}")()
        ax.figure.canvas.draw()
        assert ax.has_data()
        assert ax.get_xlabel() or ax.get_ylabel()


def test_colors_of_the_wrong_length_are_refused(coarse):
    with pytest.raises(ValueError, match="a value for each sample"):
        sp.PLS(3).fit(coarse, "som").plot_scores(color=[1, 2, 3])
