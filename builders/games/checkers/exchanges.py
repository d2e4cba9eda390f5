"""The search that traces show: every forced capture, depth first, in order of square number."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zebra_cot.builders.games.checkers.board import Move, Position


class Exchange(NamedTuple):
    """A move, whether it reaches its player's goal, and the replies up to the first that works."""

    move: Move
    works: bool
    replies: Sequence["Exchange"]

    @property
    def size(self) -> int:
        return 1 + sum(reply.size for reply in self.replies)


def play_out(position: Position, move: Move, gain: int, *, then_offer: bool = False) -> Exchange:
    """Whether `move` nets `gain` pieces once no capture is due.

    With `then_offer`, an opponent who has no capture after `move` may offer a piece.
    """
    after = position.after(move)
    # What the opponent must net from here on to stop that.
    needed = move.n_taken - gain + 1
    replies = after.captures()
    if not replies and needed <= 0:
        return Exchange(move, False, ())
    tried: list[Exchange] = []
    for reply in sorted(replies or (after.offers() if then_offer else ())):
        tried.append(play_out(after, reply, needed))
        if tried[-1].works:
            return Exchange(move, False, tried)
    return Exchange(move, True, tried)


def can_be_shown(position: Position, exchanges: Iterable[Exchange], max_pictures: int) -> bool:
    """Whether a picture of each move fits the limit, with no board drawn twice."""
    boards = list(_boards(position, exchanges))
    return len(set(boards)) == len(boards) <= max_pictures


def _boards(position: Position, exchanges: Iterable[Exchange]) -> Iterator[Position]:
    for exchange in exchanges:
        yield (after := position.after(exchange.move))
        yield from _boards(after, exchange.replies)
