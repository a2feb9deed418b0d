"""Parquet files from other programs."""

import json

import polars as pl
import pytest

import spectra as sp
from tests.formats.stored.invented import assert_is_invented, invented_frame


@pytest.fixture
def table():
    return pl.DataFrame(invented_frame().to_dict("list"))


def test_a_wide_table_is_read_whatever_its_name(tmp_path, table):
    table.with_columns(pl.col("id").cast(pl.Categorical)).write_parquet(tmp_path / "a[1].parquet")
    assert_is_invented(sp.read(tmp_path / "a[1].parquet"))


def test_a_long_table_is_read(tmp_path, table):
    long = table.drop("oc").unpivot(index="id", variable_name="wavelength", value_name="reflectance")
    long.write_parquet(tmp_path / "a.parquet")
    assert_is_invented(sp.read(tmp_path / "a.parquet"), has_lab=False)


@pytest.mark.parametrize("index", ["__index_level_0__", "core"])
def test_the_index_that_pandas_stores_holds_the_ids(tmp_path, table, index):
    metadata = {"pandas": json.dumps({"index_columns": [index]})}
    table.select(pl.exclude("id"), pl.col("id").alias(index)).write_parquet(
        tmp_path / "a.pq", metadata=metadata
    )
    assert_is_invented(sp.read(tmp_path / "a.pq"))


def test_a_column_of_lists_is_named(tmp_path, table):
    table.with_columns(tags=pl.lit([1, 2])).write_parquet(tmp_path / "a.parquet")
    with pytest.warns(sp.SpectraWarning, match="tags"):
        assert_is_invented(sp.read(tmp_path / "a.parquet"))


@pytest.mark.parametrize("n_bands", [3, 21])
def test_our_own_file_reads_back_the_same(tmp_path, n_bands):
    saved = sp.read(invented_frame().iloc[:, : 2 + n_bands], quantity="absorbance")
    saved.save(tmp_path / "a.parquet")
    found = sp.read(tmp_path / "a.parquet")
    assert found.quantity == "absorbance"
    assert found.to_frame().equals(saved.to_frame())


def test_a_gap_of_one_band_is_kept(tmp_path):
    saved = sp.transforms.DropBands([(1350, 1450)]).fit_transform(sp.read(invented_frame()))
    saved.save(tmp_path / "a.parquet")
    assert sp.read(tmp_path / "a.parquet").breaks == saved.breaks
