"""The base class of the checkers tasks, and the rules that every question states."""

from typing import Any

from zebra_cot.builders import State, Task
from zebra_cot.builders.games.checkers.board import Move, Position
from zebra_cot.builders.games.checkers.search import LATER_OFFERS

RULES = (
    "The rules are those of English draughts (American checkers). The dark squares are numbered 1 "
    "to 32 from the top left, as in the picture. Pieces step one square diagonally: black men "
    "down the board, white men up, and kings, which wear a crown, either way. They capture in the "
    "same directions, by jumping an adjacent enemy piece onto the empty square behind it. "
    "Capturing is compulsory and a piece jumps on while it can, but any capture may be chosen. A "
    "man that reaches the far row becomes a king, which ends the move."
)
COUNTING = (
    "Count the pieces won and lost, a king as one, through the forcing play that follows, with "
    "both sides choosing their best. A player who has no capture may stop the count, or make an "
    "offer: a move that leaves the opponent a capture. After the first move, at most "
    f"{LATER_OFFERS} offers are made in all."
)


class CheckersTask(Task):
    config = "checkers"
    examines_options = True
    draws_tiny = True

    def identity(self, state: State) -> Any:
        """The tree of offers and the captures that follow them, normalised to Black to move.

        Pieces that take part in none of them do not affect the split.
        """
        position = position_of(state)
        position = position if position.black_to_move else position.flipped()
        return _capture_tree(position, position.offers())


def position_of(state: State) -> Position:
    return Position.from_fen(state["fen"])


def _capture_tree(position: Position, moves: list[Move]) -> list[Any]:
    played = ((move.path, position.after(move)) for move in moves)
    return sorted((path, _capture_tree(after, after.captures())) for path, after in played)
