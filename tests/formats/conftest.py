"""Fixtures for the tests of formats."""

import pytest

from tests.formats.table_helpers import first_dozen


@pytest.fixture
def dozen(coarse):
    return first_dozen(coarse)
