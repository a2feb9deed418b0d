"""Several DataFrames at once."""

import pytest

import spectra as sp
from tests.formats.stored.invented import assert_is_invented, invented_frame


def test_a_list_of_frames_is_one_set():
    frame = invented_frame()
    assert_is_invented(sp.read([frame[:2], frame[2:]]))


def test_lab_values_are_joined_to_all_of_them():
    frame = invented_frame()
    scans = frame.drop(columns="oc")
    assert_is_invented(sp.read((scans[:2], scans[2:]), lab=frame[["id", "oc"]]))


def test_the_frame_that_holds_no_spectra_is_named():
    frame = invented_frame()
    with pytest.raises(sp.ReadError, match="set 2"):
        sp.read([frame, frame[["id", "oc"]]])
