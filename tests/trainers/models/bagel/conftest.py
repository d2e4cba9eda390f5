import pytest
import torch

from tests.trainers.models.bagel.support import TINY
from zebra_cot import load_model


@pytest.fixture(scope="session")
def tiny():
    """Random weights in the real architecture. Shared, so tests must leave it as it is."""
    return load_model(TINY, dtype=torch.float32, device_map=None)
