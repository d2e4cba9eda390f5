import json
import tarfile
from pathlib import Path

import pytest

from tests.released.make_fixtures import WORK

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.removesuffix(".tar.xz"))
def stored(request, tmp_path):
    """A fresh copy of what a release stored. Only the absolute path of a LoRA's base is changed."""
    folder = tmp_path / "stored"
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    for path in (folder / "lora").rglob("*.json"):
        path.write_text(path.read_text().replace(str(WORK), str(folder)))
    return folder


@pytest.fixture
def expected(stored):
    """What that release itself read from the folders."""
    return json.loads((stored / "expected.json").read_text())
