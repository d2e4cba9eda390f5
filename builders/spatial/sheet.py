"""A punched sheet of paper, as it is unfolded."""

from dataclasses import dataclass

from PIL.Image import Image

from zebra_cot.builders import State, StepState, Style
from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Grid, mix
from zebra_cot.builders.spatial.plane import as_cells
from zebra_cot.builders.spatial.symbols import Look, SymbolPainter, Symbols, as_symbols
from zebra_cot.builders.wording import cell_name, listed

# For the flap at each edge: the axis that it shortens, and the way that it is folded.
EDGES = {"top": (0, "down"), "bottom": (0, "up"), "left": (1, "right"), "right": (1, "left")}
PAPER = mix(COLOURS["white"], COLOURS["orange"], 0.6)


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
        return f"The flap now lies on {lines_name(*self.flap)}, with {found}{where}."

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


def lines_name(edge: str, span: range) -> str:
    """As in "rows 4 to 6"."""
    noun = "column" if EDGES[edge][0] else "row"
    if len(span) == 1:
        return f"{noun} {span.stop}"
    return f"{noun}s {span.start + 1} {'and' if len(span) == 2 else 'to'} {span.stop}"
