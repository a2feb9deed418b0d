import inspect
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from spectra.base import applicability, assessment, intervals
from spectra.calibration import binning, blend_fitting, pretreatments, views
from spectra.calibration.pretreatments import Operation, Pretreatment
from spectra.model_file.kinds import KINDS
from tests.helpers import close, thrice
from tests.model_file.models import REFERENCE, made_up, new_spectra

STORED = REFERENCE / "format2" / "one_of_each.spectra"


def tree_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))["model"]


def records_in(tree):
    """Every JSON object in a tree."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for part in tree:
            yield from records_in(part)


def key_sets(path):
    return {frozenset(record) for record in records_in(tree_of(path)) if len(record) > 1}


def test_a_new_process_predicts_the_same(models, tmp_path):
    sp.save(models, tmp_path / "all.spectra")
    new_spectra().save(tmp_path / "new.csv")
    code = "import spectra as sp; sp.assess(sp.load('all.spectra'), sp.read('new.csv')).to_csv('out.csv')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    expected = sp.assess(models, new_spectra()).select_dtypes(["number", "bool"])
    close(pd.read_csv(tmp_path / "out.csv")[expected.columns], expected, 1e-10)


def test_the_stored_file_gives_its_predictions():
    expected = pd.read_csv(STORED.with_suffix(".csv"), index_col=0)
    expected = expected.loc[:, ~expected.columns.str.endswith("reason")]
    close(sp.assess(sp.load(STORED), new_spectra())[expected.columns], expected, 1e-9)


def test_the_format_has_not_changed_unnoticed(models, tmp_path):
    sp.save(models, tmp_path / "all.spectra")
    assert key_sets(tmp_path / "all.spectra") == key_sets(STORED)


def test_every_kind_is_saved_and_opened(models, tmp_path):
    sp.save(models, tmp_path / "all.spectra")
    saved = {record["kind"] for record in records_in(tree_of(tmp_path / "all.spectra")) if "fit" in record}
    assert saved == set(KINDS)


@pytest.fixture
def rename_every_class():
    modules = [module for name, module in sys.modules.items() if name.startswith("spectra.")]
    classes = {item for module in modules for item in vars(module).values() if inspect.isclass(item)}
    names = {cls: cls.__name__ for cls in classes if cls.__module__.startswith("spectra.")}

    def rename():
        for number, cls in enumerate(names):
            cls.__name__ = f"Renamed{number}"

    yield rename
    for cls, name in names.items():
        cls.__name__ = name


def test_renaming_every_class_changes_no_byte(models, tmp_path, rename_every_class):
    sp.save(models, tmp_path / "before")
    rename_every_class()
    sp.save(models, tmp_path / "after")
    assert (tmp_path / "after").read_bytes() == (tmp_path / "before").read_bytes()


def test_no_constant_of_the_code_moves_a_saved_blend(models, tmp_path, monkeypatch):
    models["blend"].save(tmp_path / "m")
    expected = models["blend"].assess(new_spectra())
    for module in (applicability, assessment, binning, blend_fitting, intervals, pretreatments, views):
        for name, value in vars(module).items():
            if name.isupper() and isinstance(value, float | Operation | Pretreatment):
                monkeypatch.setattr(module, name, None)
    pd.testing.assert_frame_equal(sp.load(tmp_path / "m").assess(new_spectra()), expected)


def test_ids_are_saved_only_when_asked_for(models, tmp_path):
    sp.save(models, tmp_path / "without")
    sp.save(models, tmp_path / "with", keep_ids=True)
    assert b"Plot-" not in (tmp_path / "without").read_bytes()
    assert sp.load(tmp_path / "with")["blend"].validation_.table.index[3] == "Plot-3"


def test_notes_name_samples_only_when_asked_to(tmp_path):
    scans = thrice(made_up(20, 1))
    scans.values[4] = 0.99
    with pytest.warns(sp.SpectraWarning):
        model = sp.calibrate(scans, "som", cv=2)
    model.save(tmp_path / "without")
    model.save(tmp_path / "with", keep_ids=True)
    assert b"Plot-" not in (tmp_path / "without").read_bytes()
    assert "'Plot-1'" in repr(sp.load(tmp_path / "with").summary())


def test_pairs_are_still_matched_without_their_ids(tmp_path):
    dry = made_up(12, 0)
    wet = dry.replace(values=dry.values**1.2)[::-1]
    model = make_pipeline(t.EPO(dry, wet, 1), sp.PLS(2)).fit(dry, "som")
    sp.save(model, tmp_path / "m")
    close(clone(sp.load(tmp_path / "m")).fit(dry, "som").predict(wet), model.predict(wet))


@pytest.mark.parametrize("model", [sp.Stepwise(), sp.PLS(cv=GroupKFold(3))], ids=repr)
def test_tables_factors_and_splitters_survive(model, r, tmp_path):
    X = r["x"][["a", "d", "use"]].set_axis(pd.date_range("2020", periods=36))
    model.fit(X, r["x"].y.to_numpy()).save(tmp_path / "m", keep_ids=True)
    assert repr(sp.load(tmp_path / "m").summary()) == repr(model.summary())
    close(sp.load(tmp_path / "m").predict(X), model.predict(X))


def test_a_loaded_pls_can_be_fitted_again(coarse, tmp_path):
    sp.PLS(cv=KFold(3)).fit(coarse, "som").save(tmp_path / "m")
    assert clone(sp.load(tmp_path / "m")).fit(coarse, "som").errors_.n_folds == 3


def test_a_loaded_equation_assesses(models, tmp_path):
    models["equation"].save(tmp_path / "m")
    pd.testing.assert_frame_equal(
        sp.load(tmp_path / "m").assess(new_spectra()), models["equation"].assess(new_spectra())
    )


def test_a_step_that_learns_nothing_is_saved_unfitted(tmp_path):
    sp.save(t.Derivative(2, 35), tmp_path / "m")
    assert sp.load(tmp_path / "m").get_params() == {"order": 2, "window": 35, "degree": 2}


def test_lab_sheets_stay_out_of_the_file(coarse, tmp_path):
    coarse.samples["owner"] = "Farmer Private"
    wet = coarse.replace(values=coarse.values**1.2)
    model = make_pipeline(t.EPO(coarse, wet.to_frame()), sp.PLS(2)).fit(coarse, "som")
    sp.save(model, tmp_path / "m", keep_ids=True)
    assert b"Private" not in (tmp_path / "m").read_bytes()


class UsersSNV(t.SNV):
    pass


@pytest.mark.parametrize(
    ("model", "cause"),
    [(sp.PLS(), "not fitted"), (make_pipeline(t.SNV(), Ridge()), "Ridge"), (UsersSNV(), "UsersSNV")],
)
def test_a_refused_save_keeps_the_old_file(model, cause, tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(ValueError, match=cause):
        sp.save(model, tmp_path / "m")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_workbook_is_no_place_for_a_model(models, tmp_path):
    with pytest.raises(ValueError, match=r"\.spectra"):
        models["stepwise"].save(tmp_path / "lab.xlsx")
