"""Picture readers for the spatial tasks whose steps have one right order."""

from collections.abc import Sequence

from PIL.Image import Image

from zebra_cot.builders import State
from zebra_cot.builders.drawing import Canvas
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template, style_of
from zebra_cot.builders.picture_reader import (
    GridPictureReader,
    check_progress,
    reads,
    refuse_any,
)
from zebra_cot.builders.spatial import bouncing_ball, cube_views, sheet
from zebra_cot.builders.spatial.symbols import SymbolPainter, Symbols


class StageReader(GridPictureReader):
    """`stages` holds the problem's symbols, and then those of each step."""

    def __init__(
        self, state: State, problem: Image, painter: SymbolPainter, stages: Sequence[Symbols]
    ) -> None:
        super().__init__(state, problem)
        self.stages, self.stage = stages, 0
        grid, templates = painter.grid, []
        for symbol in painter.looks:
            filled = painter.paint(Canvas(self.style), [symbol * grid.columns] * grid.rows)
            templates.append(Template(symbol, filled.image, (0, 0)))
        self._cells = CellReader(grid, templates)

    def cell_reader(self) -> CellReader:
        return self._cells

    def check(self, reading: Reading, max_steps: int) -> None:
        matches = [n for n, stage in enumerate(self.stages) if stage == reading.cells]
        if not matches:
            due = self.stages[min(self.stage + 1, len(self.stages) - 1)]
            wrong = [cell for cell, symbol in reading.items() if symbol != due[cell[0]][cell[1]]]
            refuse_any(wrong, "It differs from the next step at {}.")
        stage = next((n for n in matches if n > self.stage), matches[-1])
        check_progress(stage, self.stage, max_steps)
        self.stage = stage


@reads("paper_folding")
def read_paper(state: State, problem: Image) -> StageReader:
    painter = sheet.painter_for(state, style_of(problem))
    return StageReader(state, problem, painter, [x.symbols for x in sheet.sheets(state)])


@reads("bouncing_ball")
def read_ball(state: State, problem: Image) -> StageReader:
    painter = bouncing_ball.painter_for(state, style_of(problem))
    return StageReader(state, problem, painter, [x.symbols for x in bouncing_ball.legs(state)])


@reads("cube_views")
def read_view(state: State, problem: Image) -> StageReader:
    painter = cube_views.view_painter(state, style_of(problem))
    return StageReader(state, problem, painter, [x.symbols for x in cube_views.views(state)])
