"""Bytes become the text that was written."""

import pytest

from spectra.formats.text import decode

NUMBERS = "".join(f"{band},0.25\n" for band in range(350, 2501))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["Å1", "Müller", "µm", "°C", "Peña", "cm²", "a–b"])
def test_one_word_among_numbers_keeps_its_letters(word, encoding):
    text = f"id,{word}\n{NUMBERS}"
    assert decode(text.encode(encoding), None)[0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_far_into_a_file_counts(encoding):
    text = NUMBERS * 30 + "Öl,1\n"
    assert decode(text.encode(encoding), None)[0] == text


def test_a_guess_is_named():
    _, (note,) = decode("id,µm\n".encode("cp1252"), None)
    assert "cp1252" in note


def test_a_stated_encoding_wins():
    assert decode("Łódź".encode("cp1250"), "cp1250") == ("Łódź", ())


def test_binary_data_are_refused():
    with pytest.raises(ValueError, match="neither text"):
        decode(bytes(range(256)) * 10, None)
