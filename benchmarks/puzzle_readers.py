"""How often the readers of ciphers, ARC and RPM accept true pictures and refuse wrong ones.

    python -m benchmarks.puzzle_readers [CONFIG ...] [--rows 4] [--levels 0-2,5,8] [--seed 0]

Each row is drawn at 512 px, or at the size that it needs if that is larger. Its true pictures are
read clean and under each corruption. Each fault is shown at a random step, and on every second row
after JPEG and blur. No fault is made with a reader.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from PIL import Image

from benchmarks.drawing_faults import CORRUPTIONS, jpeg_and_blur
from zebra_cot import Trace, score_drawings
from zebra_cot.builders import Recipe, Style, Task
from zebra_cot.builders.drawing import DESIGN_SIZE, Canvas
from zebra_cot.builders.games.arc_agi.boards import COLOUR_NAMES, Board, painted
from zebra_cot.builders.games.arc_agi.sheets import TrialStep
from zebra_cot.builders.games.ciphers.picture import draw_tiles
from zebra_cot.builders.games.rpm.views import CARDS, GAP, draw_card
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.levels import parse_levels
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.source import Example
from zebra_cot.io.images import to_rgb


class Case:
    """A row as a build stores it, with its step states."""

    def __init__(self, task: Task, level: int, seed: int, index: int, size: int = 0) -> None:
        self.rng = Random(f"{task.name}-{level}-{seed}-{index}")
        size = size or max(DESIGN_SIZE, task.min_image_size(task.parameters(level)))
        self.style = Style.pick(self.rng, size)
        state, other = (sample_problem(task, level, "train", seed, 2 * index + n) for n in (0, 1))
        example = Example.solve(task, state, None, self.rng, self.style)
        names = dict.fromkeys(("id", "group", "source", "license"), "generated")
        self.row = Recipe(seed, size).row(example, config=task.config, **names)
        trace = Trace.from_row(self.row)
        self.question, self.gold = trace.problem_images, list(map(to_rgb, trace.images))
        self.states: Any = example.explanation.states
        self.other_states: Any = task.explain(other, self.rng, self.style).states

    def reasons(self, pictures: list[Image.Image]) -> list[str]:
        """Without the solution, which a reader must not need."""
        problem = {name: self.row[name] for name in ("config", "task", "state")}
        verdicts = score_drawings(pictures, problem | {"images": self.question})
        assert verdicts is not None
        return [verdict.reason for verdict in verdicts]


def wrong_letter(step: Any, style: Style, rng: Random) -> Image.Image:
    tile = rng.choice([tile for tile in step.tiles() if tile.letter.isalnum()] or step.tiles())
    letters = "12345" if tile.letter.isdigit() else "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    canvas = _canvas_with(step.picture(style), style)
    draw_tiles(canvas, [tile._replace(letter=rng.choice(letters.replace(tile.letter, "")))])
    return canvas.image


def wrong_cell(step: Any, style: Style, rng: Random) -> Image.Image:
    def spoil(board: Board) -> Board:
        row, column = rng.randrange(len(board)), rng.randrange(len(board[0]))
        digit = rng.choice([digit for digit in COLOUR_NAMES if digit != board[row][column]])
        return painted(board, {(row, column): digit})

    if not isinstance(step, TrialStep):
        return replace(step, after=spoil(step.after)).picture(style)
    chosen = rng.randrange(len(step.after))
    after = [spoil(board) if n == chosen else board for n, board in enumerate(step.after)]
    return replace(step, after=after).picture(style)


def wrong_attribute(step: Any, style: Style, rng: Random) -> Image.Image:
    index = rng.choice([n for n, value in enumerate(step.cards) if value != GAP])
    true, attribute = step.cards[index], step.attribute
    wrong = rng.choice([value for value in attribute.values if value != true])
    if attribute.kind == "places" and isinstance(true, int):
        wrong = true ^ 1 << rng.randrange(9)
    canvas = _canvas_with(step.picture(style), style)
    draw_card(canvas, attribute.kind, wrong, *CARDS[index])
    return canvas.image


def _canvas_with(picture: Image.Image, style: Style) -> Canvas:
    canvas = Canvas(style)
    canvas.image.paste(picture)
    return canvas


PLANTS: dict[str, Callable[[Any, Style, Random], Image.Image]] = {
    "ciphers": wrong_letter,
    "arc_agi": wrong_cell,
    "rpm": wrong_attribute,
}


def faults(case: Case) -> Iterator[tuple[str, int, Image.Image]]:
    """Each fault's name, how many true pictures come before it, and its picture."""
    rng, style, gold = case.rng, case.style, case.gold
    at, size = rng.randrange(len(gold)), gold[0].size
    yield "blank", at, Image.new("RGB", size, style.theme.paper)
    yield "noise", at, Image.frombytes("RGB", size, rng.randbytes(3 * size[0] * size[1]))
    yield "repeat", at + 1, gold[at]
    for picture in case.question:
        yield "copy of the question", at, to_rgb(picture)
    # A rule of one ARC step may be applied without trying it first.
    if len(gold) > 2 and not isinstance(case.states[-2], TrialStep):
        yield "the end at once", 0, gold[-1]
    # Two problems can share a picture, such as the square with no keyword.
    other = case.other_states[min(at, len(case.other_states) - 1)].picture(style)
    if other.tobytes() != case.states[at].picture(style).tobytes():
        yield "another problem", at, other
    for at in rng.choices(range(len(gold)), k=3):
        yield "planted", at, PLANTS[case.row["config"]](case.states[at], style, rng)


def mistakes(case: Case, worn: bool) -> Iterator[tuple[str, str]]:
    """Each trial's name and its mistake, which is empty if the verdict was right."""
    for name, corrupt in {"clean": to_rgb, **CORRUPTIONS}.items():
        yield from ((name, why) for why in case.reasons(list(map(corrupt, case.gold))))
    for name, given, picture in faults(case):
        drawn = [*case.gold[:given], jpeg_and_blur(picture) if worn else picture]
        yield f"fault: {name}", "" if case.reasons(drawn)[-1] else f"accepted after {given} steps"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("configs", nargs="*", default=list(PLANTS))
    parser.add_argument("--rows", type=int, default=4, help="For each task and level.")
    parser.add_argument("--levels", default="0-2,5,8")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--image-size", type=int, default=0)
    options = parser.parse_args()
    for config in options.configs:
        tried: Counter[str] = Counter()
        right: Counter[str] = Counter()
        for task in tasks_of(config):
            for level in filter(task.has_level, parse_levels(options.levels, "--levels")):
                for index in range(options.rows):
                    case = Case(task, level, options.seed, index, options.image_size)
                    for name, mistake in mistakes(case, worn=index % 2 == 1):
                        tried[name] += 1
                        right[name] += not mistake
                        if mistake:
                            print(f"  {task.name}, level {level}, row {index}, {name}: {mistake}")
        print(config, *(f"\n  {name:32}{right[name]:6} of {n}" for name, n in tried.items()))


if __name__ == "__main__":
    main()
