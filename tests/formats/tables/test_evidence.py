"""A table is read as it was meant, or refused: never otherwise."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.formats.tables.random_tables import lab_table, outcome, read_or_none, table_of_spectra


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"
    tables = map(table_of_spectra, range(200))
    return pd.DataFrame([{"n_bands": len(table.bands), "outcome": outcome(table, path)} for table in tables])


def test_no_random_layout_is_misread(outcomes):
    assert list(outcomes.index[outcomes.outcome == "different"]) == []


def test_nearly_all_random_layouts_with_many_bands_are_read(outcomes):
    assert (outcomes.outcome[outcomes.n_bands >= 20] == "equal").mean() >= 0.98


def test_lab_tables_are_refused(tmp_path):
    assert [seed for seed in range(200) if read_or_none(lab_table(seed), tmp_path / "t.csv")] == []


@pytest.mark.parametrize(
    "headers", [[2018, 2019, 2020, 2021, 2022], [0.25, 0.5, 1.0, 2.0], [100, 330, 1000, 15000]]
)
def test_years_sieves_and_suctions_are_no_bands(headers):
    with pytest.raises(sp.ReadError, match="no spectra"):
        sp.read(pd.DataFrame(np.random.default_rng(0).uniform(5, 40, (30, len(headers))), columns=headers))


def test_noise_under_clear_band_headers_is_read():
    noise = np.random.default_rng(0).uniform(0, 1, (30, 4))
    assert np.array_equal(sp.read(pd.DataFrame(noise, columns=[500, 600, 700, 800])).values, noise)


@pytest.fixture
def ambiguous(tmp_path):
    (tmp_path / "t.csv").write_text("plot,500,600,700\n410,.1,.2,.3\n420,.2,.3,.4\n430,.3,.4,.5\n")
    return tmp_path / "t.csv"


def test_a_tie_names_both_readings(ambiguous):
    with pytest.raises(
        sp.ReadError, match=r"rows, with the bands 500.*columns, with the bands 410.*id_column="
    ):
        sp.read(ambiguous)


@pytest.mark.parametrize(
    ("stated", "first_band"),
    [({"id_column": "plot"}, 500), ({"bands": [500, 600, 700]}, 500), ({"bands": [410, 420, 430]}, 410)],
)
def test_the_user_settles_a_tie(ambiguous, stated, first_band):
    assert sp.read(ambiguous, **stated).bands[0] == first_band


def test_every_table_in_the_shared_inputs_gives_what_is_expected(shared):
    expected = pd.read_csv(shared / "inputs/expected.csv")
    for row in expected[~expected.path.str.endswith((".sli", ".jdx"))].itertuples():
        found = sp.read(shared / "inputs" / row.path)
        assert found.values.shape == (row.n_spectra, row.n_bands), row.path
        assert found.quantity in (row.quantity, "unknown" if row.may_be_unknown else None), row.path
        assert found.values[0, found.bands == row.probe_x] == pytest.approx(row.probe_value, abs=1e-4), (
            row.path
        )
