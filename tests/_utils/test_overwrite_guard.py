"""No writer replaces the user's data, and a notebook's cell can be run again."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from spectra.transforms import Trim
from tests.helpers import write_cube

TABLE = pd.DataFrame({"result": [1.0]})


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_users_files(coarse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coarse.save("ours.csv")
    shutil.copy("ours.csv", "theirs.csv")
    write_cube(tmp_path / "scene.hdr", coarse.values.reshape(25, 5, -1), coarse.bands)


@pytest.fixture
def model(coarse):
    return sp.PLS(2).fit(coarse, "som")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("rename", [os.link, os.symlink, os.rename])
def test_an_input_is_kept_under_any_name(rename):
    sp.read("theirs.csv")
    rename("theirs.csv", "other.csv")
    with pytest.raises(ValueError, match=r"'other\.csv' is an input"):
        sp.write_table(TABLE, "other.csv")


def test_a_lab_table_is_kept(coarse):
    coarse.samples[["som"]].add_prefix("lab_").to_csv("lab.csv")
    sp.read("ours.csv", lab="lab.csv")
    with pytest.raises(ValueError, match="is an input"):
        sp.write_table(TABLE, "lab.csv")


def test_our_own_file_may_be_read_and_saved_again():
    for _ in range(2):
        spectra = sp.read("ours.csv")
        spectra.replace(samples=spectra.samples.assign(site="A")).save("ours.csv")
    assert "site" in sp.read("ours.csv").samples


def test_our_own_file_is_kept_once_the_user_has_changed_it(coarse):
    sp.read("ours.csv")
    with open("ours.csv", "a") as stream:
        stream.write("\n")
    with pytest.raises(ValueError, match="is an input"):
        coarse.save("ours.csv")


@pytest.mark.parametrize(
    ("part_of", "loss"),
    [
        (lambda spectra: spectra[:100], "25 rows"),
        (lambda spectra: Trim(500, 900).transform(spectra), "bands"),
        (lambda spectra: spectra.replace(samples=spectra.samples.drop(columns="ph")), "'ph'"),
    ],
)
def test_a_part_does_not_replace_the_whole(part_of, loss):
    with pytest.raises(ValueError, match=f"would lose.*{loss}"):
        part_of(sp.read("ours.csv")).save("ours.csv")


def test_a_model_may_replace_the_one_that_was_loaded(model):
    sp.save(model, "first.spectra")
    shutil.copy("first.spectra", "som.spectra")
    sp.save(sp.load("som.spectra"), "som.spectra")
    assert sp.load("som.spectra").n_components_ == 2


@pytest.mark.parametrize("name", ["other.hdr", "other.tif", "headless.hdr", "library.hdr"])
def test_a_map_replaces_no_other_image_or_library(model, coarse, tmp_path, name):
    write_cube(tmp_path / "other.hdr", np.ones((2, 2, 4)), [1, 2, 3, 4])
    (tmp_path / "other.tif").write_bytes(b"II*\0 and so on")
    (tmp_path / "headless.img").write_bytes(b"pixels")
    coarse.replace(samples=coarse.samples[[]]).save("library.sli")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="belongs to an image or a spectral library"):
        sp.map_image(model, "scene.hdr", name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("file_type", ["ENVI Standard", "ENVI Spectral Library"])
def test_a_library_replaces_no_header_of_anothers(coarse, tmp_path, file_type):
    write_cube(tmp_path / "other.hdr", np.ones((2, 2, 1)), [1, 2], file_type=file_type)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=r"other\.hdr"):
        coarse.save("other.sli")
    assert contents(tmp_path) == before


def test_a_workbook_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(OSError, match=r"results\.xlsx' cannot be written"):
        sp.write_table(TABLE, tmp_path / "ours.csv" / "results.xlsx")
