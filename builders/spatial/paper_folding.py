"""Unfold a punched sheet, one fold a picture."""

from dataclasses import dataclass
from itertools import pairwise
from random import Random

from PIL.Image import Image

from zebra_cot.builders import (
    Explanation,
    Range,
    State,
    StepRecorder,
    StepState,
    Style,
    Task,
    by_level,
    register_task,
    require,
    retry,
)
from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Grid, mix
from zebra_cot.builders.games.symmetry import canonical_form
from zebra_cot.builders.spatial.plane import as_cells
from zebra_cot.builders.spatial.symbols import Look, SymbolPainter, Symbols, as_symbols
from zebra_cot.builders.wording import COORDINATES, cell_name, counted, listed, pick

WIDEST_FLAP = 3
# For the flap at each edge: the axis that it shortens, and the way that it is folded.
EDGES = {"top": (0, "down"), "bottom": (0, "up"), "left": (1, "right"), "right": (1, "left")}
PAPER = mix(COLOURS["white"], COLOURS["orange"], 0.6)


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


@dataclass(frozen=True)
class Sheet(StepState):
    """The paper covers `spans`: a range of rows and one of columns. `flap` was just opened."""

    side: int
    spans: tuple[range, range]
    holes: frozenset[Cell]
    flap: tuple[str, range] | None = None

    def opened(self, edge: str, width: int) -> "Sheet":
        axis, span = EDGES[edge][0], self.spans[EDGES[edge][0]]
        is_before = edge in ("top", "left")
        crease = span.start if is_before else span.stop
        flap = range(crease - width, crease) if is_before else range(crease, crease + width)
        wider = range(min(span.start, flap.start), max(span.stop, flap.stop))
        mirrored = [
            (2 * crease - 1 - row, column) if axis == 0 else (row, 2 * crease - 1 - column)
            for row, column in self.holes
        ]
        holes = self.holes | {cell for cell in mirrored if cell[axis] in flap}
        spans = (wider, self.spans[1]) if axis == 0 else (self.spans[0], wider)
        return Sheet(self.side, spans, holes, (edge, flap))

    @property
    def new_holes(self) -> list[Cell]:
        edge, flap = self.flap or ("top", range(0))
        return sorted(cell for cell in self.holes if cell[EDGES[edge][0]] in flap)

    @property
    def symbols(self) -> Symbols:
        paper = {(row, column): "p" for row in self.spans[0] for column in self.spans[1]}
        return as_symbols(self.side, self.side, paper | dict.fromkeys(self.holes, "o"))

    def words(self) -> str:
        assert self.flap is not None
        holes = self.new_holes
        found = f"{'a hole' if len(holes) == 1 else 'holes'} at " if holes else "no hole"
        where = listed(map(cell_name, holes)) if holes else ""
        return f"The flap now lies on {_lines(*self.flap)}, with {found}{where}."

    def answer(self) -> str | None:
        is_flat = all(len(span) == self.side for span in self.spans)
        return str(len(self.holes)) if is_flat else None

    def draw(self, painter: SymbolPainter) -> Image:
        grid = painter.grid
        canvas = painter.paint(Canvas(grid.style), self.symbols)
        grid.label(canvas)
        if self.flap and not grid.style.tiny:
            edge, flap = self.flap
            rows, columns = (flap if n == EDGES[edge][0] else x for n, x in enumerate(self.spans))
            box = (*grid.box((rows[0], columns[0]))[:2], *grid.box((rows[-1], columns[-1]))[2:])
            canvas.rectangle(box, outline=COLOURS["blue"], width=grid.pitch * 0.08)
        return canvas.image


def sheets(state: State) -> list[Sheet]:
    """The folded sheet, and then the sheet after each unfolding."""
    side, cut = state["side"], dict.fromkeys(EDGES, 0)
    for edge, width in state["folds"]:
        cut[edge] += width
    spans = range(cut["top"], side - cut["bottom"]), range(cut["left"], side - cut["right"])
    found = [Sheet(side, spans, frozenset(as_cells(state["punches"])))]
    for edge, width in reversed(state["folds"]):
        found.append(found[-1].opened(edge, width))
    return found


def painter_for(state: State, style: Style) -> SymbolPainter:
    looks = {".": Look(style.theme.cell), "p": Look(PAPER), "o": Look(PAPER, COLOURS["black"])}
    return SymbolPainter(Grid.fit(style, state["side"], state["side"]), looks)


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
            side=by_level(level, 6, 7, 8, step=1),
            folds=by_level(level, 2, 3, 4, step=1),
            punches=Range(2, 3),
        )

    def min_image_size(self, parameters: FoldingParameters) -> int:
        return Grid.size_for(parameters.side, 22)

    def min_tiny_size(self, parameters: FoldingParameters) -> int:
        return parameters.side

    def sample(self, rng: Random, parameters: FoldingParameters, split: str) -> State:
        punches = parameters.punches.sample(rng)

        def attempt() -> State | None:
            if (folds := _sample_folds(rng, parameters.side, parameters.folds)) is None:
                return None
            state = {"side": parameters.side, "folds": folds, "punches": []}
            rows, columns = sheets(state)[0].spans
            cells = [(row, column) for row in rows for column in columns]
            if len(cells) < 2 * punches:
                return None
            state["punches"] = sorted(rng.sample(cells, punches))
            gains = [bool(sheet.new_holes) for sheet in sheets(state)[1:]]
            return state if gains[-1] and 2 * sum(gains) > len(gains) else None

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
            under = _lines(edge, span[:width] if edge in ("top", "left") else span[-width:])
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


def _sample_folds(rng: Random, side: int, count: int) -> list[list[object]] | None:
    """No flap is wider than what it is folded onto, and at least two lines remain each way."""
    left, folds = [side, side], []
    for due in range(count, 0, -1):
        edge = rng.choice(
            [edge for edge, (axis, _) in EDGES.items() if left[axis] >= max(left) - 2]
        )
        axis = EDGES[edge][0]
        # Leave a line for each fold to come.
        widest = min(WIDEST_FLAP, left[axis] // 2, left[axis] - 2, sum(left) - 4 - (due - 1))
        if widest < 1:
            return None
        folds.append([edge, width := rng.randint(1, widest)])
        left[axis] -= width
    return folds


def _lines(edge: str, span: range) -> str:
    noun = "column" if EDGES[edge][0] else "row"
    if len(span) == 1:
        return f"{noun} {span.stop}"
    return f"{noun}s {span.start + 1} {'and' if len(span) == 2 else 'to'} {span.stop}"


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
