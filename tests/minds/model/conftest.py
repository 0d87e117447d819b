import pytest
from minded import serving


@pytest.fixture
def server():
    with serving() as served:
        yield served
