import pytest

from tests.model_file.models import one_of_each


@pytest.fixture(scope="session")
def models():
    return one_of_each()
