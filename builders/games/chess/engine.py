"""Evaluates moves with Stockfish, if it is installed."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import chess
from chess.engine import EngineError, Limit, Score, SimpleEngine

from zebra_cot.builders.games.chess.notation import played
from zebra_cot.errors import InputError

PATH_VARIABLE = "ZEBRA_STOCKFISH"
# Debian and Ubuntu install it here, which is often missing from PATH.
GAMES_FOLDER = "/usr/games"
DEPTH = 12
MAX_NODES = 2_000_000
START_SECONDS = 60
SHOWN_PLIES = range(2, 9)


@dataclass(frozen=True)
class EngineLine:
    """The start of a principal variation, and its score for the side to move."""

    moves: Sequence[chess.Move]
    score: Score


def find_stockfish() -> str | None:
    """The path of Stockfish, or None. ZEBRA_STOCKFISH overrides it; an empty value disables it."""
    chosen = os.environ.get(PATH_VARIABLE)
    if chosen is None:
        return shutil.which("stockfish") or shutil.which("stockfish", path=GAMES_FOLDER)
    if chosen and not shutil.which(chosen):
        raise InputError(f"{PATH_VARIABLE} names no program: {chosen}. Correct it, or empty it.")
    return chosen or None


@contextmanager
def running(program: str) -> Iterator[SimpleEngine]:
    try:
        with SimpleEngine.popen_uci(program, timeout=START_SECONDS) as engine:
            yield engine
    except (EngineError, OSError) as error:
        raise InputError(
            f"The engine {program} failed: {str(error) or 'it did not answer'}. "
            f"Set {PATH_VARIABLE} to a working Stockfish, or to nothing to go without."
        ) from error


def analyse(
    engine: SimpleEngine, board: chess.Board, moves: Sequence[chess.Move] = ()
) -> list[EngineLine]:
    """Analyse `moves`, best first, or only the engine's best move if none is given.

    A new game, one thread and no time limit make the result deterministic.
    """
    limit = Limit(depth=DEPTH, nodes=MAX_NODES)
    reports = engine.analyse(
        board, limit, multipv=len(moves) or 1, root_moves=moves or None, game=object()
    )
    return [
        EngineLine(_until_quiet(board, report["pv"]), report["score"].relative)
        for report in reports
    ]


def _until_quiet(board: chess.Board, line: Sequence[chess.Move]) -> Sequence[chess.Move]:
    """Truncate `line` at a quiet position. Cutting an exchange short would miscount material."""
    if len(line) <= SHOWN_PLIES[-1] and played(board, *line).is_checkmate():
        return line
    scratch, is_quiet = board.copy(stack=False), []
    for move in line:
        is_quiet.append(not (scratch.is_check() or scratch.is_capture(move) or move.promotion))
        scratch.push(move)
    return line[: next((n for n in SHOWN_PLIES if all(is_quiet[n : n + 3])), SHOWN_PLIES[-1])]
