import pytest

from tests.trainers.support import TINY_ANOLE
from zebra_cot.trainers import load_model


@pytest.fixture(scope="module")
def model():
    return load_model(TINY_ANOLE, device_map=None, dtype="float32")
