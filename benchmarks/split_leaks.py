"""Sample every problem of a paper-sized build, without drawing, and look for leaks between splits.

Problems are compared by the audit's canonical forms, never by `Task.identity`.
"""

import argparse
import json
import sys
import time
from collections import defaultdict

from zebra_cot.builders import Recipe
from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.building.presets import preset_rows
from zebra_cot.builders.building.workers import count_workers, ordered_map
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.splits import SPLITS, split_sizes

CHUNK = 200


def sample(job: tuple[str, Recipe, str, range]) -> list[tuple[str, str, str, str]]:
    config, recipe, split, indices = job
    source, found = RowGenerator(config, recipe), []
    for index in indices:
        task, level, task_index = source.slot(split, index)
        state = sample_problem(task, level, split, recipe.seed, task_index)
        form = canonical_digest(task.name, json.loads(json.dumps(state)))
        if form is None:
            raise SystemExit(f"{task.name} has no canonical form.")
        found.append((task.name, level, split, form))
    return found


def report(config: str, rows: int, recipe: Recipe, workers: int) -> int:
    """Print a line for each task and level, and return the number of leaked rows."""
    started = time.perf_counter()
    jobs = [
        (config, recipe, split, range(start, min(start + CHUNK, size)))
        for split, size in split_sizes(rows).items()
        for start in range(0, size, CHUNK)
    ]
    cells: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    homes: dict[str, set[str]] = defaultdict(set)
    for found in ordered_map(sample, jobs, workers):
        for task, level, split, form in found:
            cells[task, level][split].append(form)
            homes[form].add(split)
    total = 0
    for (task, level), forms in sorted(cells.items()):
        leaked = sum(len(homes[form]) > 1 for split in SPLITS[1:] for form in forms[split])
        distinct = ", ".join(f"{s} {len(set(forms[s]))}/{len(forms[s])}" for s in SPLITS)
        print(f"  {task:<22} {level:<6} leaked {leaked:>4}; distinct: {distinct}")
        total += leaked
    print(f"{config}: {total} held-out rows leaked ({time.perf_counter() - started:.0f} s)")
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", help="by default, all")
    parser.add_argument("--total", default="100%", help="as for zebra-cot build")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    sizes, workers = preset_rows("paper", args.total), count_workers(args.workers)
    recipe = Recipe(seed=args.seed)
    leaked = [report(config, sizes[config], recipe, workers) for config in args.configs or sizes]
    sys.exit(any(leaked))


if __name__ == "__main__":
    main()
