"""Reads a drawn chess board and checks that legal moves lead to it."""

from functools import cache
from typing import ClassVar

import chess
import numpy as np
from PIL import ImageFilter
from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, Canvas, mix
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template
from zebra_cot.builders.games.chess.checkmate import around_king
from zebra_cot.builders.games.chess.line_search import layout, line_end
from zebra_cot.builders.games.chess.mark_detection import BLUE, RED, arrows_are_moves, hue_mask
from zebra_cot.builders.games.chess.notation import played
from zebra_cot.builders.games.chess.picture import TINT, BoardPainter, cell_of
from zebra_cot.builders.games.chess.search import CAPTURE_PLIES
from zebra_cot.builders.games.chess.sprites import sprite
from zebra_cot.builders.picture_reader import (
    COPIES_PROBLEM,
    REPEATS,
    GridPictureReader,
    SearchTree,
    reads,
    refuse,
)

SYMBOLS = ".PNBRQKpnbrqk"
TINTS = ("", "yellow", "red")
TINY_TINTS = (*TINTS, "blue", "green", "orange", "purple")
# The blur radius of the extra templates, in canvas units. With only sharp templates a blurred black
# queen reads as white, and with only blurred ones a sharp white bishop can read as black.
BLUR_RADIUS = 1.5


@reads("winning_tactic", "best_move")
class ChessReader(GridPictureReader):
    """Symbols are those of FEN, with `.` for an empty square.

    One picture may play out a line of up to `max_plies`: `free_plies` moves of any kind, then only
    captures, promotions and check evasions.
    """

    free_plies: ClassVar[int] = 1
    max_plies: ClassVar[int] = 1 + CAPTURE_PLIES

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.start = chess.Board(state["fen"])
        self._tree = SearchTree(self.start, _symbols(self.start))

    def cell_reader(self) -> CellReader:
        return _cell_reader(self.style)[0]

    def check(self, reading: Reading, max_steps: int) -> None:
        last, board = self._tree.last
        if reading.cells == _symbols(self.start):
            self._check_candidates(reading)
        elif reading.cells == last and board.is_checkmate():
            shown = next(earlier for earlier in reversed(self.accepted) if earlier == reading)
            if self._shows_mating_net(shown, board) or not self._shows_mating_net(reading, board):
                refuse(REPEATS)
        else:
            goal = _board(reading.cells)
            if not self._tree.extend(reading.cells, lambda start: self.successors(start, goal)):
                refuse("No legal move, or forcing line, leads here from an earlier board.")

    def successors(self, start: chess.Board, goal: chess.BaseBoard) -> list[chess.Board]:
        """From the problem's position only one move is allowed; after that, a whole line."""
        end = line_end(start, goal, self.free_plies, 1 if start is self.start else self.max_plies)
        return [] if end is None else [end]

    def _check_candidates(self, reading: Reading) -> None:
        """Check a picture of the problem's board with the candidate moves in blue."""
        if self.style.tiny:
            blue = self._tinted(reading, "blue")
            ends = ({move.from_square, move.to_square} for move in self.start.legal_moves)
            # Red, for check, hides any other tint on the king.
            king = self._tinted(reading, "red")
            explained = set().union(*(pair for pair in ends if pair <= blue | king))
            is_marked, are_moves = bool(blue), blue <= explained
        else:
            mask = hue_mask(reading, self.cell_reader(), BLUE)
            is_marked, are_moves = bool(mask.any()), arrows_are_moves(mask, self.start)
        if not is_marked:
            refuse(COPIES_PROBLEM)
        if not are_moves:
            refuse("The blue marks on the problem's board are not legal moves.")
        if reading in self.accepted:
            refuse(REPEATS)

    def _shows_mating_net(self, reading: Reading, mated: chess.Board) -> bool:
        """Whether each square around the mated king is crossed."""
        around = set(around_king(mated, mated.turn))
        if self.style.tiny:
            return around <= self._tinted(reading, "purple")
        mask = hue_mask(reading, self.cell_reader(), RED)
        by_square = np.any(mask.reshape(8, len(mask) // 8, 8, -1), axis=(1, 3))
        return all(by_square[cell_of(square)] for square in around)

    def _tinted(self, reading: Reading, colour: str) -> set[chess.Square]:
        tints = _cell_reader(self.style)[1][reading.matches]
        return {square for square in chess.SQUARES if tints[cell_of(square)] == colour}


@reads("mate_in_1")
class MateIn1Reader(ChessReader):
    max_plies = 1


@reads("mate_in_2")
class MateIn2Reader(ChessReader):
    free_plies = max_plies = 2


@reads("lichess_puzzle")
class PuzzleReader(ChessReader):
    free_plies = 2


@reads("engine_move")
class EngineMoveReader(ChessReader):
    def successors(self, start: chess.Board, goal: chess.BaseBoard) -> list[chess.Board]:
        """Also accepts the stored engine lines, whose quiet moves are too slow to search for."""
        lines = ([*map(chess.Move.from_uci, line)] for line in self.state["lines"])
        ends = [played(self.start, *line) for line in lines if played(self.start, line[0]) == start]
        return [end for end in ends if layout(end) == layout(goal)] or super().successors(
            start, goal
        )


def _symbols(board: chess.BaseBoard) -> tuple[str, ...]:
    return tuple(str(board).replace(" ", "").split())


def _board(symbols: tuple[str, ...]) -> chess.BaseBoard:
    board = chess.BaseBoard.empty()
    for square in chess.SQUARES:
        row, column = cell_of(square)
        if symbols[row][column] != ".":
            board.set_piece_at(square, chess.Piece.from_symbol(symbols[row][column]))
    return board


@cache
def _cell_reader(style: Style) -> tuple[CellReader, np.ndarray]:
    """Templates of every piece on both shades in every tint, and each template's tint."""
    painter, templates, tints = BoardPainter(style), [], []
    grid = painter.grid
    for tint in TINY_TINTS if style.tiny else TINTS:
        canvas, shown = Canvas(style), {}
        for square in range(2 * len(SYMBOLS)):
            symbol, cell, shade = SYMBOLS[square // 2], cell_of(square), painter.shade(square)
            if tint == "red" and not style.tiny and symbol not in "Kk":
                continue
            grid.fill(canvas, cell, mix(shade, COLOURS[tint], TINT) if tint else shade)
            if symbol != ".":
                left, top, right, _ = (round(side * style.scale) for side in grid.box(cell))
                figure = sprite(chess.Piece.from_symbol(symbol), right - left)
                canvas.image.paste(figure, (left, top), figure)
            shown[cell] = symbol
        blurred = canvas.image.filter(ImageFilter.GaussianBlur(BLUR_RADIUS * style.scale))
        for picture in (blurred, canvas.image):
            templates += [Template(symbol, picture, cell) for cell, symbol in shown.items()]
            tints += [tint] * len(shown)
    return CellReader(grid, templates, detail=14, rim=0, tolerance=0.6), np.array(tints)
