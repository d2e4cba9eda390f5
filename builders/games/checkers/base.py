"""The base class of the checkers tasks, and what every question states."""

from typing import Any

from zebra_cot.builders import State, Task
from zebra_cot.builders.games.checkers.board import Move, Position

RULES = "This is English draughts: Black's men move down the board, and capturing is compulsory."
COUNTING = "Count pieces, a king as one, once no capture is left to make."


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
    tree = []
    for move in sorted(moves):
        after = position.after(move)
        replies = after.captures()
        tree.append((move.path, _capture_tree(after, replies) if replies else []))
    return tree
