"""Rows from real games in PGN: the tactics in their positions, played or missed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import chess

from zebra_cot.builders import State, Style, register_source
from zebra_cot.builders.games.chess.base import ChessTask
from zebra_cot.builders.games.chess.best_move import BestMove
from zebra_cot.builders.games.chess.engine import find_stockfish, running
from zebra_cot.builders.games.chess.engine_move import EngineMove
from zebra_cot.builders.games.chess.mate_in_1 import MateIn1
from zebra_cot.builders.games.chess.mate_in_2 import MateIn2
from zebra_cot.builders.games.chess.pgn import read_games
from zebra_cot.builders.games.chess.search import position_of
from zebra_cot.builders.games.chess.tactic_task import TacticParameters
from zebra_cot.builders.games.chess.winning_tactic import WinningTactic
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.hashing import derive_seed, digest
from zebra_cot.io.rejects import Reject
from zebra_cot.io.text import content_suffix
from zebra_cot.rows import DIFFICULTIES
from zebra_cot.splits import split_of

# Games share their openings, so positions within this many half-moves are used only in the first
# game that reaches them. Remembering all positions would take too much memory.
SHARED_PLIES = 40
ENGINE_POSITIONS = 12
TASKS = (MateIn1(), MateIn2(), WinningTactic(), BestMove())


class _Problem(NamedTuple):
    task: ChessTask
    state: State
    difficulty: str


@register_source
class PgnGames(Source):
    config = "chess"
    name = "PGN games"
    license = "unknown"
    tasks = tuple(task.name for task in (*TASKS, EngineMove))
    expects = "games (.pgn or .pgn.zst)"

    def recognises(self, path: Path) -> bool:
        return path.is_file() and content_suffix(path) == ".pgn"

    def records(self, path: Path) -> Iterator[Record | Reject]:
        stockfish = find_stockfish()
        seen: set[int] = set()
        for game in read_games(path):
            if isinstance(game, Reject):
                yield game
                continue
            where, fens = game
            fresh = {}
            for ply, fen in enumerate(fens):
                if (position := derive_seed(fen.split()[:2])) not in seen:
                    fresh[position] = fen
                if ply <= SHARED_PLIES:
                    seen.add(position)
            key = digest(self.config, fens)[:16]
            boards = [chess.Board(fen) for fen in fresh.values()]
            first = _any_problem(boards, Random(derive_seed(key)))
            group = first.task.group(first.state) if first else key
            yield Record(key, where, group, (list(fresh.values()), first, stockfish))

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        """At most one row of each task, and of each position.

        One problem may give away the next, so all rows of a game share the split of the problem
        that `records` found. Problems whose hash puts them in another split are skipped.
        """
        fens, first, stockfish = record.data
        split = split_of(record.group)
        taken = first.state["fen"] if first else None
        boards = [chess.Board(fen) for fen in rng.sample(fens, len(fens)) if fen != taken]
        for task in TASKS if first else ():
            found = (p for p in _problems(task, boards, rng) if task.belongs(p.state, split))
            if problem := first if task.name == first.task.name else next(found, None):
                boards = [board for board in boards if board.fen() != problem.state["fen"]]
                yield Example.solve(problem.task, problem.state, problem.difficulty, rng, style)
        if stockfish and boards:
            with running(stockfish) as engine:
                states = (EngineMove().pose(engine, b, rng) for b in boards[:ENGINE_POSITIONS])
                state = next((s for s in states if s and EngineMove().belongs(s, split)), None)
            if state:
                yield Example.solve(EngineMove(), state, None, rng, style)


def _any_problem(boards: Sequence[chess.Board], rng: Random) -> _Problem | None:
    boards = rng.sample(boards, len(boards))
    tasks = rng.sample(TASKS, len(TASKS))
    return next((problem for task in tasks for problem in _problems(task, boards, rng)), None)


def _problems(task: ChessTask, boards: Sequence[chess.Board], rng: Random) -> Iterator[_Problem]:
    for board in boards:
        position = position_of(board)
        posed = (
            (task.pose(position, parameters, rng), difficulty)
            for level, difficulty in enumerate(DIFFICULTIES)
            for parameters in _variants(task.parameters(level))
        )
        state, difficulty = next((pair for pair in posed if pair[0]), (None, ""))
        if state:
            yield _Problem(task, {**state, "fen": board.fen()}, difficulty)


def _variants(parameters: object) -> list[object]:
    """Real tactics are too few to ask for a threat as well."""
    if isinstance(parameters, TacticParameters):
        return [parameters, replace(parameters, threat=False)]
    return [parameters]
