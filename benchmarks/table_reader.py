"""How often the readers of dynamic programming tables accept true pictures and refuse wrong ones.

    python -m benchmarks.table_reader --seed 1 --rows 6

Each row is drawn at 512 px, or at the size that its level needs. Every second row's wrong pictures
are read after JPEG and blur.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import product

from benchmarks import drawing_faults
from benchmarks.drawing_faults import CORRUPTIONS, Case, Injected, jpeg_and_blur
from zebra_cot import score_drawings
from zebra_cot.builders import Recipe
from zebra_cot.builders.generation import generate_row
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.science.competitive_programming.base import TableTask
from zebra_cot.builders.science.competitive_programming.table import Filled

TASKS = {t.name: t for t in tasks_of("competitive_programming") if isinstance(t, TableTask)}
LEVELS = (0, 1, 2, 5, 8)


def wrong_entry(case: Case, *, is_new: bool) -> Injected:
    """A step with one digit of one entry changed, in that step's entries or in earlier ones."""
    table = TASKS[case.row["task"]].table(case.state)
    stage = case.rng.randint(3, len(table.stages))
    key = case.rng.choice(table.stages[stage - 1] if is_new else table.written(stage - 1))
    digits = list(str(table.value(key)))
    place = case.rng.randrange(len(digits))
    digits[place] = case.rng.choice([digit for digit in "0123456789" if digit != digits[place]])
    table.entries[key] = table.entries[key]._replace(value=int("".join(digits)))
    return stage - 1, Filled(table, stage).draw(case.style)


FAULTS = {
    "noise": drawing_faults.noise,
    "a blank": drawing_faults.blank,
    "the problem": drawing_faults.the_problem,
    "the last picture": drawing_faults.the_last_picture,
    "another problem": drawing_faults.another_problem,
    "the end at once": drawing_faults.skip_to_end,
    "a wrong new entry": lambda case: wrong_entry(case, is_new=True),
    "a changed old entry": lambda case: wrong_entry(case, is_new=False),
}


def make_case(task: TableTask, level: int, seed: int, index: int) -> Case:
    recipe = Recipe(seed, max(512, task.min_image_size(task.parameters(level))))
    return Case(*(generate_row(task, level, "train", 2 * index + n, recipe) for n in (0, 1)))


def trials(case: Case, corruptions: list[str], is_worn: bool) -> Iterator[tuple[str, bool]]:
    """Each trial's name, and whether its verdict was right."""
    problem = {name: value for name, value in case.row.items() if name != "messages"}
    for name in ("true", *corruptions):
        pictures = map(CORRUPTIONS[name], case.gold) if name in CORRUPTIONS else case.gold
        yield from ((name, verdict.legal) for verdict in score_drawings(pictures, problem))
    for name, inject in FAULTS.items():
        given, picture = inject(case)
        drawn = [*case.gold[:given], jpeg_and_blur(picture) if is_worn else picture]
        yield name, not score_drawings(drawn, problem)[-1].legal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=6, help="For each task and level.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for task in TASKS.values():
        tried, right = Counter[str](), Counter[str]()
        for level, index in product(LEVELS, range(options.rows)):
            case = make_case(task, level, options.seed, index)
            for name, is_right in trials(case, list(CORRUPTIONS), is_worn=index % 2 == 1):
                tried[name] += 1
                right[name] += is_right
        print(task.name, *(f"  {n:22}{right[n]:5} of {tried[n]}" for n in tried), sep="\n")


if __name__ == "__main__":
    main()
