"""What `zebra-cot tasks` says of each task."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from zebra_cot.builders.drawing import DESIGN_SIZE
from zebra_cot.builders.levels import MAX_LEVEL, parameter_values
from zebra_cot.builders.recipe import IMAGE_SIZES
from zebra_cot.builders.registry import find_reader
from zebra_cot.builders.task import Task
from zebra_cot.errors import InputError

Entry = dict[str, Any]


def describe(task: Task, levels: Sequence[int]) -> Entry:
    """As JSON values. `fits_default_size` is the highest level that is legible at 512 px.

    `highest_level` is the last that has parameters, which a task without a `max_level` may limit.
    """
    sizes = _image_sizes(task)
    return {
        "config": task.config,
        "task": task.name,
        "description": task.description,
        "answer_type": task.answer_type,
        "max_level": task.max_level,
        "highest_level": len(sizes) - 1,
        "fits_default_size": _highest_level(sizes, DESIGN_SIZE),
        "fits_largest_size": _highest_level(sizes, IMAGE_SIZES[-1]),
        "draws_tiny": task.draws_tiny,
        "reader": find_reader(task.name, task.config) is not None,
        "levels": [_level(task, level) for level in levels if level < len(sizes)],
    }


def overview(entries: Sequence[Entry]) -> str:
    header = ["config", "task", "max level", "at 512 px", "at 2048 px", "reader", "parameters"]
    rows = [
        [
            *(entry["config"], entry["task"]),
            _own_limit(entry) or "none",
            *(_up_to(entry[name]) for name in ("fits_default_size", "fits_largest_size")),
            "yes" * entry["reader"],
            ", ".join(_parameter_names(entry)),
        ]
        for entry in entries
    ]
    return f"{_aligned([header, *rows])}\nName a config or a task to see each level's parameters."


def in_detail(entries: Sequence[Entry]) -> str:
    blocks = []
    for entry in entries:
        limit = _own_limit(entry)
        facts = [
            f"It stops at level {limit}." if limit else "Only the image size limits its level.",
            "It has a picture reader." if entry["reader"] else "It has no picture reader.",
        ]
        header = ["level", *_parameter_names(entry), "image size", *["tiny"] * entry["draws_tiny"]]
        rows = [
            [x["level"], *x["parameters"].values(), x["image_size"], x["tiny_size"]][: len(header)]
            for x in entry["levels"]
        ]
        title = f"{entry['task']} ({entry['config']}): {entry['description']}"
        blocks.append("\n".join([title, " ".join(facts), _aligned([header, *rows])]))
    return "\n\n".join(blocks)


def _own_limit(entry: Entry) -> str:
    """The task's last level. Empty if the largest picture sets the limit first."""
    highest = entry["highest_level"]
    return str(highest) if highest == entry["fits_largest_size"] != MAX_LEVEL else ""


def _level(task: Task, level: int) -> Entry:
    parameters = task.parameters(level)
    tiny = max(IMAGE_SIZES[0], task.min_tiny_size(parameters))
    return {
        "level": level,
        "parameters": parameter_values(parameters),
        "image_size": task.min_image_size(parameters),
        "tiny_size": tiny if task.draws_tiny else None,
    }


def _image_sizes(task: Task) -> list[int]:
    """The size that each level needs, up to the first whose parameters the task refuses."""
    sizes = []
    with suppress(InputError):
        for level in filter(task.has_level, range(MAX_LEVEL + 1)):
            sizes.append(task.min_image_size(task.parameters(level)))
    return sizes


def _highest_level(sizes: Sequence[int], limit: int) -> int | None:
    fitting = list(takewhile(lambda size: size <= limit, sizes))
    return len(fitting) - 1 if fitting else None


def _up_to(level: int | None) -> str:
    return "" if level is None else f"0-{level}"


def _parameter_names(entry: Entry) -> list[str]:
    return list(entry["levels"][0]["parameters"]) if entry["levels"] else []


def _aligned(rows: Sequence[Sequence[Any]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = (zip(map(str, row), widths, strict=True) for row in rows)
    return "\n".join("  ".join(cell.ljust(n) for cell, n in line).rstrip() for line in lines)
