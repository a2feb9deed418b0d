import numpy as np
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, plain


def test_a_frame_recalculated_in_pandas_loses_its_label(coarse):
    model, absorbance = sp.PLS(6).fit(coarse, "som"), -np.log10(coarse.to_frame(samples=False))
    close([model.predict(absorbance[row : row + 1])[0] for row in range(20)], model.predict(coarse)[:20])


def test_unlabelled_values_of_another_kind_are_refused(coarse):
    narrow = t.Trim(1100, 1800).transform(coarse)
    model = sp.PLS(4).fit(t.Absorbance().transform(narrow), "som")
    close(model.predict(-np.log10(plain(narrow))), model.predict(narrow))
    with pytest.raises(ValueError, match="upside down"):
        model.predict(plain(narrow))
    with pytest.raises(ValueError, match="percent"):
        model.predict(narrow.values * 100)
    few = plain(coarse).iloc[:, [7, 24, 90]]
    with pytest.raises(ValueError, match="fractions"):
        sp.OLS().fit(few, coarse.samples.som).predict(few * 100)
    with pytest.raises(ValueError, match=r"read\('new'\)"):
        model.assess("new")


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
