"""JCAMP-DX in each of its forms."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spectra as sp
from spectra.formats.instruments.jcamp_numbers import decode_runs
from tests.helpers import close


def block(table, n_points, *, title="a", form="XYDATA=(X++(Y..Y))", last_x=None):
    return (
        f"##TITLE={title}\n##XUNITS=1/CM\n##YUNITS=ABSORBANCE\n##Y_Factor=0.01 $$ a comment\n##FIRSTX=1000\n"
        f"##LASTX={last_x or 999 + n_points}\n##NPOINTS={n_points}\n##{form}\n{table}\n##END=\n"
    )


@pytest.fixture
def read_text(tmp_path):
    def read(text):
        (tmp_path / "a.jdx").write_text(text)
        return sp.read(tmp_path / "a.jdx", unit="cm-1")

    return read


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("1000A00KKA10K", [100, 102, 104, 110, 112]),
        ("1000A00%S2J", [100] * 13 + [101]),
        ("1000A00TA01A02", [100, 100, 101, 102]),
        ("1000 100,1.01E+02 1.02e2", [100, 101, 102]),
        ("1000+100-5+102", [100, -5, 102]),
        ("1000E00E01e", [500, 501, -5]),
        ("1000 100 ? 102", [100, np.nan, 102]),
        ("1000A00JT\n1002A02Tk\n1004A00", [100, 101, 102, 102, 100]),
        ("1000A00JA05\n1003A05J", [100, 101, 105, 105, 106]),
        ("1000A00JJ\n1003A07J", [100, 101, 102, 107, 108]),
        ("1000A00JSJS\n1002@", [100, 101, 102]),
    ],
)
def test_each_form_of_number(read_text, table, expected):
    found = read_text(block(table, len(expected)))
    np.testing.assert_allclose(found.values[0] * 100, expected)
    close(found.bands, 1000 + np.arange(len(expected)))


def lettered(number, positive, negative):
    digits = str(abs(number))
    letters = negative if number < 0 else positive
    return letters[int(digits[0])] + digits[1:]


def difdup_line(x, values):
    text = f"{x}" + lettered(values[0], "@ABCDEFGHI", "@abcdefghi")
    for difference, repeats in groupby(np.diff(values)):
        text += lettered(difference, "%JKLMNOPQR", "%jklmnopqr")
        count = len(list(repeats))
        if count > 1:
            text += lettered(count, " STUVWXYZs", "")
    return text


@given(steps=st.lists(st.sampled_from([0, 0, 0, 1, -7, 512, -50]), min_size=2), width=st.integers(1, 30))
def test_difdup_gives_back_what_was_encoded(steps, width):
    values = np.cumsum(steps)
    lines = [difdup_line(start, values[start : start + width + 1]) for start in range(0, len(values), width)]
    assert decode_runs(lines, len(values))[0].tolist() == values.tolist()


@pytest.mark.parametrize(
    ("table", "n_points", "cause"),
    [
        ("1000A00JJ\n1002A03J", 4, "check value"),
        ("1000A00JJ", 4, "3 of 4 points"),
        ("1000A00%s999999999", 4, "more points"),
        ("1000A00%s999999999", 10**10, "declares more"),
        ("1000 1 2 # 3", 3, "other than numbers"),
        ("1000 1 2\n1500 3 4", 4, "even steps"),
    ],
)
def test_a_damaged_table_is_refused(read_text, table, n_points, cause):
    with pytest.raises(sp.ReadError, match=rf"a\.jdx.*{cause}"):
        read_text(block(table, n_points))


@pytest.mark.parametrize(
    ("form", "table"),
    [
        ("XYPOINTS=(XY..XY)", "1000,10; 1001,20\n1030, 30"),
        ("XYDATA=(X++(Y..Y))", "1000 10\n1001 20\n1030 30"),
    ],
)
def test_an_uneven_axis_is_kept(read_text, form, table):
    close(read_text(block(table, 3, form=form, last_x=1030)).bands, [1000, 1001, 1030])


def linked(*titles):
    blocks = [block(f"1000 {number} 2 3", 3, title=title) for number, title in enumerate(titles)]
    return f"##TITLE=all\n##DATA TYPE=LINK\n##BLOCKS={len(titles)}\n{''.join(blocks)}##END=\n"


def test_dark_and_reference_blocks_are_no_samples(read_text):
    found = read_text(linked("DARK SPECTRUM", "dark loam", "Reference", "sand"))
    assert found.samples["name"].tolist() == ["dark loam", "sand"]
    close(found.values[:, 0], [0.01, 0.03])
    assert "DARK SPECTRUM" in " ".join(found.notes)


def test_a_linked_file_cut_between_blocks_is_refused(read_text):
    with pytest.raises(sp.ReadError, match="cut short"):
        read_text(linked("loam", "sand").partition("##TITLE=sand")[0])
