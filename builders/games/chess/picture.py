"""Draws the board with coordinates, arrows and crosses."""

import math
from collections.abc import Iterable

import chess
from PIL.Image import Image

from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Colour, Grid, Style, mix
from zebra_cot.builders.games.chess.sprites import PATTERN_SIDE, sprite
from zebra_cot.errors import InputError

# From, to, and the name of a colour.
Arrow = tuple[chess.Square, chess.Square, str]

# Light and dark squares.
BOARDS: dict[str, tuple[Colour, Colour]] = {
    "plain": ((236, 238, 214), (128, 160, 104)),
    "sand": ((241, 219, 184), (184, 139, 102)),
    "ice": ((224, 231, 237), (134, 163, 186)),
    "night": ((206, 204, 216), (132, 126, 158)),
}
# Two mid greys, so that white and black pieces stand out on both.
TINY_BOARD = ((160, 160, 160), (120, 120, 120))
TINT = 0.55


def arrow(move: chess.Move, colour: str) -> Arrow:
    return move.from_square, move.to_square, colour


class BoardPainter:
    """White is always at the bottom. The last move is yellow, and a king in check is red."""

    def __init__(self, style: Style) -> None:
        if style.size < 8 * PATTERN_SIDE:
            raise InputError(f"Chess pieces need an --image-size of {8 * PATTERN_SIDE} or more.")
        self._style = style
        self.grid = Grid.fit(style, 8, 8)
        self._shades = TINY_BOARD if style.tiny else BOARDS[style.theme.name]
        self._empty = Canvas(style)
        for square in chess.SQUARES:
            self.grid.fill(self._empty, cell_of(square), self.shade(square))
        self.grid.label(self._empty, chess.RANK_NAMES[::-1], chess.FILE_NAMES)

    def draw(
        self,
        board: chess.Board,
        caption: str,
        arrows: Iterable[Arrow] = (),
        crosses: Iterable[chess.Square] = (),
    ) -> Image:
        """A tiny picture has no room for arrows, so it tints their end squares instead."""
        canvas, grid, arrows = self._empty.copy(), self.grid, list(arrows)
        tints = {}
        if board.move_stack:
            tints = dict.fromkeys((board.peek().from_square, board.peek().to_square), "yellow")
        if self._style.tiny:
            tints |= {square: colour for *ends, colour in arrows for square in ends}
            tints |= dict.fromkeys(crosses, "purple")
        if board.is_check():
            tints |= dict.fromkeys(board.pieces(chess.KING, board.turn), "red")
        for square, colour in tints.items():
            grid.fill(canvas, cell_of(square), mix(self.shade(square), COLOURS[colour], TINT))
        pixels = round(grid.pitch * self._style.scale)
        for square, piece in board.piece_map().items():
            left, top, _, _ = (
                round(side * self._style.scale) for side in grid.box(cell_of(square))
            )
            figure = sprite(piece, pixels)
            canvas.image.paste(figure, (left, top), figure)
        if not self._style.tiny:
            for start, end, colour in arrows:
                self._arrow(canvas, board, start, end, COLOURS[colour])
            for square in crosses:
                self._cross(canvas, board, square)
        canvas.caption(caption)
        return canvas.image

    def _arrow(
        self,
        canvas: Canvas,
        board: chess.Board,
        start: chess.Square,
        end: chess.Square,
        colour: Colour,
    ) -> None:
        """The arrow is shortened at both ends, so that the pieces stay recognisable."""
        (x0, y0), (x1, y1) = self.grid.centre(cell_of(start)), self.grid.centre(cell_of(end))
        unit = self.grid.pitch / math.dist((x0, y0), (x1, y1))
        first, last = 0.26 * unit, 1 - (0.2 if board.piece_at(end) else 0.05) * unit
        tail, tip = ((x0 + (x1 - x0) * t, y0 + (y1 - y0) * t) for t in (first, last))
        canvas.arrow(tail, tip, colour, 5)

    def _cross(self, canvas: Canvas, board: chess.Board, square: chess.Square) -> None:
        """In the middle of an empty square, and in the corner of an occupied one."""
        x, y = self.grid.centre(cell_of(square))
        shift, radius = (0.34 * self.grid.pitch, 5) if board.piece_at(square) else (0, 10)
        canvas.cross((x + shift, y - shift), radius, COLOURS["red"], 4)

    def shade(self, square: chess.Square) -> Colour:
        return self._shades[sum(cell_of(square)) % 2]


def cell_of(square: chess.Square) -> Cell:
    return 7 - chess.square_rank(square), chess.square_file(square)
