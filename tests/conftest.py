import os
import tempfile
from pathlib import Path

import pytest

# Set before torch and the Hugging Face libraries load, and inherited by subprocesses.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["MKL_NUM_THREADS"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
if "ZEBRA_CUDA" not in os.environ:
    # Tests compare exact values, and with a GPU the defaults change to CUDA and bfloat16.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
_cache = tempfile.TemporaryDirectory(prefix="zebra-cot-tests-")
os.environ["HF_DATASETS_CACHE"] = f"{_cache.name}/datasets"
os.environ["HF_ASSETS_CACHE"] = f"{_cache.name}/assets"
os.environ["HF_METRICS_CACHE"] = f"{_cache.name}/metrics"

from hypothesis import settings  # noqa: E402

from tests.service import KEY, Service  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a file's tests, and a task's, in one process, since they share costly fixtures."""
    for item in items:
        task = item.callspec.params.get("task") if hasattr(item, "callspec") else None
        group = getattr(task, "name", item.module.__name__)
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_unconfigure():
    _cache.cleanup()


@pytest.fixture(scope="session")
def samples():
    """The folder of other people's real data, which the repository may not hold."""
    if "ZEBRA_SAMPLES" not in os.environ:
        pytest.skip("ZEBRA_SAMPLES is not set")
    return Path(os.environ["ZEBRA_SAMPLES"])


@pytest.fixture
def service(monkeypatch):
    """The environment points every client here, with dummy keys, whatever a test forgets."""
    server = Service()
    for kind, prefix in (("openai", "OPENAI"), ("anthropic", "ANTHROPIC"), ("gemini", "GEMINI")):
        monkeypatch.setenv(f"{prefix}_API_KEY", KEY)
        monkeypatch.setenv(f"{'GOOGLE_' * (kind == 'gemini')}{prefix}_BASE_URL", server.url(kind))
    for name in ("GOOGLE_API_KEY", "OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("zebra_cot.clients.client.FIRST_WAIT_SECONDS", 0.001)
    yield server
    server.close()
