import numpy as np
import pytest

import spectra as sp
from tests.helpers import close, covered, rmse

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


@pytest.fixture
def shuffled(coarse):
    return coarse[np.random.default_rng(0).permutation(125)]


def error(model, soils):
    return rmse(model.predict(soils), soils.samples["som"])


def test_ten_values_are_enough_and_nine_are_not(shuffled):
    assert sp.calibrate(shuffled[:10], "som").validation_.metrics["n"] == 10
    with pytest.raises(ValueError, match="10"):
        sp.calibrate(shuffled[:9], "som")


def test_intervals_hold_for_the_unanalysed_soils(coarse):
    som = coarse.samples["som"]
    shares = []
    for seed in range(8):
        is_analysed = np.random.default_rng(seed).permutation(125) < 20
        model = sp.calibrate(coarse, som.where(is_analysed), cv=None)
        shares.append(covered(model.assess(coarse[~is_analysed]), som[~is_analysed]))
    assert 0.85 < np.mean(shares) < 0.97


@pytest.mark.parametrize(("n", "share"), [(40, 1), (41, 79 / 80), (80, 0.5), (119, 1 / 80), (120, 0)])
def test_the_weight_passes_evenly_from_the_averaged_members_to_the_stacked(shuffled, n, share):
    members = sp.Calibrator().fit(shuffled[:n], "som", groups=False).members_
    close(members.query("kind == 'averaged'")["weight"].sum(), share)


def test_a_library_helps_though_its_laboratory_reads_higher(shuffled):
    library = shuffled[:70]
    library = library.replace(samples=library.samples * 1.3 + 1)
    local, test = shuffled[70:82], shuffled[82:]
    helped = sp.calibrate(local, "som", library=library, cv=None)
    assert error(helped, test) < 0.85 * error(sp.calibrate(local, "som", cv=None), test)


def test_a_library_of_shuffled_values_does_no_harm(shuffled):
    library = shuffled[:70]
    library = library.replace(samples=library.samples.assign(som=library.samples["som"].to_numpy()[::-1]))
    local, test = shuffled[70:90], shuffled[90:]
    misled = sp.calibrate(local, "som", library=library, cv=None)
    assert error(misled, test) < 1.05 * error(sp.calibrate(local, "som", cv=None), test)


def test_a_model_with_a_library_on_another_grid_is_saved_whole(soils, shuffled, tmp_path):
    model = sp.calibrate(shuffled[:15], "som", library=soils[:50], cv=3)
    model.save(tmp_path / "m.spectra")
    model.report(tmp_path / "m.html")
    columns = ["prediction", "lower", "upper"]
    close(sp.load(tmp_path / "m.spectra").assess(shuffled)[columns], model.assess(shuffled)[columns])


def test_a_library_without_the_target_is_refused(shuffled):
    with pytest.raises(ValueError, match="library has no column 'som'"):
        sp.calibrate(shuffled[:15], "som", library=shuffled.replace(samples=shuffled.samples[["ph"]]))


def test_the_methods_paragraph_of_few_values_claims_no_logarithm(shuffled, tmp_path):
    sp.calibrate(shuffled[:15], "som", cv=None).report(tmp_path / "som.html")
    assert "target untransformed and as its square root" in (tmp_path / "som.html").read_text("utf-8")
