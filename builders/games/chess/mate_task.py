"""What the mate tasks share: composing attacks on the king, and the checks as candidates."""

from collections.abc import Iterator
from random import Random
from typing import Any, ClassVar

from cozy_chess import Move, get_king_moves

from zebra_cot.builders import State
from zebra_cot.builders.games.chess.base import MoveTask, move_state
from zebra_cot.builders.games.chess.composing import (
    attacked,
    middlegames,
    neighbours,
    rearrangements,
    with_piece_moved,
)
from zebra_cot.builders.games.chess.forcing import across
from zebra_cot.builders.games.chess.search import (
    Position,
    checks,
    forces_mate,
    mates_by_checks,
    to_board,
)
from zebra_cot.builders.games.chess.story import Story

LEADS = range(-3, 3)
NEIGHBOURS = 80


class MateTask(MoveTask):
    moves: ClassVar[int]

    def solves(self, position: Position, move: Move) -> bool:
        return forces_mate(position, move, self.moves)

    def compose(self, rng: Random, parameters: Any) -> Iterator[Position]:
        """Bring pieces to bear on the squares around the king, and then move one more.

        The more squares are attacked, the more such moves are tried.
        """

        def change(position: Position) -> Position | None:
            return with_piece_moved(position, position.side_to_move(), rng)

        for middlegame in middlegames(rng, LEADS):
            *_, (position, pressure) = rearrangements(middlegame, change, _pressure)
            for changed in filter(None, (change(position) for _ in range(pressure**2))):
                # A mate of any length is seldom far from one of the length that is wanted.
                if mates_by_checks(changed, 2):
                    yield changed
                    yield from neighbours(changed, checks(changed)[0], rng, NEIGHBOURS)

    def state_for(self, position: Position, key: Move) -> State:
        rivals = (move for move in checks(position) if not self.solves(position, move))
        return move_state(position, key, rivals)

    def candidates(self, story: Story, state: State) -> list[Move]:
        """Every check. A real puzzle may have other solutions, and they are left until last."""
        tried = {state["move"], *state["rivals"]}
        moves = across(checks(story.position), from_left=story.from_left)
        return sorted(moves, key=lambda move: to_board(story.board, move).uci() not in tried)


def _pressure(position: Position) -> int:
    """How many squares next to the enemy king are attacked."""
    us = position.side_to_move()
    return len(get_king_moves(position.king(~us)) & attacked(position, us))
