"""Reading a drawn board, and finding the moves that lead to it."""

from functools import cache
from typing import ClassVar

import chess
import numpy as np
from PIL import ImageFilter
from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, Canvas, mix
from zebra_cot.builders.drawing.reading import CellReader, Reading, Specimen
from zebra_cot.builders.games.chess.checkmate import around_king
from zebra_cot.builders.games.chess.drawn_lines import layout, line_end
from zebra_cot.builders.games.chess.drawn_marks import BLUE, RED, arrows_are_moves, excess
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

SIGNS = ".PNBRQKpnbrqk"
TINTS = ("", "yellow", "red")
TINY_TINTS = (*TINTS, "blue", "green", "orange", "purple")
# In units. Against sharp specimens, a blurred black queen is nearer the white one. Against soft
# ones alone, a sharp white bishop can be nearer the black one.
SOFTENING = 1.5


@reads("winning_tactic", "best_move")
class ChessReader(GridPictureReader):
    """Signs are those of FEN, with `.` for an empty square.

    One picture may play out a line: `free` half-moves of any kind, then only captures, promotions
    and answers to check, up to `longest` in all.
    """

    free: ClassVar[int] = 1
    longest: ClassVar[int] = 1 + CAPTURE_PLIES

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.start = chess.Board(state["fen"])
        self._lines = SearchTree(self.start, _signs(self.start))

    def cell_reader(self) -> CellReader:
        return _cell_reader(self.style)[0]

    def check(self, reading: Reading, max_steps: int) -> None:
        last, board = self._lines.last
        if reading.cells == _signs(self.start):
            self._check_candidates(reading)
        elif reading.cells == last and board.is_checkmate():
            shown = next(earlier for earlier in reversed(self.accepted) if earlier == reading)
            if self._has_net(shown, board) or not self._has_net(reading, board):
                refuse(REPEATS)
        else:
            goal = _board(reading.cells)
            if not self._lines.extend(reading.cells, lambda start: self.successors(start, goal)):
                refuse("No legal move, or forcing line, leads here from an earlier board.")

    def successors(self, start: chess.Board, goal: chess.BaseBoard) -> list[chess.Board]:
        """A new candidate is shown alone, before any line that follows from it."""
        end = line_end(start, goal, self.free, 1 if start is self.start else self.longest)
        return [] if end is None else [end]

    def _check_candidates(self, reading: Reading) -> None:
        """The problem's board comes once more, with the moves to try in blue."""
        if self.style.tiny:
            blue = self._tinted(reading, "blue")
            ends = ({move.from_square, move.to_square} for move in self.start.legal_moves)
            # Red, for check, hides any other tint on the king.
            king = self._tinted(reading, "red")
            explained = set().union(*(pair for pair in ends if pair <= blue | king))
            is_marked, are_moves = bool(blue), blue <= explained
        else:
            stain = excess(reading, self.cell_reader(), BLUE)
            is_marked, are_moves = bool(stain.any()), arrows_are_moves(stain, self.start)
        if not is_marked:
            refuse(COPIES_PROBLEM)
        if not are_moves:
            refuse("The blue marks on the problem's board are not legal moves.")
        if reading in self.accepted:
            refuse(REPEATS)

    def _has_net(self, reading: Reading, mated: chess.Board) -> bool:
        """Whether each square around the mated king is crossed."""
        around = set(around_king(mated, mated.turn))
        if self.style.tiny:
            return around <= self._tinted(reading, "purple")
        stain = excess(reading, self.cell_reader(), RED)
        by_square = np.any(stain.reshape(8, len(stain) // 8, 8, -1), axis=(1, 3))
        return all(by_square[cell_of(square)] for square in around)

    def _tinted(self, reading: Reading, colour: str) -> set[chess.Square]:
        tints = _cell_reader(self.style)[1][reading.looks]
        return {square for square in chess.SQUARES if tints[cell_of(square)] == colour}


@reads("mate_in_1")
class MateIn1Reader(ChessReader):
    longest = 1


@reads("mate_in_2")
class MateIn2Reader(ChessReader):
    free = longest = 2


@reads("lichess_puzzle")
class PuzzleReader(ChessReader):
    free = 2


@reads("engine_move")
class EngineMoveReader(ChessReader):
    def successors(self, start: chess.Board, goal: chess.BaseBoard) -> list[chess.Board]:
        """The engine's lines may hold several quiet moves, which no search could find in time."""
        lines = ([*map(chess.Move.from_uci, line)] for line in self.state["lines"])
        ends = [played(self.start, *line) for line in lines if played(self.start, line[0]) == start]
        return [end for end in ends if layout(end) == layout(goal)] or super().successors(
            start, goal
        )


def _signs(board: chess.BaseBoard) -> tuple[str, ...]:
    return tuple(str(board).replace(" ", "").split())


def _board(signs: tuple[str, ...]) -> chess.BaseBoard:
    board = chess.BaseBoard.empty()
    for square in chess.SQUARES:
        row, column = cell_of(square)
        if signs[row][column] != ".":
            board.set_piece_at(square, chess.Piece.from_symbol(signs[row][column]))
    return board


@cache
def _cell_reader(style: Style) -> tuple[CellReader, np.ndarray]:
    """Every piece on both shades in every tint, and each specimen's tint."""
    painter, specimens, tints = BoardPainter(style), [], []
    grid = painter.grid
    for tint in TINY_TINTS if style.tiny else TINTS:
        canvas, shown = Canvas(style), {}
        for square in range(2 * len(SIGNS)):
            sign, cell, shade = SIGNS[square // 2], cell_of(square), painter.shade(square)
            if tint == "red" and not style.tiny and sign not in "Kk":
                continue
            grid.fill(canvas, cell, mix(shade, COLOURS[tint], TINT) if tint else shade)
            if sign != ".":
                left, top, right, _ = (round(side * style.scale) for side in grid.box(cell))
                figure = sprite(chess.Piece.from_symbol(sign), right - left)
                canvas.image.paste(figure, (left, top), figure)
            shown[cell] = sign
        soft = canvas.image.filter(ImageFilter.GaussianBlur(SOFTENING * style.scale))
        for picture in (soft, canvas.image):
            specimens += [Specimen(sign, picture, cell) for cell, sign in shown.items()]
            tints += [tint] * len(shown)
    return CellReader(grid, specimens, detail=14, rim=0, tolerance=0.6), np.array(tints)
