import numpy as np
import pytest

import spectra as sp
from tests.helpers import close, invented_soils, rmse, thrice

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
SOILS = invented_soils(120)
NEW = invented_soils(300, seed=1)


def typed(changes):
    soils = SOILS.replace(samples=SOILS.samples.copy())
    for row, value in changes.items():
        soils.samples.iloc[row, 0] = value
    return soils


def error_of(model):
    return rmse(model.assess(NEW)["prediction"], NEW.samples.som)


@pytest.fixture(scope="module")
def clean():
    return sp.calibrate(SOILS, "som", cv=None)


def test_clean_values_are_all_used(clean):
    assert clean.suspects_["used"].all()


TRUE = SOILS.samples.som.to_numpy()
MISTAKES = {
    "10 times too large": {5: TRUE[5] * 10},
    "10 times too small": {5: TRUE[5] / 10},
    "100 times too large": {5: TRUE[5] * 100},
    "code for a missing": {5: -99, 50: -99},
    "a code for": {5: -999.99, 50: 9999},
    "a code": {5: -9999, 50: -1},
    "code": dict.fromkeys(range(0, 120, 4), -99),
    "impossible": {5: -3.2},
}


@pytest.mark.parametrize("reason", MISTAKES)
def test_a_wrong_value_is_named_and_costs_nothing(reason):
    changes = MISTAKES[reason]
    model = sp.calibrate(typed(changes), "som", cv=None)
    wrong = model.suspects_[~model.suspects_["used"]]
    assert set(wrong.index) == set(SOILS.samples.index[list(changes)])
    assert wrong["reason"].str.contains(reason).all()
    without = sp.calibrate(typed(dict.fromkeys(changes, np.nan)), "som", cv=None)
    close(error_of(model), error_of(without))


def test_the_score_is_shown_with_and_without_a_wrong_value(tmp_path):
    with pytest.warns(sp.SpectraWarning, match="'S0-5'"):
        model = sp.calibrate(typed({5: TRUE[5] * 100}), "som", cv=3)
    model.report(tmp_path / "report.html")
    assert model.validation_.metrics["r2"] > 0.9
    assert model.validation_.baseline.metrics["r2"] > 0.9
    assert model.validation_.with_suspects["r2"] < 0.1
    assert "100 times too large" in repr(model.summary())
    assert "100 times too large" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_suspects_can_be_kept(clean):
    model = sp.calibrate(typed({5: TRUE[5] * 100}), "som", cv=None, suspects="keep")
    assert model.suspects_.loc["S0-5", "used"]
    assert model.n_samples_ == 120
    assert error_of(model) > 1.2 * error_of(clean)


def test_a_swap_is_listed_and_kept():
    low, high = np.argsort(TRUE)[[15, -15]]
    suspects = sp.calibrate(typed({low: TRUE[high], high: TRUE[low]}), "som", cv=None).suspects_
    assert set(suspects.index[:2]) == set(SOILS.samples.index[[low, high]])
    assert suspects["used"].all()


@pytest.mark.parametrize("som", [25, 45, 70])
def test_a_peat_among_mineral_soils_is_kept(soils, som):
    soils.values[0] *= np.interp(soils.bands, [420, 900, 1700, 2500], [0.25, 0.35, 0.75, 0.55])
    soils.samples.iloc[0, 0] = som
    assert sp.calibrate(soils, "som", cv=None).n_samples_ == 125


def test_replicates_do_not_vouch_for_their_value():
    scans = thrice(typed({5: TRUE[5] * 10}))
    assert sp.calibrate(scans, "som", cv=None).suspects_.index[0] == "S0-5"
    assert scans.check().set_index("check").loc["lab values", "samples"] == ("S0-5",)


def test_check_and_the_study_name_wrong_values():
    soils = typed({5: TRUE[5] * 10, 50: -99})
    assert set(soils.check().set_index("check").loc["lab values", "samples"]) == {"S0-5", "S0-50"}
    assert "lab values" not in SOILS.check()["check"].tolist()
    with pytest.raises(ValueError, match="'S0-50' has -99"):
        sp.compare_transforms(soils, "som", permutations=0)
    with pytest.warns(sp.SpectraWarning, match="look wrong: 'S0-50' .*'S0-5' "):
        sp.compare_transforms(typed({5: TRUE[5] * 10, 50: -1}), "som", permutations=0)


def test_cross_validation_names_a_slipped_value():
    with pytest.warns(sp.SpectraWarning, match="look wrong: 'S0-5' "):
        found = sp.cross_validate(sp.PLS(5), typed({5: TRUE[5] * 10}), "som", cv=3)
    assert "They are in this score" in found.notes[-1]


def test_a_model_file_names_suspects_only_when_asked_to(tmp_path):
    sp.calibrate(typed({5: -99}), "som", cv=None).save(tmp_path / "m")
    assert b"S0-5" not in (tmp_path / "m").read_bytes()
    assert sp.load(tmp_path / "m").suspects_["value"].iloc[0] == -99


@pytest.mark.parametrize(
    ("target", "changes"), [("tc", None), ("tc", [-99, -99]), ("tc", [9999, -999.99]), ("clay", [450])]
)
def test_mistakes_in_a_public_set(shared, target, changes):
    soils = sp.read(shared / "soils/geeves.csv.gz")
    rows = [int(np.argmin(np.abs(soils.samples.tc - 1.63)))] if changes is None else [20, 200][: len(changes)]
    soils.samples[target] = soils.samples[target].astype(float)
    soils.samples.iloc[rows, soils.samples.columns.get_loc(target)] = changes or 163
    suspects = sp.calibrate(soils, target, cv=None).suspects_
    assert set(suspects.index[~suspects["used"]]) == set(soils.samples.index[rows])
    findings = soils.check()
    named = findings.loc[findings["finding"].str.startswith(f"Column {target!r}"), "samples"].item()
    assert set(named) == set(soils.samples.index[rows])
