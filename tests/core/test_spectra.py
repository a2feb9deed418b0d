import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, noise, thrice


def test_rows_are_chosen_by_mask_position_or_slice(soils):
    rich = soils[soils.samples.som > 4]
    assert rich.samples.som.min() > 4 and len(rich) == (soils.samples.som > 4).sum()
    assert soils[[3, 1]].samples.index.tolist() == ["4", "2"]
    close(soils[2:4, ...], soils.values[2:4])


def test_averaging_reports_the_spread():
    scans = sp.Spectra(
        [[0.1, 0.2], [0.5, 0.5], [0.3, 0.4]], [500, 600], samples=pd.DataFrame(index=list("aba"))
    )
    means = scans.average_replicates()
    close(means, [[0.2, 0.3], [0.5, 0.5]])
    close(means.samples.loc["a", ["n_scans", "replicate_sd"]], [2, np.sqrt(0.02)])


def test_users_text_is_escaped_in_the_display():
    samples = pd.DataFrame({"<b>": ["<script>"]}, ["<i>"])
    html = sp.Spectra([0.1, 0.2], [500, 600], samples=samples)._repr_html_()
    assert "&lt;script&gt;" in html and not any(tag in html for tag in ("<script>", "<b>", "<i>"))


def test_plots_leave_gaps_open(soils):
    ax = t.DropBands([(1350, 1450)]).transform(soils).plot(color="som")
    assert np.isnan(ax.collections[0].get_paths()[0].vertices).any()


@given(
    st.lists(st.integers(0, 11), min_size=12, max_size=40).filter(lambda g: len(set(g)) > 1),
    st.integers(2, 10),
)
def test_folds_test_each_row_once_and_keep_groups_whole(groups, cv):
    groups = np.array(groups)
    folds = sp.folds(np.zeros((len(groups), 1)), groups=groups, cv=cv)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


def test_a_splitter_that_divides_replicates_is_refused():
    scans = noise(12, 30, replicates=3)
    assert len(sp.folds(scans, cv=GroupKFold(3))) == 3
    with pytest.raises(ValueError, match="divides replicates"):
        sp.cross_validate(sp.PLS(1), scans, "y", cv=KFold(3, shuffle=True, random_state=0))


def test_metrics_follow_their_definitions(coarse):
    model = sp.PLS(3).fit(coarse[:60], "som")
    y, p = coarse.samples.som.to_numpy()[60:], model.predict(coarse[60:])
    rmse = np.sqrt(np.mean((p - y) ** 2))
    ccc = 2 * np.cov(y, p, ddof=0)[0, 1] / (y.var() + p.var() + (y.mean() - p.mean()) ** 2)
    expected = [1 - rmse**2 / y.var(), rmse, np.abs(p - y).mean(), (p - y).mean(), y.std(ddof=1) / rmse]
    expected += [np.subtract(*np.percentile(y, [75, 25])) / rmse, ccc, 65, 0]
    close(sp.validate(model, coarse[60:], "som").metrics, expected)
    assert sp.validate(model, thrice(coarse[60:]), "som").metrics["n"] == 65


class TestAModelChecksItsInput:
    @pytest.fixture
    def model(self, soils):
        return sp.PLS(5).fit(t.Resample(np.arange(500, 2400, 4)).transform(soils), "som")

    def test_absorbance_and_finer_or_shifted_grids_are_converted(self, model, soils):
        expected = model.predict(soils)
        close(model.predict(t.Absorbance().transform(soils)), expected)
        close(model.predict(t.Resample(np.arange(450, 2450, 4)).transform(soils)), expected, 0.01)

    @pytest.mark.parametrize(
        ("change", "cause"),
        [
            (lambda s: s.replace(values=s.values * 100), "percent"),
            (lambda s: s.replace(values=s.values * 9000, quantity="counts"), "counts"),
            (t.Trim(420, 2000).transform, "2004–2396 nm"),
            (t.DropBands([(1350, 1450)]).transform, "1352–1448 nm"),
            (t.Resample(np.arange(421, 2500, 10)).transform, "coarser.*Resample"),
            (t.SNV().transform, "SNV"),
        ],
    )
    def test_the_rest_is_refused_by_name(self, model, soils, change, cause):
        with pytest.raises(ValueError, match=cause):
            model.predict(change(soils))
