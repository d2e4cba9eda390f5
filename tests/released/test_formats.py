"""Dataset folders of format 1, alone and beside configs of format 2."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from datasets import load_dataset

from tests.builders.refine.curator import honest
from tests.hub import Hub
from tests.support import run_cli
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.audit import audit
from zebra_cot.builders.published import export_published
from zebra_cot.builders.refine import refine
from zebra_cot.dataset_card.pushing import push
from zebra_cot.dataset_card.validation import validate
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import evaluate
from zebra_cot.rows import row_features
from zebra_cot.trainers.data.sources import Sources


@pytest.mark.parametrize("new", ["arc_agi", "maze"], ids=["listed first", "listed last"])
def test_a_mixed_folder_works_with_every_command(stored, tmp_path, new):
    folder = stored / "dataset"
    before = load_dataset(str(folder), "all", split="test")
    assert "level" not in before.features
    old = [config for config in before["config"] if config != new]
    task = {"arc_agi": "arc_colour", "maze": "valid_route"}[new]
    recipe = Recipe(image_size=128, tasks=task, levels=3)
    build(new, folder, rows=2, test_rows=2, workers=1, recipe=recipe)

    for streaming in (False, True):
        rows = load_dataset(str(folder), "all", split="test", streaming=streaming)
        assert rows.features == row_features()
        added = [(row["level"], row["steps"] is None) for row in rows]
        assert (added.count((3, False)), added.count((None, True))) == (2, len(old))
        train = Sources(dataset=str(folder), configs=[old[0], new], streaming=streaming)
        assert {row["config"] for row in train.train_rows()} == {old[0], new}
    assert validate(folder).passed
    assert {finding.config for finding in audit(folder, workers=1).findings} >= {old[0], new}
    assert run_cli("browse", folder, "--out", tmp_path / "site").returncode == 0
    results = evaluate(folder, lambda _: "Final Answer: 1", out=tmp_path / "run", conditions="q")
    tasks = [task for part in results["configs"].values() for task in part["tasks"].values()]
    assert sum(x["rows"] for task in tasks for x in task["levels"].values()) == len(old) + 2
    report = export_published(folder, tmp_path / "words", view="words", splits="test")
    assert (report.rows["test"], report.left_out.total()) == (2, len(old))


def test_a_mixed_folder_is_refined_and_pushed_with_its_levels_and_words(
    stored, service, tmp_path, monkeypatch
):
    folder, recipe = stored / "dataset", Recipe(image_size=32, tasks="valid_route", levels=3)
    build("maze", folder, rows=2, test_rows=1, workers=1, recipe=recipe)
    before = load_dataset(str(folder), "all", split="train")
    service.script = honest
    model = {"model": "openai:small", "base_url": service.url("openai")}
    refine(folder, "verify", tmp_path / "refined", splits=["train"], **model)
    after = load_dataset(str(tmp_path / "refined"), "all", split="train")
    assert list(after["steps"]) == list(before["steps"])
    assert list(after["level"]) == [0, 3, 3]
    assert "| `maze` | 3 | 3 |" in (tmp_path / "refined" / "README.md").read_text()

    with closing(Hub(tmp_path / "home")) as hub:
        hub.point_here(monkeypatch)
        push(folder, "me/zebra")
        pushed = load_dataset("me/zebra", "all", split="train", cache_dir=tmp_path)
    assert pushed.data.equals(before.data)


def test_a_users_own_levels_csv_in_a_stored_run_is_not_replaced(stored):
    run = next(path.parent for path in stored.rglob("calls.jsonl") if "refined" not in path.parts)
    (run / "levels.csv").write_text("mine")
    with pytest.raises(InputError, match=r"levels\.csv"):
        evaluate(stored / "dataset", lambda _: "Final Answer: 1", out=run, conditions="q")
    assert (run / "levels.csv").read_text() == "mine"


def test_the_released_example_task_builds_with_three_levels_and_no_words(tmp_path):
    plugin = ["--plugin", Path(__file__).with_name("coins_task.py")]
    done = run_cli(*plugin, "build", "coins", "--rows", 3, "--test-rows", 1, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    rows = load_dataset(str(tmp_path), split="train")
    assert [(row["level"], json.loads(row["state"])["side"], row["steps"]) for row in rows] == [
        *((0, 4, None), (1, 6, None), (2, 8, None))
    ]
    assert "stops at level 2" in run_cli(*plugin, "build", "coins", "--levels", 3).stderr
