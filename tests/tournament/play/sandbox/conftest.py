import pytest

from tests.support.processes import program


@pytest.fixture(autouse=True)
def _bubblewrap():
    program("bwrap")
