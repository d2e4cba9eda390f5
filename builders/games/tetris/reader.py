"""Reads a drawn tetris board, and checks the drop or transformation on it.

Symbols: `#` dark, `.` light, and a digit for a piece's colour.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar

from PIL.Image import Image

from zebra_cot.builders import Style
from zebra_cot.builders.drawing import COLOURS, mix
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template, as_rows
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.tetris.picture import (
    PIECE_COLOURS,
    BoardPainter,
    Piece,
    piece_colour,
    tray_lines,
)
from zebra_cot.builders.games.tetris.shapes import Shape
from zebra_cot.builders.games.tetris.transforms import stages
from zebra_cot.builders.games.tetris.well import drops_of
from zebra_cot.builders.picture_reader import (
    GridPictureReader,
    check_progress,
    reads,
    refuse_any,
)

PIECES = "1234567"[: len(PIECE_COLOURS)]


class BoardReader(GridPictureReader):
    # What version 0.1.0 drew besides dark cells and pieces: "faint", "crosses" or "struck".
    extra: ClassVar[str]
    has_tray: ClassVar[bool] = True

    @property
    def grid(self) -> Sequence[str]:
        return list(self.state["grid"])

    def cell_reader(self) -> CellReader:
        size, lines = (
            (len(self.grid), len(self.grid[0])),
            tray_lines(len(self.state.get("pieces", ()))),
        )
        return _cell_reader(self.style, size, lines * self.has_tray, self.extra)


class StagedReader(BoardReader):
    """For the tasks whose sequence of pictures is fully determined by the problem."""

    _stage = 0

    @abstractmethod
    def stages(self) -> list[tuple[int, Shape]]:
        """(step number, filled cells) for the start and for each picture."""

    def read(self, picture: Image) -> Reading:
        """Only which cells are filled matters here, so every colour reads as `#`."""
        reading = super().read(picture)
        return replace(
            reading, cells=as_rows(dict.fromkeys(reading.where(PIECES), "#"), reading.cells)
        )

    def check(self, reading: Reading, max_steps: int) -> None:
        filled, path = reading.where("#"), self.stages()
        fits = [stage for stage, (_, cells) in enumerate(path) if cells == filled]
        if not fits:
            _, wanted = path[min(self._stage + 1, len(path) - 1)]
            refuse_any(filled ^ wanted, "The next step does not give these cells at {}.")
        stage = next((stage for stage in fits if stage > self._stage), fits[-1])
        furthest = max(
            n for n, (steps, _) in enumerate(path) if steps <= path[self._stage][0] + max_steps
        )
        check_progress(stage, self._stage, furthest - self._stage)
        self._stage = stage


@reads("drop_pieces")
class WellReader(StagedReader):
    extra = "struck"

    def stages(self) -> list[tuple[int, Shape]]:
        drops = [(drop.number, drop.well.blocks) for drop in drops_of(self.state)]
        return [(0, from_rows(self.grid)), *drops]


@reads("transform_shape")
class TransformReader(StagedReader):
    extra, has_tray = "faint", False

    def stages(self) -> list[tuple[int, Shape]]:
        return list(enumerate(stages(from_rows(self.grid), self.state["operations"])))


@cache
def _cell_reader(style: Style, size: tuple[int, int], lines: int, extra: str) -> CellReader:
    """`lines` are the tray's."""
    painter = BoardPainter(style, size, has_tray=lines > 0, lines=max(1, lines))
    grid, top = painter.grid, frozenset((0, column) for column in range(size[1]))
    pieces = {symbol: [Piece(top, piece_colour(number))] for number, symbol in enumerate(PIECES)}
    fills: list[tuple[str, Shape, list[Piece]]] = [(s, frozenset(), p) for s, p in pieces.items()]
    fills += [] if extra == "faint" else [("#", top, [])]
    templates = [Template(".", painter.draw(), (0, 1))]
    for symbol, dark, piece in fills:
        templates.append(Template(symbol, painter.draw(dark=dark, pieces=piece), (0, 1)))
        if extra == "struck":
            canvas, ends = painter.board(dark, piece), [min(top), max(top)]
            canvas.line([grid.centre(cell) for cell in ends], COLOURS["red"], grid.pitch * 0.2)
            templates += [Template(symbol, canvas.image, cell) for cell in [(0, 1), *ends]]
    if extra == "faint":
        faint = Piece(top, mix(style.theme.cell, style.theme.block, 0.2))
        templates.append(Template(".", painter.draw(pieces=[faint]), (0, 1)))
    for dark in (top, frozenset()) if extra == "crosses" else ():
        canvas, bright = painter.board(dark, []), mix(COLOURS["red"], COLOURS["white"], 0.15)
        if style.tiny:
            grid.fill(canvas, (0, 1), COLOURS["red"])
        else:
            canvas.cross(grid.centre((0, 1)), grid.pitch * 0.24, bright, grid.pitch * 0.11)
        templates.append(Template("x", canvas.image, (0, 1)))
    return CellReader(grid, templates)
