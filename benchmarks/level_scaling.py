"""How each task's rows grow from level 2 to level 8, and whether their cost grows with them.

    python -m benchmarks.level_scaling [TASK_OR_CONFIG ...] [--rows 8] [--split train]

Each level is drawn at 512 px, or at the size that it needs if that is larger. Every answer goes to
the independent checker in tests/. "Cost" is the CPU time for each pixel drawn, relative to level 2:
at 1 or less, a row's time grows no faster than its pictures.
"""

import argparse
import json
import time
from importlib import import_module
from statistics import mean

from zebra_cot.builders import Recipe, Task
from zebra_cot.builders.drawing import DESIGN_SIZE
from zebra_cot.builders.generation import generate_row
from zebra_cot.builders.registry import tasks_of
from zebra_cot.subdomains import BUILT_IN

LEVELS = range(2, 9)


def measure(task: Task, level: int, split: str, count: int) -> tuple[int, float, float, float]:
    """The image size, the mean steps, the seconds a row, and the seconds a pixel."""
    size = max(DESIGN_SIZE, task.min_image_size(task.parameters(level)))
    start = time.process_time()
    rows = [generate_row(task, level, split, n, Recipe(image_size=size)) for n in range(count)]
    seconds = time.process_time() - start
    checkers = f"tests.builders.{BUILT_IN[task.config].package}.checkers"
    for row in rows:
        if not getattr(import_module(checkers), task.name)(json.loads(row["state"]), row["answer"]):
            raise SystemExit(f"The independent checker refuses the answer of {row['id']}.")
    steps = mean(len(json.loads(row["steps"])) for row in rows)
    pixels = sum(len(row["images"]) for row in rows) * size**2
    return size, steps, seconds / count, seconds / pixels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rows", type=int, default=8, help="For each task and level.")
    parser.add_argument("--split", default="train")
    options = parser.parse_args()
    print("| Task | Pictures at levels 2 to 8 | Pixels at 8 | CPU s at 2, 8 | Highest cost |")
    for task in (task for config in BUILT_IN for task in tasks_of(config)):
        is_chosen = not options.names or {task.name, task.config} & {*options.names}
        if task.max_level is None and is_chosen:
            generate_row(task, 0, "train", 0, Recipe(seed=1))  # fills the caches of fonts
            results = [measure(task, level, options.split, options.rows) for level in LEVELS]
            sizes, steps, seconds, costs = zip(*results, strict=True)
            print(
                f"| `{task.name}` | {', '.join(f'{x:.1f}' for x in steps)} | {sizes[-1]} "
                f"| {seconds[0]:.2f}, {seconds[-1]:.2f} | {max(costs[1:]) / costs[0]:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
