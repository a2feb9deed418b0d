import numpy as np
import pytest

from spectra import transforms as t
from tests.helpers import close

FORMULAS = {
    t.Log: np.log10,
    t.Reciprocal: lambda R: 1 / R,
    t.Sqrt: lambda R: R**0.5,
    t.Absorbance: lambda R: -np.log10(R),
    t.KubelkaMunk: lambda R: (1 - R) ** 2 / (2 * R),
}


@pytest.mark.parametrize("step", FORMULAS)
def test_each_step_equals_its_formula(coarse, step):
    close(step().fit_transform(coarse), FORMULAS[step](coarse.values))


@pytest.mark.parametrize("step", [t.Absorbance, t.KubelkaMunk])
def test_reflectance_undoes_a_conversion(coarse, step):
    close(t.Reflectance().transform(step().transform(coarse)), coarse.values)


def test_percent_is_refused_by_name(coarse):
    with pytest.raises(ValueError, match="percent"):
        t.KubelkaMunk().transform(coarse.replace(values=coarse.values * 100))


def test_a_negative_value_is_refused_with_its_place_and_a_remedy(coarse):
    coarse.values[2, 0] = -0.003
    with pytest.raises(ValueError, match=r"'3' has -0.003 at 420 nm.*Trim\(440, 2500\)"):
        t.Log().transform(coarse)
