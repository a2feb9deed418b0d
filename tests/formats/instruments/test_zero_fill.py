"""Files whose end is zeros."""

import pytest

import spectra as sp
from tests.formats.instruments.made_files import EVERY, write_instrument_file


def zero_the_end(path, n_bytes):
    path.write_bytes(path.read_bytes()[:-n_bytes] + bytes(n_bytes))


@pytest.mark.parametrize("name", EVERY)
def test_a_file_whose_second_half_is_zeros_is_refused(tmp_path, name):
    path = write_instrument_file(tmp_path, name)
    zero_the_end(path, path.stat().st_size // 2)
    with pytest.raises(sp.ReadError, match=name):
        sp.read(path)


@pytest.mark.parametrize("name", ["new.asd", "old.asd", "float.spc", "a.spa", "a.sp"])
def test_a_few_zeros_at_the_end_are_named(tmp_path, name):
    path = write_instrument_file(tmp_path, name)
    zero_the_end(path, 64)
    with pytest.warns(sp.SpectraWarning, match=f"{name}' ends in zeros"):
        sp.read(path)
