"""A model family is one folder: nothing else has to know of it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import grimp
import pytest
from PIL import Image

from zebra_cot.trainers.models.registry import families

HERE = Path(__file__).parent
MODELS = "zebra_cot.trainers.models"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    for name in ("grpo", "bare"):
        (folder / "empty" / name).mkdir(parents=True)
    (folder / "empty/grpo/__init__.py").touch()
    command = [sys.executable, HERE / "third_family/use_toy.py", folder / "empty"]
    environment = {**os.environ, "PYTHONPATH": str(HERE.parents[2])}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return json.loads((folder / "found.json").read_text())


def test_a_new_folder_is_a_family_and_an_empty_one_is_not(found):
    assert found["families"] == [*(family.name for family in families()), "toy"]
    assert "toy-nano" not in found["presets"]


def test_it_trains_with_its_own_option_and_defaults(found):
    (*default, default_losses), (*chosen, losses) = found["default"], found["set"]
    assert (default, chosen) == ([0.1, 0.05, 4321], [0.5, 0.05, 4321])
    assert default_losses[-1] < losses[-1] < losses[0]
    assert found["help"]["toy_smoothing"] == "Toy's label smoothing."


@pytest.mark.parametrize(("run", "value"), [("set", 0.5), ("recipe", 0.2), ("flag", 0.3)])
def test_its_option_is_a_keyword_a_recipe_key_and_a_flag(folder, run, value):
    identity = json.loads((folder / run / "zebra_cot_run.json").read_text())
    assert identity["settings"]["toy_smoothing"] == value


def test_two_families_can_share_an_option_with_their_own_defaults(found):
    assert (found["shared"]["bagel"], found["shared"]["toy"]) == (False, True)


def test_bad_values_and_other_families_options_are_refused(found):
    assert found["refusals"] == [
        "toy_smoothing must be from 0 to below 1, not 2.",
        "Anole does not use toy_smoothing. Leave it unset.",
        "Toy does not use time_shift. Leave it unset.",
    ]


def test_it_saves_loads_and_generates(folder, found):
    assert found["reloads"]
    assert "Toy architecture" in (folder / "flag/README.md").read_text()
    assert "[picture, 4x4: trace-1.png]" in found["generated"]
    assert Image.open(folder / "trace-1.png").getpixel((0, 0)) == (255, 0, 0)
    assert (found["evaluated"]["n"], found["evaluated"]["errors"]) == (1, 0)


def test_the_audit_counts_its_tokens(found):
    assert re.search(r"toy: median [1-9].* 4,321", found["audit"])


def test_no_module_outside_a_family_imports_it():
    graph = grimp.build_graph("zebra_cot", cache_dir=None)
    for family in families():
        package = f"{MODELS}.{family.name}"
        own = {package, *graph.find_descendants(package)}
        importers = {x for module in own for x in graph.find_modules_that_directly_import(module)}
        assert importers
        assert importers <= own
