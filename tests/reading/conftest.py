"""Fixtures for the tests of reading."""

import pytest

from tests.formats.table_helpers import first_dozen
from tests.helpers import write_asd
from tests.reading.scan_helpers import SOIL


@pytest.fixture
def folder(tmp_path):
    for number in (10, 2, 1):
        write_asd(tmp_path / f"A{number}.asd", SOIL * (1 + number / 20))
    return tmp_path


@pytest.fixture
def dozen(coarse):
    return first_dozen(coarse)
