"""A damaged instrument file is refused by name, in little memory."""

import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import spectra as sp
from tests.formats.instruments.made_files import EVERY, write_instrument_file

reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


# An SVC header gives no count of bands, so a file cut at a line's end is a sound, shorter one.
@pytest.mark.parametrize("name", [name for name in EVERY if name != "a.sig"])
@reusing_the_folder
@given(share=st.floats(0, 0.97))
def test_a_truncated_file_is_refused_by_name(tmp_path, name, share):
    path = write_instrument_file(tmp_path, name)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(sp.ReadError, match=name):
        sp.read(path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", EVERY)
@reusing_the_folder
@given(
    changes=st.lists(
        st.tuples(st.integers(0, 420), st.sampled_from([0, 0x7F, 0xFF])), min_size=1, max_size=30
    )
)
def test_a_corrupt_header_gives_one_kind_of_error_in_little_memory(tmp_path, name, changes):
    path = write_instrument_file(tmp_path, name)
    data = bytearray(path.read_bytes())
    sp.read(path)
    for offset, value in changes:
        data[offset] = value
    path.write_bytes(data)
    tracemalloc.start()
    try:
        assert sp.read(path).shape[0] == 1
    except sp.ReadError as error:
        assert name in str(error)
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 20e6
