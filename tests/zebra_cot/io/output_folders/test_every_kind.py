"""The guarantees of an output folder, checked through each command that writes one."""

import errno
import os
import re
import resource
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from tests.builders.refine.curator import honest, toy_dataset
from tests.eval_harness.support import scripted, ten_rows, write_dataset
from tests.support import folder_bytes, plain_row
from tests.trainers.support import make_trainer
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.builders.published.export_formats.folder import ExportFolder
from zebra_cot.builders.refine import refine
from zebra_cot.builders.refine.folder import CACHE_PATH, RefineFolder
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.dataset_card.site import write_site
from zebra_cot.dataset_card.site.folder import SiteFolder
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.eval_harness import evaluate
from zebra_cot.eval_harness.run_folder import EvalFolder
from zebra_cot.trainers.core.saving.output_folder import TrainingFolder


class Kind(NamedTuple):
    folder: Any
    # write(inputs, out, n) gives other files for n = 1 than for n = 2.
    write: Any
    needed_file: str
    versioned_file: str


KINDS = {
    "dataset": Kind(
        DatasetFolder,
        lambda at, out, n: import_published(at / "export", out, limit=n),
        "README.md",
        "manifest.json",
    ),
    "export": Kind(
        lambda out: ExportFolder(out / "zebra_cot.jsonl"),
        lambda at, out, n: export_published(at / "ten", out, splits=["train", "test"][2 - n :]),
        "zebra_cot.jsonl",
        "zebra_cot.export.json",
    ),
    "refine": Kind(
        RefineFolder,
        lambda at, out, n: refine(at / "toy", "reword", out, max_calls=n, overwrite=True),
        str(CACHE_PATH),
        str(CACHE_PATH),
    ),
    "site": Kind(
        SiteFolder,
        lambda at, out, n: write_site(at / "ten", out, limit=n),
        "index.html",
        "index.html",
    ),
    "evaluation": Kind(
        EvalFolder,
        lambda at, out, n: evaluate(at / "ten", scripted, conditions="q", limit=n, out=out),
        "report.html",
        "results.json",
    ),
    "training": Kind(
        TrainingFolder,
        lambda _, out, n: make_trainer(out, lora_rank=n, overwrite_output_dir=True).save_model(),
        "config.json",
        "zebra_cot.json",
    ),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    toy_dataset(folder / "toy", 2)
    write_dataset(folder / "two", test=[plain_row("a"), plain_row("b")])
    export_published(folder / "two", folder / "export")
    ten_rows(folder / "ten")
    return folder


@pytest.fixture(params=KINDS)
def kind(request, service):
    service.script = honest
    return KINDS[request.param]


def published(folder):
    """Without the reply caches and the work area, which a failed run may add to."""
    files = folder_bytes(folder).items()
    return {name: data for name, data in files if not re.match(r"\.cache/|calls\.jsonl", name)}


def test_a_foreign_file_is_refused_and_the_folder_is_untouched(kind, inputs, tmp_path):
    (path := tmp_path / kind.needed_file).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=f"{path.name} was not written by .*zebra-cot"):
        kind.write(inputs, tmp_path, 1)
    assert (set(tmp_path.rglob("*")), path.read_text()) == (before, "mine")


def test_a_second_writer_is_kept_out(kind, inputs, tmp_path):
    output = kind.folder(tmp_path)
    with ThreadPoolExecutor(1) as pool, output.locked():
        second = pool.submit(kind.write, inputs, tmp_path, 1)
        wait([second], timeout=1 if output.waits else 120)
        assert published(tmp_path) == {}
    if output.waits:
        assert second.result().configs
    else:
        with pytest.raises(InputError, match="Another run is writing"):
            second.result()
    assert not list(tmp_path.rglob("*.lock"))


def test_a_newer_format_is_refused(kind, inputs, tmp_path):
    kind.write(inputs, tmp_path, 1)
    path = tmp_path / kind.versioned_file
    path.write_text(re.sub(r'(format.version"(: | content="))\d+', r"\g<1>99", path.read_text()))
    before = folder_bytes(tmp_path)
    with pytest.raises(InputError, match=r"format version 99, and this release reads up to [12]"):
        kind.write(inputs, tmp_path, 2)
    assert folder_bytes(tmp_path) == before


def test_a_failure_midway_leaves_the_old_content(kind, inputs, tmp_path, monkeypatch, capsys):
    def fail_at_the_commit(source, target, rename=os.rename):
        if Path(target).suffix == ".new" or Path(target).name == "publishing":
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(source, target)

    kind.write(inputs, tmp_path, 1)
    before = published(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1500, limits[1]))
    try:
        with pytest.raises(ZebraError, match="too large"):
            kind.write(inputs, tmp_path, 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert published(tmp_path) == before

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", fail_at_the_commit)
        with pytest.raises(ZebraError, match="No space left"):
            kind.write(inputs, tmp_path, 2)
    assert before.items() <= published(tmp_path).items()
    # An export's images are named by their hash, and move in before the commit.
    assert all(name.startswith("images/") for name in published(tmp_path).keys() - before)

    kind.write(inputs, tmp_path, 2)
    assert published(tmp_path) != before
