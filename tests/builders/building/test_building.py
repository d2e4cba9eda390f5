import hashlib
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from datasets import load_dataset

from tests.support import folder_bytes, run_cli
from zebra_cot import Trace, ZebraCoT
from zebra_cot.builders import Recipe, build
from zebra_cot.errors import InputError
from zebra_cot.rows import row_features

TINY = {"tasks": ["shortest_path", "valid_route"], "difficulties": ["easy"], "image_size": 24}


def build_tiny(out, rows=6, seed=0, workers=1):
    return build("maze", out, rows=rows, workers=workers, recipe=Recipe(seed=seed, **TINY))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "zebra-cot"
    build_tiny(out)
    return out


def test_the_folder_holds_only_the_dataset(folder):
    assert [name for name in sorted(folder_bytes(folder)) if "card-assets/" not in name] == [
        ".gitignore",
        "README.md",
        "manifest.json",
        "maze/test-00000-of-00001.parquet",
        "maze/train-00000-of-00001.parquet",
        "maze/validation-00000-of-00001.parquet",
    ]


def test_the_manifest_describes_the_files(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["format_version"] == 2
    maze = manifest["configs"]["maze"]
    assert maze["settings"]["seed"] == 0
    assert maze["tasks"] == {"shortest_path": 23, "valid_route": 23}
    assert [shard["rows"] for shard in maze["shards"]] == [6, 20, 20]
    for shard in maze["shards"]:
        content = (folder / "maze" / shard["file"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == shard["sha256"]


def test_datasets_loads_it_by_its_relative_name(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    data = load_dataset("zebra-cot", "maze")
    assert data.num_rows == {"train": 6, "validation": 20, "test": 20}
    assert data["train"].features == row_features()
    row = data["train"][0]
    assert row["messages"][1]["content"][-1]["text"] == f"Final Answer: {row['answer']}"
    assert {image.format for image in row["images"]} == {"PNG"}
    ids = [name for split in data.values() for name in split["id"]]
    assert len(set(ids)) == 46
    streamed = next(iter(load_dataset("zebra-cot", "maze", split="train", streaming=True)))
    assert str(Trace.from_row(streamed)) == str(Trace.from_row(row))


def test_workers_do_not_change_a_byte(folder, tmp_path):
    build_tiny(tmp_path, workers=2)
    assert folder_bytes(tmp_path) == folder_bytes(folder)


def test_a_rebuilt_folder_does_not_load_cached_rows(tmp_path):
    for config in ("maze", "all"):
        seen = []
        for rows, seed in [(6, 0), (6, 1), (8, 1)]:
            build_tiny(tmp_path, rows, seed)
            seen.append(list(load_dataset(str(tmp_path), config, split="train")["state"]))
        assert not set(seen[0]) & set(seen[1])
        assert seen[2][:6] == seen[1]
        assert len(seen[2]) == 8


def test_the_builder_gives_the_rows_of_a_build(folder, tmp_path):
    columns = ["id", "messages", "answer", "state"]
    built = load_dataset(str(folder), "maze", split="train").select_columns(columns).to_list()
    builder = ZebraCoT(config_name="maze", rows=6, cache_dir=str(tmp_path), **TINY)
    streamed = list(builder.as_streaming_dataset(split="train"))
    assert [{name: row[name] for name in columns} for row in streamed] == built
    assert streamed[0]["images"][0].size == (24, 24)
    builder.download_and_prepare()
    assert builder.as_dataset(split="train").select_columns(columns).to_list() == built

    reseeded = ZebraCoT(config_name="maze", rows=6, seed=1, cache_dir=str(tmp_path), **TINY)
    reseeded.download_and_prepare()
    assert reseeded.as_dataset(split="train")[0]["state"] != built[0]["state"]
    assert len(ZebraCoT.BUILDER_CONFIGS) == 19


def test_brief_rows_keep_their_pictures():
    full, brief = (
        Trace.from_row(
            next(
                iter(
                    ZebraCoT(config_name="maze", brief=flag, **TINY).as_streaming_dataset(
                        split="test"
                    )
                )
            )
        )
        for flag in (False, True)
    )
    assert brief.thoughts == [f"Step {n}." for n in range(1, int(full.answer) + 1)]
    assert [image.tobytes() for image in brief.images] == [image.tobytes() for image in full.images]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"configs": "Mazes"}, "Did you mean 'maze'"),
        ({"configs": "../maze"}, "Unknown config"),
        ({"configs": "maze", "rows": 0}, "--rows must be at least 1"),
        ({"configs": "maze", "workers": 0}, "--workers must be at least 1"),
        ({"configs": "maze", "recipe": Recipe(tasks="shortest")}, "Did you mean 'shortest_path'"),
        ({"configs": "maze", "source": "mazes.csv"}, "maze reads no source"),
        ({"configs": "all", "recipe": Recipe(tasks="shortest")}, "Did you mean 'shortest_path'"),
        ({"source": "puzzles.csv"}, "--source feeds one config"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        build(out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def test_the_command_line_builds_and_reports(tmp_path):
    options = "--rows 2 --tasks shortest_path valid_route --difficulty easy --image-size 24"
    done = run_cli("build", "maze", *options.split(), "--workers", 1, cwd=tmp_path)
    assert "maze: 2 train, 20 validation, 20 test" in done.stdout
    assert (tmp_path / "zebra-cot" / "manifest.json").exists()

    failed = run_cli("build", "maze", "--image-size", 3, cwd=tmp_path)
    assert failed.returncode == 1
    assert failed.stderr == "Error: --image-size must be from 16 to 2048 pixels, not 3.\n"


def test_a_terminated_build_clears_up_after_itself(tmp_path):
    options = "build maze --rows 1000000 --difficulty easy --image-size 24 --workers 1 --out ."
    with subprocess.Popen(
        [sys.executable, "-m", "zebra_cot.cli", *options.split()], cwd=tmp_path
    ) as run:
        for _ in range(1200):
            if run.poll() is not None or any(tmp_path.rglob("*.part")):
                break
            time.sleep(0.1)
        run.terminate()
    assert (run.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Recipe(image_size=64), "cannot be drawn below 256 pixels"),
        (Recipe(tasks="mate_in1"), "Unknown Lichess puzzles task 'mate_in1'. Did you mean"),
        (Recipe(image_size=256, tasks="mate_in_2"), r"For --tasks, choose from: \w+\.$"),
    ],
)
def test_options_that_do_not_suit_a_source_are_explained(tmp_path, recipe, message):
    puzzles = tmp_path / "puzzles.csv"
    puzzles.write_text("PuzzleId,FEN,Moves\na,6k1/p4ppp/8/8/8/8/8/4R1K1 b - - 0 1,a7a6 e1e8\n")
    with pytest.raises(InputError, match=message):
        build("chess", tmp_path / "out", source=puzzles, workers=1, recipe=recipe)


def test_rows_do_not_depend_on_the_process():
    """String hashes differ between processes, and with them the order of sets."""
    script = (
        "import hashlib\n"
        "from zebra_cot.builders import Recipe, generation, registry\n"
        "for config in registry.buildable_configs():\n"
        "    for task in registry.tasks_of(config):\n"
        "        row = generation.generate_row(task, 2, 'train', 0, Recipe(image_size=256))\n"
        "        print(task.name, hashlib.sha256(repr(row).encode()).hexdigest())\n"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}, text=True
        )
        for seed in "12"
    )
    assert first.splitlines() == second.splitlines() != []
