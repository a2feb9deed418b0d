"""MATLAB files, and how a matrix finds its axis."""

import numpy as np
import pytest
from scipy.io import savemat

import spectra as sp
from tests.formats.stored.invented import BANDS, IDS, OC, VALUES, assert_is_invented
from tests.helpers import close

LOOSE = {"X": VALUES, "wl": BANDS, "id": np.array(IDS, object), "oc": OC}
RECORDS = np.array(
    [(name, oc, BANDS, values) for name, oc, values in zip(IDS, OC, VALUES, strict=True)],
    [(field, object) for field in ("id", "oc", "wl", "X")],
)
LAYOUTS = {
    "loose": LOOSE,
    "transposed": LOOSE | {"X": VALUES.T},
    "character matrix": LOOSE | {"id": IDS, "wl": BANDS.astype(np.uint16)},
    "struct": {"soils": LOOSE},
    "axis outside": {"wl": BANDS, "soils": {name: LOOSE[name] for name in ("X", "id", "oc")}},
    "axis in a cell": {"data": VALUES, "id": IDS, "oc": OC, "scale": np.array([[], BANDS], object)},
    "struct array": {"soils": RECORDS},
}


@pytest.fixture
def read_saved(tmp_path):
    def read(variables, compress=True, **options):
        savemat(tmp_path / "a.mat", variables, do_compression=compress)
        return sp.read(tmp_path / "a.mat", **options)

    return read


@pytest.mark.parametrize("compress", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout(read_saved, layout, compress):
    assert_is_invented(read_saved(LAYOUTS[layout], compress))


def test_the_columns_of_a_lab_matrix_are_numbered(read_saved):
    found = read_saved(LOOSE | {"Y": np.arange(8.0).reshape(4, 2)})
    assert found.samples["Y_2"].tolist() == [1, 3, 5, 7]


def smooth_spectra(n_spectra):
    return np.random.default_rng(0).uniform(0.1, 0.3, (n_spectra, 1)) + VALUES[0]


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_square_matrix_has_its_bands_where_it_is_smooth(read_saved, turn):
    values = smooth_spectra(len(BANDS))
    close(read_saved({"X": turn(values), "wl": BANDS}), values)


def test_sample_numbers_are_no_axis(read_saved):
    with pytest.raises(sp.ReadError, match="bands="):
        read_saved({"X": smooth_spectra(30), "number": np.arange(1001, 1031)})


def test_lab_values_beside_sample_numbers_are_no_spectra(read_saved):
    lab_values = np.random.default_rng(0).uniform(0, 1, (30, 2))
    with pytest.raises(sp.ReadError, match="no matrix with an axis"):
        read_saved({"Y": lab_values, "number": np.arange(1001, 1031)})


def test_two_axes_are_a_question_that_unit_settles(read_saved):
    variables = LOOSE | {"wavenumber": 1e7 / BANDS}
    with pytest.raises(sp.ReadError, match="could each be the axis"):
        read_saved(variables)
    assert read_saved(variables, unit="cm-1").unit == "cm-1"


def test_two_matrices_are_a_question_that_sheet_settles(read_saved):
    variables = LOOSE | {"Xval": VALUES[:3]}
    with pytest.raises(sp.ReadError, match=r"'X', 'Xval'.*sheet="):
        read_saved(variables)
    assert_is_invented(read_saved(variables, sheet="X"))


def test_version_7_3_is_refused_by_name(tmp_path):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400))
    with pytest.raises(sp.ReadError, match=r"7\.3.*-v7"):
        sp.read(tmp_path / "a.mat")
