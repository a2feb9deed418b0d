"""ENVI libraries."""

import pytest

import spectra as sp


def test_a_library_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "big.hdr").write_text(
        "ENVI\nsamples = 4000\nlines = 200000\nbands = 1\ndata type = 1\nbyte order = 0\nfile type = ENVI "
        "Spectral Library\n"
    )
    with (tmp_path / "big.sli").open("wb") as stream:
        stream.truncate(800_000_000)
    with pytest.raises(sp.ReadError, match="limit"):
        sp.read(tmp_path / "big.sli")
