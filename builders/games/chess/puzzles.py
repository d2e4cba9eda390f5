"""Rows from the Lichess puzzle database, with its solutions as the answers."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

import chess
from cozy_chess import Move

from zebra_cot.builders import Style, register_source
from zebra_cot.builders.games.chess.lichess_puzzle import LichessPuzzleTask
from zebra_cot.builders.games.chess.mate_in_1 import MateIn1
from zebra_cot.builders.games.chess.mate_in_2 import MateIn2, count_pictures
from zebra_cot.builders.games.chess.notation import read_move
from zebra_cot.builders.games.chess.real_positions import read_fen
from zebra_cot.builders.games.chess.search import Position, can_mate, checks, position_of, to_search
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.hashing import digest
from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import SplitHints, hints_for_file, stated_split
from zebra_cot.io.tables import TABLE_SUFFIXES, Column, read_table
from zebra_cot.io.text import content_suffix
from zebra_cot.rows import DIFFICULTIES

# In the order of the old dumps, which have no header.
COLUMNS = (
    Column("PuzzleId", ["id"]),
    Column("FEN", required=True),
    Column("Moves", required=True),
    Column("Rating"),
    Column("RatingDeviation"),
    Column("Popularity"),
    Column("NbPlays"),
    Column("Themes"),
    Column("GameUrl"),
)
# The ratings at which medium and hard puzzles begin.
RATING_STEPS = (1200, 1800)
MAX_PLIES = 60
MAX_PICTURES = 40


@dataclass(frozen=True)
class LichessPuzzle:
    """`fen` is the position to solve, after the opponent's move, and `line` its solution."""

    fen: str
    line: Sequence[chess.Move]
    id: str
    rating: int | None
    themes: Sequence[str]
    game: str


@register_source
class LichessPuzzles(Source):
    config = "chess"
    name = "Lichess puzzles"
    license = "CC0-1.0"
    tasks = (MateIn1.name, MateIn2.name, LichessPuzzleTask.name)
    expects = "Lichess puzzles (.csv or .csv.zst)"

    def recognises(self, path: Path) -> bool:
        return path.is_file() and content_suffix(path) in TABLE_SUFFIXES

    def records(self, path: Path) -> Iterator[Record | Reject]:
        entries = read_table(path, COLUMNS, is_data=_is_puzzle)
        return map_entries(partial(_record, hints_for_file(path, path)), entries)

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        puzzle: LichessPuzzle = record.data
        board = chess.Board(puzzle.fen)
        position, key = position_of(board), to_search(board, puzzle.line[0])
        task: MateIn1 | MateIn2 | LichessPuzzleTask
        if MateIn1().solves(position, key):
            task = MateIn1()
            state = task.state_for(position, key)
        elif _is_short_mate_in_2(position, key):
            task = MateIn2()
            state = task.state_for(position, key)
        else:
            task = LichessPuzzleTask()
            state = task.state_for(board, puzzle.line)
        rating = puzzle.rating
        state |= {
            "fen": puzzle.fen,
            "line": [move.uci() for move in puzzle.line],
            "lichess": {
                "id": puzzle.id,
                "rating": rating,
                "themes": list(puzzle.themes),
                "game": puzzle.game,
            },
        }
        difficulty = None if rating is None else DIFFICULTIES[bisect(RATING_STEPS, rating)]
        yield Example.solve(task, state, difficulty, rng, style)


def _is_short_mate_in_2(position: Position, key: Move) -> bool:
    """Whether a search of the checks finds the mate, in few enough pictures."""
    found = checks(position)
    is_mate = key in found and MateIn2().solves(position, key) and not can_mate(position, 1)
    return is_mate and count_pictures(position, found) <= MAX_PICTURES


def _is_puzzle(cells: Sequence[str]) -> bool:
    return len(cells) >= 3 and cells[1].count("/") == 7


def _record(hints: SplitHints, entry: Entry) -> Record:
    cells = entry.fields
    # A split column must agree with the file's name. Without one, `source_rows` uses the name.
    split = stated_split(entry.where, cells, {}) and stated_split(entry.where, cells, hints)
    board, names = read_fen(cells["FEN"]), cells["Moves"].split()
    # The opponent moves first and the solver last, so the number of moves is even.
    if not names or len(names) % 2:
        raise UnusableError("Moves must alternate, from the opponent's to the solver's", f"{names}")
    if len(names) > MAX_PLIES:
        raise UnusableError(f"has over {MAX_PLIES} moves")
    fens = []
    for name in names:
        if (move := read_move(board, name)) is None:
            raise UnusableError("illegal move", f"{name[:20]} in {board.fen()}")
        board.push(move)
        fens.append(board.fen())
    puzzle = LichessPuzzle(
        fen=fens[0],
        line=board.move_stack[1:],
        id=cells["PuzzleId"],
        rating=_rating(cells["Rating"]),
        themes=cells["Themes"].split(),
        game=cells["GameUrl"],
    )
    # The position is the key: spreadsheets turn ids such as 00E12 into numbers.
    key = digest(LichessPuzzles.config, puzzle.fen.split()[:2])[:16]
    group = LichessPuzzleTask().group({"fen": puzzle.fen, "move": puzzle.line[0].uci()})
    return Record(key, entry.where, group, puzzle, split)


def _rating(text: str) -> int | None:
    """Ratings are whole and under 10,000, so "1,500" and "1.500" can only mean 1500."""
    if not text:
        return None
    if match := re.fullmatch(r"(\d{1,4}|\d[,.'’\s]\d{3})(?:[.,]0{1,2})?", text):
        return int(re.sub(r"\D", "", match[1]))
    if re.fullmatch(r"\d+(?:[.,]\d+)?[eE][+-]?\d{1,3}", text):
        rating = Decimal(text.replace(",", "."))
        if rating < 10_000 and rating == int(rating):
            return int(rating)
    raise UnusableError("Rating is not a whole number", text[:20])
