"""The base classes of the chess tasks: sampling positions from playouts, and checking answers."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from random import Random

import chess
from cozy_chess import Move

from zebra_cot.builders import State, Task, retry
from zebra_cot.builders.games.chess.identity import pattern
from zebra_cot.builders.games.chess.notation import read_move
from zebra_cot.builders.games.chess.playouts import neighbours, play_game, quiet_continuations
from zebra_cot.builders.games.chess.search import Position, position_of, to_board, to_search
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.errors import InputError

# The range of plies skipped after the opening, to vary the phase of the game.
SKIPPED_PLIES = (4, 20)
MAX_PERTURBATIONS = 6


class PositionTask(Task):
    config = "chess"
    draws_tiny = True
    examines_options = True

    def identity(self, state: State) -> list[str]:
        """The solution and the pieces involved in it."""
        return pattern(chess.Board(state["fen"]), chess.Move.from_uci(state["move"]))


class MoveAnswer(PositionTask):
    """The answer is `state["move"]`, in SAN."""

    answer_type = "move"

    def answer(self, state: State) -> str:
        return chess.Board(state["fen"]).san(chess.Move.from_uci(state["move"]))

    def count_answers(self, state: State) -> tuple[int, int]:
        board = chess.Board(state["fen"])
        moves = [board.san(move) for move in board.legal_moves]
        return sum(self.accepts(state, move) for move in moves), len(moves)


class ChoiceAnswer(PositionTask):
    """The answer is the letter of `state["move"]` among `state["options"]`."""

    answer_type = "choice"

    def choices(self, state: State) -> list[str]:
        return list(state["options"])

    def answer(self, state: State) -> str:
        return FOUR_LETTERS[state["options"].index(state["move"])]


class RealTask(PositionTask):
    """A task built only from `--source` data. It is not registered, so it is never sampled."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        raise InputError(f"{self.name} cannot be generated. Build it with --source.")


class ChessTask(PositionTask):
    @abstractmethod
    def pose(self, position: Position, difficulty: str, rng: Random) -> State | None:
        """The problem in `position`, or None if it has none of this difficulty."""

    def is_promising(self, position: Position) -> bool:
        """Whether other moves by the opponent are likely to have allowed such a problem."""
        return False

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        """Problems are rare, so one in the wrong split is perturbed instead of discarded."""

        def attempt() -> State | None:
            for position in self._positions(rng):
                if (state := self.pose(position, difficulty, rng)) is None:
                    continue
                if self.belongs(state, split):
                    return state
                for neighbour in islice(self._perturbations(state, rng, split), MAX_PERTURBATIONS):
                    varied = self.pose(neighbour, difficulty, rng)
                    if varied and self.belongs(varied, split):
                        return varied
            return None

        return retry(attempt)

    def _perturbations(self, state: State, rng: Random, split: str) -> Iterator[Position]:
        """Positions two plies later in which the same move is legal and belongs to `split`."""
        board = chess.Board(state["fen"])
        move = to_search(board, chess.Move.from_uci(state["move"]))
        for position in neighbours(position_of(board), rng):
            if position.is_legal(move) and self.belongs({**state, "fen": position.fen()}, split):
                yield position

    def _positions(self, rng: Random) -> Iterator[Position]:
        """A playout's positions, plus the siblings of those that look promising."""
        game = islice(play_game(rng), rng.randint(*SKIPPED_PLIES), None)
        for previous, position in pairwise(game):
            yield position
            if self.is_promising(position):
                yield from quiet_continuations(previous, rng)


class MoveTask(MoveAnswer, ChessTask):
    """A generated task. `state` has the solution as `move`, and the distractors as `rivals`."""

    @abstractmethod
    def solves(self, position: Position, move: Move) -> bool:
        """Whether a legal move does what the question asks."""

    def accepts(self, state: State, answer: str) -> bool:
        board = chess.Board(state["fen"])
        move = read_move(board, answer)
        return move is not None and self.solves(position_of(board), to_search(board, move))


def move_state(position: Position, move: Move, distractors: Iterable[Move]) -> State:
    board = chess.Board(position.fen())
    return {
        "fen": board.fen(),
        "move": to_board(board, move).uci(),
        "rivals": [to_board(board, distractor).uci() for distractor in distractors],
    }


def unpack(state: State, rng: Random) -> tuple[chess.Board, chess.Move, list[chess.Move]]:
    """The board, the solution, and all the candidate moves, shuffled."""
    candidates = [chess.Move.from_uci(uci) for uci in (state["move"], *state["rivals"])]
    return chess.Board(state["fen"]), candidates[0], rng.sample(candidates, len(candidates))
