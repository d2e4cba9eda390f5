"""The package as users install it: light to import, and whole outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path
from random import Random

import pytest

from tests.support import plain_row
from zebra_cot.builders.building.versions import generator_versions
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.builders.storage.shards import ROW_GROUP_ROWS

ROOT = Path(__file__).parents[1]
PARTS = ["zebra_cot", "builders", "dataset_card", "eval_harness", "trainers"]
HEAVY = {"torch", "transformers", "chess"}


def run_python(script, **options):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def without(*packages):
    """Lines that make packages unimportable, as in an install that lacks them."""
    return f"import sys; sys.modules.update(dict.fromkeys({packages!r}))\n"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel's contents, built from a copy so that nothing stale gets in."""
    work = tmp_path_factory.mktemp("wheel")
    for part in PARTS:
        shutil.copytree(ROOT / part, work / "source" / part, ignore=shutil.ignore_patterns("__py*"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, work / "source")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", work]
    subprocess.run(command, cwd=work / "source", check=True, capture_output=True)
    (wheel,) = work.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(work / "site")
    return work / "site"


def test_the_wheel_holds_every_file_under_one_name(installed):
    names = [path.name for path in installed.iterdir() if "dist-info" not in path.name]
    assert names == ["zebra_cot"]
    for part in PARTS:
        home = installed / "zebra_cot" / ("" if part == "zebra_cot" else part)
        files = [
            p for p in (ROOT / part).rglob("*") if p.is_file() and "__pycache__" not in p.parts
        ]
        assert [p for p in files if not (home / p.relative_to(ROOT / part)).exists()] == []


def test_the_code_digest_is_the_same_in_the_wheel_as_in_the_clone(installed, tmp_path):
    script = """
from zebra_cot.builders.building import versions
print(versions.__file__, versions.generator_versions("arc_agi")["code"], sep="\\n")
"""
    output = run_python(script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(installed)})
    file, code = output.splitlines()
    assert Path(file).is_relative_to(installed)
    assert code == generator_versions("arc_agi")["code"]


def test_the_wheel_builds_and_trains_beside_another_trainers_folder(installed, tmp_path):
    for name in ("trainers", "builders"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise RuntimeError('not ours')")
    script = """
import sys
from datasets import load_dataset
from zebra_cot import ZebraSFTConfig, ZebraSFTTrainer
from zebra_cot.builders import Recipe, build

tiny = Recipe(image_size=24, tasks="shortest_path", difficulties="easy")
build("maze", rows=4, workers=1, recipe=tiny)
rows = load_dataset("zebra-cot", "maze", split="train")
args = ZebraSFTConfig("out", max_steps=1, nano_fit_steps=1)
assert ZebraSFTTrainer("anole-nano", args=args, train_dataset=rows).train().global_step == 1
print(*(m.__file__ for name, m in sys.modules.items() if name.startswith("zebra_cot")), sep="\\n")
"""
    output = run_python(script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(installed)})
    files = [line for line in output.splitlines() if line.endswith(".py")]
    assert len(files) > 30
    assert all(Path(file).is_relative_to(installed) for file in files)


def test_importing_and_asking_for_help_load_nothing_heavy():
    script = """
import sys, zebra_cot, zebra_cot.cli
zebra_cot.cli.app(["--help"], standalone_mode=False)
print(*sys.modules)
"""
    assert not set(run_python(script).split()) & {
        *HEAVY,
        "datasets",
        "pyarrow",
        "pydantic",
        "sympy",
    }


def test_the_command_prints_its_version():
    script = "import zebra_cot.cli; zebra_cot.cli.app(['--version'])"
    assert run_python(script) == f"zebra-cot {version('zebra-cot')}\n"


def test_the_base_install_scores_and_names_the_extra_that_it_lacks():
    script = """
import zebra_cot
print(zebra_cot.score("Final Answer: 3", {"answer": "3", "answer_type": "integer"}).correct)
row = {"answer": "Qh7#", "answer_type": "move", "task": "mate_in_1", "state": "{}"}
for attempt in (lambda: zebra_cot.score("Qh7#", row), lambda: zebra_cot.ZebraSFTTrainer):
    try:
        attempt()
    except zebra_cot.ZebraError as error:
        print(error)
"""
    verdict, chess, training = run_python(without(*HEAVY, "trl") + script).splitlines()
    assert verdict == "True"
    assert "'build' extra" in chess
    assert "'train' extra" in training


def test_a_script_without_this_package_streams_a_row_and_exits(tmp_path):
    noise = Random(0)
    with FolderUpdate(tmp_path / "zebra-cot", "generated", {}) as update:
        for number in range(3 * ROW_GROUP_ROWS):
            row = plain_row(str(number))
            # Bulk, so that reading ahead would outlast the script.
            update.add({**row, "original": noise.randbytes(100_000).hex()}, "train")
    script = """
from datasets import load_dataset
rows = load_dataset("zebra-cot", "maze", split="train", streaming=True)
print(next(iter(rows))["images"][0].mode)
"""
    assert run_python(without("zebra_cot") + script, cwd=tmp_path, timeout=120) == "RGB\n"
