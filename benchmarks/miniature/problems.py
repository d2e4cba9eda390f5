"""The two tasks' datasets, and the scores of shortcut baselines on them."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

import datasets

from benchmarks.miniature.follow_arrows import FollowArrows
from benchmarks.miniature.nearer_mark import NearerMark
from benchmarks.miniature.scores import share
from benchmarks.miniature.stages import Stage
from zebra_cot.builders import Recipe, build

TASKS = {task.config: task for task in (NearerMark(), FollowArrows())}
IMAGE_SIZE = 20


def build_problems(folder: Path, rows: int, difficulty: str, code: object) -> None:
    """`code` is a hash of the tasks' source, so that changing a task reruns this stage."""
    tasks = [task.name for task in TASKS.values()]
    recipe = Recipe(image_size=IMAGE_SIZE, tasks=tasks, difficulties=[difficulty])
    build(list(TASKS), folder / "rows", rows=rows, workers=1, recipe=recipe)


def load_rows(data: Stage, config: str, split: str) -> datasets.Dataset:
    rows = datasets.load_dataset(str(data.folder / "rows"), config, split=split)
    return rows.cast_column("images", datasets.List(datasets.Image(decode=False)))


def pictures_in(row: Mapping[str, Any]) -> int:
    return sum(part["type"] == "image" for part in row["messages"][1]["content"])


def cues_of(row: Mapping[str, Any]) -> dict[str, Hashable]:
    cues = TASKS[row["config"]].cues(json.loads(row["state"]))
    return {
        "nothing: the commonest answer": None,
        "the number of steps in the true trace": pictures_in(row),
        **cues,
        "all the picture's cues together": tuple(cues.values()),
    }


def score_shortcuts(
    train: Iterable[Mapping[str, Any]], test: Iterable[Mapping[str, Any]]
) -> dict[str, Any]:
    """A shortcut gives the answer that most often went with its cue in training."""
    seen: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for row in train:
        for cue in cues_of(row).items():
            seen[cue][row["answer"]] += 1
    marks = defaultdict(list)
    for row in test:
        for name, value in cues_of(row).items():
            answers = seen.get((name, value)) or seen["nothing: the commonest answer", None]
            marks[name].append((answers.most_common(1)[0][0] == row["answer"], 1))
    return {name: share(counts) for name, counts in marks.items()}


def shortcuts(folder: Path, data: Stage) -> dict[str, Any]:
    def rows(config: str, split: str) -> datasets.Dataset:
        return load_rows(data, config, split).remove_columns("images")

    return {
        config: score_shortcuts(rows(config, "train"), rows(config, "test")) for config in TASKS
    }
