"""The trace for a real task that no rule here solves: measurements, then the published output."""

from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.games.arc_agi.boards import (
    COLOUR_NAMES,
    Board,
    Pair,
    box_cells,
    differences,
    size,
    tally,
)
from zebra_cot.builders.games.arc_agi.facts import changes, dimensions, extent, find, shared_facts
from zebra_cot.builders.games.arc_agi.picture import Panel, arranged, draw, draw_tallies
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rule_trace import overview
from zebra_cot.builders.wording import listed

MAX_COMPARED = 3
MAX_COLOURS = 4


def explain_by_comparison(
    puzzle: ArcPuzzle, output: Board, rng: Random, style: Style
) -> Explanation:
    """The output is not derived, so `reveal_step` is the first picture that uses it."""
    steps = StepRecorder(rng)
    steps.say_one(
        "I start by measuring what happens to each input.",
        "Comparing inputs with their outputs should show what changes and what stays.",
    )
    for number, pair in enumerate(puzzle.examples[:MAX_COMPARED], 1):
        intent, picture, finding = _compare(style, f"example {number}", pair)
        steps.say(intent)
        steps.show(picture)
        steps.say(finding)
    steps.say(overview(rng, shared_facts(puzzle.examples)))
    steps.say("These measurements do not amount to a full rule.")
    steps.say(f"The test input is {dimensions(puzzle.test)}.")
    if size(output) == size(puzzle.test) and (changed := differences(puzzle.test, output)):
        steps.say("I mark the cells of it that change.")
        panel = Panel("New colours", output, focus=changed)
        steps.show(draw(style, "Test: what changes", [[panel]]), reveals=True)
        steps.say(f"Within {extent(changed)}, {changes(puzzle.test, output)}.")
        steps.say("The rest stays as it is.")
    steps.say_one("I draw the whole output.", "Now I draw the output in full.")
    steps.show(draw(style, "Test", [[Panel("Test output", output)]]))
    steps.say(f"The output is {dimensions(output)}, and I read it off row by row.")
    return steps.explanation(*puzzle.question(rng, style))


def _compare(style: Style, name: str, pair: Pair) -> tuple[str, Image, str]:
    """The thought before the picture, the picture, and the finding after it."""
    given, wanted = pair
    caption = name.capitalize()
    if size(given) == size(wanted):
        changed = differences(given, wanted)
        panels = [Panel("Before", given, focus=changed), Panel("After", wanted, focus=changed)]
        picture = draw(style, f"{caption}: what changes", arranged(style, panels), [panels[1:]])
        finding = f"Within {extent(changed)}, {changes(*pair)}." if changed else "Nothing changes."
        return f"In {name} I fade every cell that stays the same.", picture, finding

    resized = f"In {name} the grid goes from {dimensions(given)} to {dimensions(wanted)}"
    for part, whole, inner, outer in (
        (wanted, given, "output", "input"),
        (given, wanted, "input", "output"),
    ):
        # A single-colour patch matches almost anywhere, so it is not informative.
        if len(set("".join(part))) > 1 and (corner := find(part, whole)):
            cells = box_cells([corner, (corner[0] + len(part) - 1, corner[1] + len(part[0]) - 1)])
            panels = [
                Panel(outer.capitalize(), whole, focus=cells),
                Panel(inner.capitalize(), part),
            ]
            title = f"{caption}: the {inner} in the {outer}"
            return (
                f"{resized}, so I look for the {inner} inside the {outer}.",
                draw(style, title, arranged(style, panels), [panels[:1]]),
                f"The {inner} appears unchanged in {extent(cells)} of the {outer}.",
            )
    picture = draw_tallies(style, f"{caption}: cells of each colour", pair)
    return f"{resized}, so I compare its colours by count.", picture, _recount(pair)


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
