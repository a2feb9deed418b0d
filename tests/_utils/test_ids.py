import pandas as pd

from spectra._utils.ids import id_columns, spelled_alike, with_occurrence


def test_the_surest_id_column_comes_first():
    assert list(id_columns(["file", "clay", "Probe Nr.", "sample_id"])) == ["sample_id", "Probe Nr.", "file"]


def test_case_and_spaces_do_not_count_but_between_digits_and_in_single_letters():
    assert spelled_alike(["Plot 1", "plot1", "A1 1", "A11", "A", "a"]) == ["Plot 1", "plot1"]


def test_repeated_ids_are_numbered():
    assert list(with_occurrence(pd.Index(["a", "b", "a"]))) == [("a", 0), ("b", 0), ("a", 1)]
