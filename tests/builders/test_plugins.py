import os
import subprocess
import sys
from pathlib import Path

import pytest
from datasets import load_dataset

from tests.support import run_cli
from zebra_cot.builders import Task, register_task
from zebra_cot.builders.audit import audit
from zebra_cot.builders.registry import tasks_of
from zebra_cot.errors import InputError

EXAMPLE = Path(__file__).parents[2] / "examples" / "coins_task.py"


def test_the_documented_task_builds_in_workers_and_passes_the_audit(tmp_path):
    options = ["--rows", 3, "--image-size", 256, "--workers", 2]
    done = run_cli("--plugin", EXAMPLE, "build", "coins", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = load_dataset(str(tmp_path / "zebra-cot"), "coins", split="train")
    assert list(rows["difficulty"]) == ["easy", "medium", "hard"]
    assert audit(tmp_path / "zebra-cot", max_tokens=None, workers=1).passed


def test_an_installed_package_adds_its_task_and_checker(tmp_path):
    generous = "    accepts = lambda self, state, answer: answer == 'plenty'\n    config ="
    (tmp_path / "my_tasks.py").write_text(EXAMPLE.read_text().replace("    config =", generous))
    info = tmp_path / "my_tasks-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my-tasks\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[zebra_cot.tasks]\ncoins = my_tasks\n")
    script = (
        "from zebra_cot import score\n"
        "row = dict(task='count_coins', state='{}', answer='many', answer_type='text')\n"
        "print(score('Final Answer: plenty', row).correct)"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"True\n"


def test_a_task_cannot_take_a_built_in_name_or_an_unsafe_config():
    tasks_of("maze")
    with pytest.raises(InputError, match="'shortest_path' is taken, in maze"):
        register_task(type("Mine", (Task,), {"config": "mine", "name": "shortest_path"}))
    with pytest.raises(InputError, match="cannot name a config"):
        register_task(type("Mine", (Task,), {"config": "../mine", "name": "mine"}))
