from dataclasses import replace

import pytest

from tests.eval_harness.support import ten_rows
from tests.service import KINDS
from zebra_cot.clients.base import ModelOptions
from zebra_cot.clients.providers import open_api_model
from zebra_cot.eval_harness import evaluate


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return ten_rows(tmp_path_factory.mktemp("dataset"))


@pytest.fixture
def run(dataset, service, tmp_path):
    def run(kind, **options):
        options = {"base_url": service.url(kind), "conditions": "q", **options}
        return evaluate(dataset, f"{kind}:some-model", out=tmp_path, **options)

    return run


@pytest.fixture
def providers_here(service, monkeypatch):
    """The loopback server stands at each provider's own address."""
    for kind in KINDS:
        model = type(open_api_model(kind, "m", ModelOptions()))
        monkeypatch.setattr(model, "provider", replace(model.provider, url=service.url(kind)))
