import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra import transforms as t
from spectra.samples.targets import find_target
from tests.helpers import close, invented_soils

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


@pytest.fixture
def with_limits(tmp_path):
    soils = invented_soils(150)
    is_low = (soils.samples.som < 1.5).to_numpy()
    soils.samples.astype(object).mask(is_low[:, None], "<1,5").to_csv(tmp_path / "lab.csv", index_label="id")
    soils.replace(samples=soils.samples[[]]).save(tmp_path / "scans.csv")
    return sp.read(tmp_path / "scans.csv", lab=tmp_path / "lab.csv"), is_low


def test_values_below_a_limit_are_used(with_limits):
    soils, is_low = with_limits
    found = sp.calibrate(soils, "som", cv=3).validation_
    assert found.metrics["n"] == 150
    assert found.predictions[is_low].mean() < 1.3
    assert f"{is_low.sum()} samples below a detection limit" in repr(found)


def test_limits_survive_saving_and_are_found_from_the_column_itself(with_limits, tmp_path):
    soils, is_low = with_limits
    soils.save(tmp_path / "all.csv")
    soils = sp.read(tmp_path / "all.csv")
    close(find_target(soils, soils.samples.som).values[is_low], 0.75)


def test_limits_are_read_from_a_target_of_text(coarse):
    y = coarse.samples.som.astype(object).mask(coarse.samples.som < 2, "< 2")
    close(find_target(coarse, y).values, coarse.samples.som.mask(coarse.samples.som < 2, 1))


def test_limits_are_not_put_among_transformed_values(with_limits):
    soils, is_low = with_limits
    assert np.isnan(find_target(soils, np.log10(soils.samples.som)).values[is_low]).all()


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (np.log10, "log10(som)"),
        (np.log, "ln(som)"),
        (np.sqrt, "sqrt(som)"),
        (lambda y: y * 10, "f(som)"),
        (lambda y: y.clip(upper=5), "som"),
    ],
)
def test_a_recalculated_column_does_not_keep_its_name(coarse, change, name):
    assert sp.Stepwise(max_terms=1).fit(coarse, change(coarse.samples.som)).equation_.startswith(f"{name} = ")


def test_each_target_has_its_own_unit(coarse):
    models = sp.calibrate(coarse[:20], ["som", "ph"], cv=None, target_unit={"som": "%"})
    assert [model.target_unit for model in models.values()] == ["%", None]
    with pytest.warns(sp.SpectraWarning, match="may not suit all"):
        assert sp.calibrate(coarse[:20], ["som", "ph"], cv=None, target_unit="%")["ph"].target_unit is None


def test_a_table_of_unknown_quantity_is_asked_about(coarse):
    narrow = t.Trim(1100, 1700).transform(coarse)
    with pytest.raises(ValueError, match="quantity="):
        sp.compare_transforms(
            pd.DataFrame(narrow.values, columns=narrow.bands), coarse.samples.som.to_numpy()
        )


READERS = {
    "fit": lambda soils, y: sp.PLS(3).fit(soils, y),
    "cross_validate": lambda soils, y: sp.cross_validate(sp.PLS(3), soils, y, cv=3),
    "validate": lambda soils, y: sp.validate(sp.PLS(3).fit(invented_soils(30, seed=1), "som"), soils, y),
}


@pytest.mark.parametrize("code", [-9, -99, -99.9, 999, 9999])
@pytest.mark.parametrize("reader", READERS)
def test_a_plain_code_is_refused_by_name(reader, code):
    soils = invented_soils(40)
    y = soils.samples.som.to_numpy().copy()
    y[[4, 9]] = code
    with pytest.raises(ValueError, match=f"'S0-4' has {code} .* 'S0-9'"):
        READERS[reader](soils, y)


@pytest.mark.parametrize(
    "y",
    [
        [-28.1, -26.0, -24.3, -19.5, -13.2, -9.0],
        [-120.0, -99.0, -85.0, -71.0, -66.0, -60.0],
        [-1.0, 0.1, 0.3, 0.4, 0.9, 1.2],
        [2.0, 5.0, 8.0, 11.0, 20.0, 99.0],
        [-1.0, 1.0, 1.0, -1.0, 1.0, 1.0],
    ],
)
def test_measurements_that_resemble_codes_are_used(y):
    close(find_target(invented_soils(6), np.array(y)).values, y)


def test_values_above_a_limit_stand_at_the_median_of_an_exponential_tail():
    y = pd.Series(-np.log(np.linspace(1, 0, 1000, endpoint=False)))
    found = find_target(np.zeros((1000, 1)), y.astype(object).mask(y > 2, "> 2"))
    assert found.values[y > 2] == pytest.approx(2 + np.log(2), abs=0.02)


def test_values_above_a_limit_lessen_the_bias_and_are_noted():
    soils = invented_soils(150)
    som = soils.samples.som
    is_high = som > 3
    blank = soils.replace(samples=pd.DataFrame({"som": som.mask(is_high)}))
    with_limits = soils.replace(samples=blank.samples.assign(som_above=np.where(is_high, 3, np.nan)))
    found = sp.cross_validate(sp.PLS(5), with_limits, "som", cv=3)
    without = sp.PLS(5).fit(blank, "som").predict(soils)
    assert abs((found.predictions - som).mean()) < abs((without - som).mean())
    assert f"{is_high.sum()} samples above a limit" in repr(found)


def test_values_above_a_limit_survive_reading(tmp_path):
    soils = invented_soils(60)
    is_high = soils.samples.som > 3
    soils.samples.astype(object).mask(soils.samples > 3, ">3").to_csv(tmp_path / "lab.csv", index_label="id")
    soils.replace(samples=soils.samples[[]]).save(tmp_path / "scans.csv")
    found = find_target(sp.read(tmp_path / "scans.csv", lab=tmp_path / "lab.csv"), "som")
    assert found.is_above_limit.tolist() == is_high.tolist()
