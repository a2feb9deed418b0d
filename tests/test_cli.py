import subprocess
import sys
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import spectra as sp
from spectra.cli import main
from tests.helpers import close, write_cube


@pytest.fixture(autouse=True)
def _in_a_folder_with_soils(coarse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coarse.save("soils.csv")


def test_compare_prints_and_writes(coarse, capsys):
    assert main(["compare", "soils.csv", "--target", "som", "--permutations", "9", "--out", "study"]) == 0
    study = sp.compare_transforms(coarse, "som", permutations=9)
    assert study.best.equation_ in capsys.readouterr().out
    close(pd.read_csv("study/table.csv")["rmse_cv"], study.table["rmse_cv"])


def test_from_a_table_to_a_model_a_sheet_and_a_map(coarse, tmp_path):
    write_cube(tmp_path / "scene.hdr", coarse.values.reshape(25, 5, -1), coarse.bands)
    for line in (
        "convert soils.csv --out soils.xlsx",
        "calibrate soils.xlsx --target som --cv 2 --out som.spectra --report som.html",
        "predict som.spectra soils.csv --out results.xlsx",
        "map som.spectra scene.hdr --out map.hdr --plot map.png",
    ):
        assert main(line.split()) == 0
    expected = sp.load("som.spectra").assess(coarse)["prediction"]
    close(pd.read_excel("results.xlsx")["prediction"], expected)
    first_layer = np.fromfile("map.img", "<f4")[: len(coarse)]
    close(first_layer, expected, 1e-6)
    assert (tmp_path / "som.html").exists()
    assert (tmp_path / "map.png").exists()


def test_an_earlier_result_in_the_folder_of_spectra_may_be_replaced(coarse, tmp_path):
    sp.save(sp.PLS(2).fit(coarse, "som"), "som.spectra")
    (tmp_path / "scans").mkdir()
    coarse.save("scans/soils.csv")
    command = ["predict", "som.spectra", "scans", "--out", "scans/results.csv"]
    assert main(command) == 0
    assert main(command) == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare soils.csv --target carbon --out study", "no column 'carbon'"),
        ("compare absent.csv --target som --out study", "no file 'absent.csv'"),
        ("compare soils.csv --target som --cv none", "cv"),
        ("calibrate soils.csv --target som --scale tenths --out m", "scale='tenths'"),
        ("predict soils.csv soils.csv --out r.csv", "no model file"),
        ("convert soils.csv --out soils.csv", "overwritten"),
        ("convert . --out soils.csv", "overwritten"),
        ("calibrate soils.csv --target som --out m.html --report m.html", "already uses 'm.html'"),
        ("compare soils.csv --target som --target ph", "one --target"),
        ("convert soils.csv --out soils.doc", "must end in"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(line, cause, capsys, tmp_path):
    assert main(line.split()) == 1
    printed = capsys.readouterr()
    assert cause in printed.err
    assert printed.err.count("\n") == 1
    assert not printed.out
    assert [file.name for file in tmp_path.iterdir()] == ["soils.csv"]


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "spectra", "--help"], capture_output=True, text=True
    )
    assert "compare" in run.stdout
    assert "numpy" not in run.stderr


@pytest.fixture
def _with_a_model_and_a_scene(coarse, tmp_path):
    sp.save(sp.PLS(2).fit(coarse, "som"), "som.spectra")
    write_cube(tmp_path / "scene.hdr", coarse.values.reshape(25, 5, -1), coarse.bands)


@pytest.mark.usefixtures("_with_a_model_and_a_scene")
@pytest.mark.parametrize(
    "line",
    [
        "compare soils.csv --target som --permutations 0 --out study",
        "calibrate soils.csv --target som --cv 2 --out new.spectra --report som.html",
        *(f"predict som.spectra soils.csv --out results.{end}" for end in ("csv", "tsv.gz", "xlsx")),
        *(f"convert soils.csv --out copy.{end}" for end in ("csv", "xlsx", "sli", "parquet")),
        "map som.spectra scene.hdr --out map.hdr --plot map.png",
        "map som.spectra scene.hdr --out map.tif --plot map.svg",
    ],
)
def test_a_command_replaces_its_earlier_result(line):
    assert [main(line.split()), main(line.split())] == [0, 0]


@pytest.mark.usefixtures("_with_a_model_and_a_scene")
@pytest.mark.parametrize(
    "line",
    [
        "predict som.spectra soils.csv --out mine.csv",
        "predict som.spectra soils.csv --out mine.xlsx",
        "calibrate soils.csv --target som --cv 2 --out mine.spectra",
        "calibrate soils.csv --target som --cv 2 --out new.spectra --report mine.html",
        "map som.spectra scene.hdr --out map.hdr --plot mine.png",
    ],
)
def test_another_file_is_replaced_only_on_request(line, tmp_path, capsys):
    mine = tmp_path / line.split()[-1]
    mine.write_text("my own work")
    before = set(tmp_path.iterdir())
    assert main(line.split()) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert mine.read_text() == "my own work"
    assert set(tmp_path.iterdir()) == before
    assert main([*line.split(), "--overwrite"]) == 0


@pytest.mark.usefixtures("_with_a_model_and_a_scene")
@pytest.mark.parametrize("name", ["copy.csv", "copy.xlsx"])
def test_a_result_of_another_kind_is_kept(coarse, name):
    coarse.save(name)
    assert main(["predict", "som.spectra", "soils.csv", "--out", name]) == 1


@pytest.mark.usefixtures("_with_a_model_and_a_scene")
def test_a_workbook_that_the_user_saved_again_is_kept():
    command = ["predict", "som.spectra", "soils.csv", "--out", "results.xlsx"]
    main(command)
    book = openpyxl.load_workbook("results.xlsx")
    book.properties.created -= timedelta(hours=1)
    book.create_sheet("my notes")
    book.save("results.xlsx")
    assert main(command) == 1


@pytest.mark.usefixtures("_with_a_model_and_a_scene")
@pytest.mark.parametrize(
    "line",
    [
        "predict som.spectra soil*.csv --out soils.csv",
        "predict som.spectra soils.csv --lab lab.csv --out lab.csv",
        "predict som.spectra soils.csv --out som.spectra",
        "map som.spectra scene.img --out scene.hdr",
    ],
)
def test_overwrite_never_replaces_an_input(coarse, line, capsys):
    coarse.samples.to_csv("lab.csv")
    assert main([*line.split(), "--overwrite"]) == 1
    assert "would be overwritten" in capsys.readouterr().err


def test_a_workbook_that_cannot_be_written_gives_one_line():
    resource = pytest.importorskip("resource")
    run = subprocess.run(
        [sys.executable, "-m", "spectra", "convert", "soils.csv", "--out", "copy.xlsx"],
        capture_output=True,
        text=True,
        # As on a full disk.
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert run.stderr.startswith("spectra: 'copy.xlsx' cannot be written")
    assert run.stderr.count("\n") == 1
