import signal

import pytest
from hypothesis import settings

from coexa._parallel import thread_pool

settings.register_profile("quick", deadline=None, derandomize=True, max_examples=40, database=None)
settings.register_profile("thorough", deadline=None, max_examples=1000, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _one_blas_thread():
    """Results are promised under a pinned BLAS, which entry points get from their thread pool."""
    from coexa._parallel import _pin

    with _pin:
        yield


@pytest.fixture
def two_threads():
    with thread_pool(2):
        yield


@pytest.fixture
def ctrl_c():
    """A shell makes its background jobs ignore SIGINT, and their children inherit that."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
