import numpy as np
import pytest

import spectra as sp
from tests.helpers import invented_soils

IS_TOPSOIL = np.arange(160) % 4 == 0


def labelled(kind, seed=0):
    soils = invented_soils(160, seed=seed, group_size=4, group_effect=0.3)
    lab = soils.samples
    number = np.arange(160) // 4
    tables = {
        "column": lab,
        "grid": lab[["som"]].assign(x=0.125 + number // 8, y=0.125 + number % 8),
        "ids": lab[["som"]].set_axis([f"P{row // 4}_{row % 4}" for row in range(160)]),
    }
    return soils.replace(samples=tables[kind])


@pytest.mark.parametrize(
    ("kind", "groups"),
    [("column", None), ("column", "profile"), ("grid", None), ("grid", ["x", "y"]), ("ids", None)],
)
def test_other_layers_of_training_profiles_are_not_independent(kind, groups, tmp_path):
    soils = labelled(kind)
    sp.GaussianProcess().fit(soils[~IS_TOPSOIL], "som", groups).save(tmp_path / "m")
    with pytest.warns(sp.SpectraWarning, match="of these samples share"):
        result = sp.validate(sp.load(tmp_path / "m"), soils[IS_TOPSOIL], "som")
    assert result.method == "Not independent"


def test_new_profiles_are_independent():
    soils = labelled("column")
    model = sp.GaussianProcess().fit(soils[:120], "som")
    assert sp.validate(model, soils[120:], "som").method == "Independent set"


def test_another_campaign_with_the_same_labels_is_independent():
    model = sp.GaussianProcess().fit(labelled("column"), "som")
    result = sp.validate(model, labelled("column", seed=1), "som")
    assert result.method == "Independent set"
    assert "count as new groups" in result.notes[-1]
