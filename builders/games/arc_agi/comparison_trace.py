"""The trace for a real task that no rule here solves: measurements, then the published output."""

from dataclasses import dataclass
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import (
    COLOUR_NAMES,
    Board,
    Pair,
    as_answer,
    box_cells,
    differences,
    size,
    tally,
)
from zebra_cot.builders.games.arc_agi.facts import (
    changes,
    counts,
    dimensions,
    extent,
    find,
    overview,
    shared_facts,
)
from zebra_cot.builders.games.arc_agi.picture import Panel, arranged, draw, draw_tallies
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.sheets import OutputStep, change
from zebra_cot.builders.task import StepState
from zebra_cot.builders.wording import listed

MAX_COMPARED = 3
MAX_COLOURS = 4


@dataclass(frozen=True)
class ChangesStep(StepState):
    """Two grids of one size, with all that they share faded."""

    name: str
    pair: Pair
    solution: str | None = None

    def words(self) -> str:
        return f"In {self.name}, {change(*self.pair)}."

    def answer(self) -> str | None:
        return self.solution

    def picture(self, style: Style) -> Image:
        (given, wanted), changed = self.pair, differences(*self.pair)
        panels = [Panel("Before", given, changed), Panel("After", wanted, changed)]
        caption = f"{self.name.capitalize()}: what changes"
        return draw(style, caption, arranged(style, panels), [panels[1:]])


@dataclass(frozen=True)
class PartStep(StepState):
    """The `outer` grid of an example, faded but for the `cells` that equal its `inner` grid."""

    name: str
    inner: Panel
    outer: Panel
    cells: list[Cell]

    def words(self) -> str:
        return f"In {self.name}, {extent(self.cells)} of the {self.outer.title.lower()} stand out."

    def picture(self, style: Style) -> Image:
        panels = [Panel(self.outer.title, self.outer.board, self.cells), self.inner]
        return draw(style, self.name.capitalize(), arranged(style, panels), [panels[:1]])


@dataclass(frozen=True)
class TallyStep(StepState):
    """Bars for the cells of each colour, in an example's input and output."""

    name: str
    pair: Pair

    def words(self) -> str:
        before, after = (counts(tally(board)) for board in self.pair)
        sides = f"{before} in the input, and {after} in the output"
        return f"In {self.name}, the coloured cells are {sides}."

    def picture(self, style: Style) -> Image:
        return draw_tallies(style, f"{self.name.capitalize()}: cells of each colour", self.pair)


def explain_by_comparison(
    puzzle: ArcPuzzle, output: Board, rng: Random, style: Style
) -> Explanation:
    """The output is not derived, so `reveal_step` is the first picture that uses it."""
    steps, answer = StepRecorder(rng), as_answer(output)
    steps.say_one(
        "I start by measuring what happens to each input.",
        "Comparing inputs with their outputs should show what changes and what stays.",
    )
    for number, pair in enumerate(puzzle.examples[:MAX_COMPARED], 1):
        intent, step, finding = _compare(f"example {number}", pair)
        steps.say(intent)
        steps.show(step.picture(style), step)
        steps.say(finding)
    steps.say(overview(rng, shared_facts(puzzle.examples)))
    steps.say("These measurements do not amount to a full rule.")
    steps.say(f"The test input is {dimensions(puzzle.test)}.")
    if size(output) == size(puzzle.test) and (changed := differences(puzzle.test, output)):
        steps.say("I mark the cells of it that change.")
        step = ChangesStep("the test grid", (puzzle.test, output), answer)
        steps.show(step.picture(style), step)
        steps.say(f"Within {extent(changed)}, {changes(puzzle.test, output)}.")
        steps.say("The rest stays as it is.")
    steps.say_one("I draw the whole output.", "Now I draw the output in full.")
    whole = OutputStep(output, answer)
    steps.show(whole.picture(style), whole)
    steps.say(f"The output is {dimensions(output)}, and I read it off row by row.")
    return steps.explanation(*puzzle.question(rng, style))


def _compare(name: str, pair: Pair) -> tuple[str, ChangesStep | PartStep | TallyStep, str]:
    """The thought before the picture, the picture's state, and the finding after it."""
    given, wanted = pair
    if size(given) == size(wanted):
        changed = differences(given, wanted)
        finding = f"Within {extent(changed)}, {changes(*pair)}." if changed else "Nothing changes."
        intent = f"In {name} I set aside every cell that stays the same."
        return intent, ChangesStep(name, pair), finding

    resized = f"In {name} the grid goes from {dimensions(given)} to {dimensions(wanted)}"
    for part, whole, inner, outer in (
        (wanted, given, "output", "input"),
        (given, wanted, "input", "output"),
    ):
        # A single-colour patch matches almost anywhere, so it is not informative.
        if len(set("".join(part))) > 1 and (corner := find(part, whole)):
            cells = box_cells([corner, (corner[0] + len(part) - 1, corner[1] + len(part[0]) - 1)])
            panels = Panel(inner.capitalize(), part), Panel(outer.capitalize(), whole)
            return (
                f"{resized}, so I look for the {inner} inside the {outer}.",
                PartStep(name, *panels, cells),
                f"The {inner} appears unchanged in {extent(cells)} of the {outer}.",
            )
    return f"{resized}, so I compare its colours by count.", TallyStep(name, pair), _recount(pair)


def _recount(pair: Pair) -> str:
    before, after = map(tally, pair)
    digits = [digit for digit in sorted(before | after) if before[digit] != after[digit]]
    if not digits:
        return "Every colour but black keeps its number of cells."
    digits.sort(key=lambda digit: -abs(before[digit] - after[digit]))
    moves = [f"{COLOUR_NAMES[d]} from {before[d]} to {after[d]}" for d in digits[:MAX_COLOURS]]
    lead = "The largest changes in count" if len(digits) > MAX_COLOURS else "The counts that change"
    if len(digits) == 1:
        return f"One count changes: {moves[0]}."
    return f"{lead} are {listed(moves)}."
