"""The main line of each game in a PGN file, as its positions."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Self, TextIO, cast

import chess
import chess.pgn

from zebra_cot.builders.games.chess.real_positions import read_fen
from zebra_cot.io.limits import LimitError
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.text import TextReader, open_text

MAX_PLIES = 1000
MAX_GAME_CHARACTERS = 1_000_000
NULL_MOVES = ("--", "Z0", "0000", "@@@@")
STANDARD = {name.lower() for name in chess.Board.aliases}


def read_games(path: Path) -> Iterator[tuple[str, list[str]] | Reject]:
    """Where each game starts in the file, and a FEN for each of its positions."""
    with open_text(path) as lines:
        for number in count(1):
            where = f"game {number}, from line {lines.line_number + 1}"
            own_lines = _GameLines(lines, f"In {path}, {where},")
            game = chess.pgn.read_game(cast(TextIO, own_lines), Visitor=_MainLine)
            if game is None:
                return
            yield game.fault.at(where) if game.fault else (where, game.fens)


class _GameLines:
    """Limits one game's length, since the parser would read an unclosed comment to the end."""

    def __init__(self, lines: TextReader, where: str) -> None:
        self._lines, self._where = lines, where
        self._end = lines.characters + MAX_GAME_CHARACTERS

    def readline(self) -> str:
        if self._lines.characters > self._end:
            raise LimitError(
                f"{self._where} is over the limit of {MAX_GAME_CHARACTERS:,} characters. "
                "Look for a comment without its }."
            )
        return self._lines.readline()


class _MainLine(chess.pgn.BaseVisitor["_MainLine"]):
    """A visitor that skips variations, so deeply nested ones cost nothing."""

    def __init__(self) -> None:
        self.fens: list[str] = []
        self.fault: UnusableError | None = None
        self._start_fen: str | None = None
        self._saw_null_move = False

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        if tagname == "Variant" and tagvalue.lower() not in STANDARD:
            self._refuse(UnusableError("not standard chess", tagvalue[:40]))
        elif tagname == "FEN":
            self._start_fen = tagvalue

    def end_headers(self) -> chess.pgn.SkipType | None:
        # Checked here because a later Variant tag changes which positions are legal.
        if self._start_fen is not None:
            try:
                read_fen(self._start_fen)
            except UnusableError as error:
                self._refuse(error)
        return chess.pgn.SKIP if self.fault else None

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def visit_comment(self, comment: str | list[str]) -> None:
        if "\n[Event " in "".join(comment):
            self._refuse(UnusableError("a comment runs into the next game", "a } is missing"))

    def begin_parse_san(self, board: chess.Board, san: str) -> chess.pgn.SkipType | None:
        """A null move ends the game: annotators use it to show a threat, which was never played."""
        self._saw_null_move |= san in NULL_MOVES
        return chess.pgn.SKIP if self._saw_null_move else None

    def visit_board(self, board: chess.Board) -> None:
        if self._saw_null_move:
            return
        if len(self.fens) > MAX_PLIES:
            self._refuse(UnusableError(f"has over {MAX_PLIES} half-moves"))
        if not self.fault:
            self.fens.append(board.fen())

    def handle_error(self, error: Exception) -> None:
        self._refuse(UnusableError("illegal move", str(error)[:200]))

    def result(self) -> Self:
        if len(self.fens) < 2 and self._start_fen is None:
            self._refuse(UnusableError("has no moves"))
        return self

    def _refuse(self, fault: UnusableError) -> None:
        self.fault = self.fault or fault
