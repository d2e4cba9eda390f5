"""Unfold a punched sheet, one fold a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random

from zebra_cot.builders import (
    Explanation,
    Range,
    State,
    StepRecorder,
    Style,
    Task,
    by_level,
    register_task,
    require,
    retry,
)
from zebra_cot.builders.drawing import Cell, Grid
from zebra_cot.builders.spatial.plane import as_cells
from zebra_cot.builders.spatial.sheet import EDGES, Sheet, lines_name, painter_for, sheets
from zebra_cot.builders.symmetry import canonical_form
from zebra_cot.builders.wording import COORDINATES, counted, pick

WIDEST_FLAP = 3
# The answer's remainder modulo this is sampled first, so that a look at the sheet does not give it.
BALANCE = 4
TRIES_PER_SHEET = 40


@dataclass(frozen=True)
class FoldingParameters:
    side: int
    folds: int
    punches: Range

    def __post_init__(self) -> None:
        require(
            self.side >= 5 and self.folds >= 2, "side must be at least 5, and folds at least 2."
        )
        require(self.folds <= self.side - 2, "folds can be at most side - 2.")
        require(self.side <= 2 * self.folds + 8, "side can be at most 2 * folds + 8.")
        require(self.punches.low >= 1 and self.punches.high <= 6, "punches must be from 1 to 6.")


@register_task
class PaperFolding(Task):
    """Count the holes in a sheet that was folded, punched and unfolded."""

    config = "spatial"
    name = "paper_folding"
    answer_type = "integer"
    max_level = None
    draws_tiny = True

    def parameters(self, level: int) -> FoldingParameters:
        return FoldingParameters(
            side=by_level(level, 7, 8, 9, step=1),
            folds=by_level(level, 3, 4, 5, step=1),
            punches=Range(2, 3),
        )

    def min_image_size(self, parameters: FoldingParameters) -> int:
        return Grid.size_for(parameters.side, 22)

    def min_tiny_size(self, parameters: FoldingParameters) -> int:
        return parameters.side

    def sample(self, rng: Random, parameters: FoldingParameters, split: str) -> State:
        side, residue = parameters.side, rng.randrange(BALANCE)

        def attempt() -> State | None:
            if (flaps := _sample_flaps(rng, side, parameters.folds)) is None:
                return None
            rows, columns = (side - sum(n for x, n in flaps if x == axis) for axis in (0, 1))
            cells = list(product(range(rows), range(columns)))
            if len(cells) < 2 * (count := parameters.punches.sample(rng)):
                return None
            for _ in range(TRIES_PER_SHEET):
                punches = sorted(rng.sample(cells, count))
                folded = Sheet(side, (range(rows), range(columns)), frozenset(punches))
                opened = _unfold(rng, folded, flaps, most=parameters.punches.high + 1)
                if opened and len(opened[-1].holes) % BALANCE == residue:
                    top, left = (span.start for span in opened[-1].spans)
                    folds = [(x.flap[0], len(x.flap[1])) for x in reversed(opened) if x.flap]
                    return {
                        "side": side,
                        "folds": folds,
                        "punches": [(row - top, column - left) for row, column in punches],
                        "structure": _pattern([edge for edge, _ in folds]),
                    }
            return None

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        """Each cell marked with the step that uncovers it, up to symmetry."""
        marks: dict[Cell, str] = {}
        for number, sheet in reversed(list(enumerate(sheets(state)))):
            marks |= {
                (r, c): chr(ord("a") + number) for r in sheet.spans[0] for c in sheet.spans[1]
            }
        return canonical_form(marks | dict.fromkeys(as_cells(state["punches"]), "#"))

    def answer(self, state: State) -> str:
        return str(len(sheets(state)[-1].holes))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        painter, all_sheets = painter_for(state, style), sheets(state)
        steps = StepRecorder(rng)
        steps.say_one(
            "I undo the folds, last one first. A flap has a hole wherever it covered one.",
            "Each unfolding mirrors the holes under its flap, so I work back from the last fold.",
        )
        steps.say(f"The folded sheet has {counted(len(state['punches']), 'hole')}.")
        for done, (before, sheet) in enumerate(pairwise(all_sheets)):
            number = len(state["folds"]) - done
            edge, width = state["folds"][number - 1]
            span = before.spans[EDGES[edge][0]]
            under = lines_name(edge, span[:width] if edge in ("top", "left") else span[-width:])
            steps.say_one(
                f"The flap of fold {number} covers {under}, and I open it at the {edge}.",
                f"Fold {number} laid its flap over {under}. I turn it back over the {edge} edge.",
            )
            steps.show(sheet.draw(painter), sheet)
            gain, total = len(sheet.new_holes), len(sheet.holes)
            steps.say(
                f"That makes {total - gain} + {gain} = {total}."
                if gain
                else f"I still have {total}."
            )
        steps.say(f"The sheet is flat again, with {len(all_sheets[-1].holes)} holes.")
        return steps.explanation(all_sheets[0].draw(painter), _question(rng, state))


def _sample_flaps(rng: Random, side: int, count: int) -> list[tuple[int, int]] | None:
    """Each flap's axis and width. The folded sheet is nearly square, and at least 2 by 2."""
    left, flaps = [side, side], []
    for due in range(count, 0, -1):
        axis = rng.choice([axis for axis in (0, 1) if left[axis] >= max(left) - 2])
        # Leave a line for each fold to come.
        widest = min(WIDEST_FLAP, left[axis] // 2, left[axis] - 2, sum(left) - 4 - (due - 1))
        if widest < 1:
            return None
        flaps.append((axis, width := rng.randint(1, widest)))
        left[axis] -= width
    return flaps


def _unfold(
    rng: Random, sheet: Sheet, flaps: Sequence[tuple[int, int]], most: int
) -> list[Sheet] | None:
    """Open the flaps, in an order and at edges such that none mirrors over `most` holes.

    Choosing the folds backwards keeps the work in one picture the same at every level.
    """
    due, opened = list(flaps), []
    while due:
        choices = [
            (after, (axis, width))
            for (axis, width), edge in product(sorted(set(due)), EDGES)
            if EDGES[edge][0] == axis and width <= len(sheet.spans[axis])
            if len((after := sheet.opened(edge, width)).holes) - len(sheet.holes) <= most
        ]
        if not choices:
            return None
        weights = [due.count(flap) * (4 if after.new_holes else 1) for after, flap in choices]
        ((sheet, flap),) = rng.choices(choices, weights)
        due.remove(flap)
        opened.append(sheet)
    gains = [bool(sheet.new_holes) for sheet in opened]
    return opened if gains[-1] and 2 * sum(gains) > len(gains) else None


def _pattern(edges: Sequence[str]) -> str:
    """How each fold's edge lies to the one before, as in "adjacent-same"."""
    return "-".join(
        "same" if a == b else "opposite" if EDGES[a][0] == EDGES[b][0] else "adjacent"
        for a, b in pairwise(edges)
    )


def _question(rng: Random, state: State) -> str:
    folds = []
    for number, (edge, width) in enumerate(state["folds"], 1):
        axis, way = EDGES[edge]
        noun = "column" if axis else "row"
        what = noun if width == 1 else counted(width, noun)
        folds.append(f"{number}. Fold the {edge} {what} {'to the ' * axis}{way}.")
    opening = "A sheet of paper covered the whole grid. It was folded in this order:"
    ask = pick(
        rng, "How many holes does it have when unfolded?", "Count its holes after unfolding."
    )
    closing = "The picture shows it folded, with holes punched through all its layers."
    return "\n".join([opening, *folds, f"{closing} {COORDINATES} {ask}"])
