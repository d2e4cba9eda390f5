"""Draws a board with a tray of pieces below it, and the pictures of options."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PIL.Image import Image

from zebra_cot.builders.drawing import (
    COLOURS,
    Box,
    Canvas,
    Cell,
    Colour,
    Grid,
    Style,
    mix,
    readable_on,
)
from zebra_cot.builders.games.tetris.shapes import MAX_SPAN, Shape, at_origin, extent
from zebra_cot.builders.task import OPTION_LETTERS

# Red is kept for the crosses.
PIECE_COLOURS = ("blue", "orange", "green", "purple", "yellow", "pink", "cyan")
BOARD_AREA: Box = (36, 42, 476, 366)
TRAY_AREA: Box = (8, 400, 504, 488)
TINY_BOARD_AREA: Box = (0, 0, 512, 400)
TINY_TRAY_AREA: Box = (0, 416, 512, 512)


@dataclass(frozen=True)
class Piece:
    """`label` is drawn in each cell on the board, and below the piece in the tray."""

    cells: Shape
    colour: Colour
    label: str = ""
    crossed: bool = False


def piece_colour(number: int) -> Colour:
    return COLOURS[PIECE_COLOURS[number]]


class BoardPainter:
    def __init__(
        self,
        style: Style,
        size: tuple[int, int],
        *,
        has_tray: bool = True,
        row_names: Sequence[str] | None = None,
    ) -> None:
        self._style = style
        area = TINY_BOARD_AREA if style.tiny else BOARD_AREA
        self.grid = Grid.fit(style, *size, area if has_tray else None)
        # A tiny grid has no lines, so a darker background marks its edge.
        self._background = Canvas(style, style.theme.line if style.tiny else None)
        self._background.rectangle(self.grid.bounds, style.theme.cell)
        self.grid.label(self._background, row_names)

    def draw(
        self,
        caption: str = "",
        *,
        dark: Collection[Cell] = (),
        faint: Collection[Cell] = (),
        pieces: Sequence[Piece] = (),
        tray: Sequence[Piece | None] = (),
        crosses: Collection[Cell] = (),
        struck_rows: Collection[int] = (),
    ) -> Image:
        """Used pieces are None in `tray`, so that the others keep their positions."""
        canvas, grid, theme = self._background.copy(), self.grid, self._style.theme
        for cell in faint:
            grid.fill(canvas, cell, mix(theme.cell, theme.block, 0.2))
        for cell in dark:
            grid.fill(canvas, cell, theme.block)
        grid.rule(canvas)
        for piece in pieces:
            _paint(canvas, grid, piece)
            for cell in piece.cells if piece.label and not self._style.tiny else ():
                canvas.text(
                    grid.centre(cell), piece.label, grid.pitch * 0.45, readable_on(piece.colour)
                )
        for cell in crosses:
            _cross(canvas, grid, cell)
        for row in struck_rows:
            ends = [grid.centre((row, 0)), grid.centre((row, grid.columns - 1))]
            canvas.line(ends, COLOURS["red"], grid.pitch * 0.2)
        _tray(canvas, tray, TINY_TRAY_AREA if self._style.tiny else TRAY_AREA)
        if caption:
            canvas.caption(caption)
        return canvas.image


def piece_sets(style: Style, sets: Sequence[Sequence[Piece]]) -> Image:
    """Draw the sets of pieces, one in each row."""
    canvas, height = Canvas(style), 512 / len(sets)
    for number, pieces in enumerate(sets):
        top = number * height
        if number:
            canvas.rectangle((0, top, 512, top + 1 / style.scale), style.theme.line)
        if not style.tiny:
            canvas.text((24, top + height / 2), OPTION_LETTERS[number], 26, bold=True)
        _tray(canvas, pieces, (0 if style.tiny else 48, top + 14, 508, top + height - 14))
    return canvas.image


def shape_options(style: Style, side: int, options: Sequence[Piece]) -> Image:
    """Draw the four option grids, in reading order."""
    canvas = Canvas(style)
    for number, piece in enumerate(options):
        left, top = number % 2 * 256, number // 2 * 256
        x0, y0, x1, y1 = (8, 8, 248, 248) if style.tiny else (40, 26, 244, 232)
        grid = Grid.fit(style, side, side, (left + x0, top + y0, left + x1, top + y1))
        theme = style.theme
        canvas.rectangle(grid.bounds, theme.line if style.tiny else theme.cell)
        grid.rule(canvas)
        grid.label(canvas)
        _paint(canvas, grid, piece)
        if not style.tiny:
            canvas.text((left + 144, top + 14), OPTION_LETTERS[number], 20, bold=True)
    return canvas.image


def _tray(canvas: Canvas, pieces: Sequence[Piece | None], area: Box) -> None:
    left, top, right, bottom = area
    for number, piece in enumerate(pieces):
        if piece is None:
            continue
        width = (right - left) / len(pieces)
        pitch = min(width / (MAX_SPAN + 0.5), (bottom - top) / MAX_SPAN)
        # Whole pixels, so that the cells of every piece are the same size.
        pitch = max(1, int(pitch * canvas.style.scale)) / canvas.style.scale
        rows, columns = extent(piece.cells)
        x, y = left + (number + 0.5) * width, (top + bottom) / 2
        x0, y0 = (
            round(start * canvas.style.scale) / canvas.style.scale
            for start in (x - columns * pitch / 2, y - rows * pitch / 2)
        )
        grid = Grid(rows, columns, x0, y0, pitch, canvas.style)
        colour = COLOURS["red"] if piece.crossed and canvas.style.tiny else piece.colour
        _paint(canvas, grid, Piece(at_origin(piece.cells), colour))
        if canvas.style.tiny:
            continue
        if piece.crossed:
            canvas.cross((x, y), pitch * 1.2, COLOURS["red"], 5)
        if piece.label:
            canvas.text((x, bottom + 11), piece.label, 16, bold=True)


def _paint(canvas: Canvas, grid: Grid, piece: Piece) -> None:
    edge = None if canvas.style.tiny else mix(piece.colour, COLOURS["black"], 0.45)
    for cell in piece.cells:
        canvas.rectangle(grid.box(cell), piece.colour, edge, 1)


def _cross(canvas: Canvas, grid: Grid, cell: Cell) -> None:
    if canvas.style.tiny:
        grid.fill(canvas, cell, COLOURS["red"])
    else:
        bright = mix(COLOURS["red"], COLOURS["white"], 0.15)
        canvas.cross(grid.centre(cell), grid.pitch * 0.24, bright, grid.pitch * 0.11)
