"""What the chess tasks share: finding a position in a game, and reading an answer."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from random import Random

import chess
from cozy_chess import Move

from zebra_cot.builders import State, Task, retry
from zebra_cot.builders.games.chess.notation import read_move
from zebra_cot.builders.games.chess.patterns import pattern
from zebra_cot.builders.games.chess.playouts import neighbours, play_game, quiet_continuations
from zebra_cot.builders.games.chess.search import Position, position_of, to_board, to_search
from zebra_cot.errors import InputError

# The search for a problem starts this many half-moves after the opening, to vary the phase.
FIRST_PLY = (4, 20)
NEIGHBOURS_TRIED = 6


class PositionTask(Task):
    config = "chess"
    draws_tiny = True
    examines_options = True

    def identity(self, state: State) -> list[str]:
        """The right move, and the pieces that take part in it."""
        return pattern(chess.Board(state["fen"]), chess.Move.from_uci(state["move"]))


class RealTask(PositionTask):
    """A task that only a source can pose. It is not registered, so nothing samples it."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        raise InputError(f"{self.name} cannot be generated. Build it with --source.")


class ChessTask(PositionTask):
    @abstractmethod
    def pose(self, position: Position, difficulty: str, rng: Random) -> State | None:
        """The problem that a position holds, if it holds one of this difficulty."""

    def is_tense(self, position: Position) -> bool:
        """Whether a slip by the opponent is likely to leave the side to move such a problem."""
        return False

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        """Problems are rare, so one that turns up is varied until it falls in the split."""

        def attempt() -> State | None:
            for position in self._positions(rng):
                if (state := self.pose(position, difficulty, rng)) is None:
                    continue
                if self.belongs(state, split):
                    return state
                for neighbour in islice(self._nearby(state, rng, split), NEIGHBOURS_TRIED):
                    varied = self.pose(neighbour, difficulty, rng)
                    if varied and self.belongs(varied, split):
                        return varied
            return None

        return retry(attempt)

    def _nearby(self, state: State, rng: Random, split: str) -> Iterator[Position]:
        """Later positions where other pieces take part in the move, which puts it in `split`."""
        board = chess.Board(state["fen"])
        move = to_search(board, chess.Move.from_uci(state["move"]))
        for position in neighbours(position_of(board), rng):
            if position.is_legal(move) and self.belongs({**state, "fen": position.fen()}, split):
                yield position

    def _positions(self, rng: Random) -> Iterator[Position]:
        """A game, and at its tense moments the other moves that a player might have chosen."""
        for previous, position in pairwise(islice(play_game(rng), rng.randint(*FIRST_PLY), None)):
            yield position
            if self.is_tense(position):
                yield from quiet_continuations(previous, rng)


class MoveTask(ChessTask):
    """The answer is a move. `state` has it as `move`, and the tries that fail as `rivals`."""

    answer_type = "move"

    @abstractmethod
    def solves(self, position: Position, move: Move) -> bool:
        """Whether a legal move does what the question asks."""

    def answer(self, state: State) -> str:
        return chess.Board(state["fen"]).san(chess.Move.from_uci(state["move"]))

    def count_answers(self, state: State) -> tuple[int, int]:
        return count_moves(self, state)

    def accepts(self, state: State, answer: str) -> bool:
        board = chess.Board(state["fen"])
        move = read_move(board, answer)
        return move is not None and self.solves(position_of(board), to_search(board, move))


def count_moves(task: Task, state: State) -> tuple[int, int]:
    """How many of the legal moves the task accepts, and how many there are."""
    board = chess.Board(state["fen"])
    moves = [board.san(move) for move in board.legal_moves]
    return sum(task.accepts(state, move) for move in moves), len(moves)


def move_state(position: Position, move: Move, rivals: Iterable[Move]) -> State:
    board = chess.Board(position.fen())
    return {
        "fen": board.fen(),
        "move": to_board(board, move).uci(),
        "rivals": [to_board(board, rival).uci() for rival in rivals],
    }


def unpack(state: State, rng: Random) -> tuple[chess.Board, chess.Move, list[chess.Move]]:
    """The board, the right move, and all the candidates in a random order."""
    candidates = [chess.Move.from_uci(uci) for uci in (state["move"], *state["rivals"])]
    return chess.Board(state["fen"]), candidates[0], rng.sample(candidates, len(candidates))
