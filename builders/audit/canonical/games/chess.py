"""A chess problem is its candidate moves, and the pieces that take part in the right one."""

from collections.abc import Iterator
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import STEPS, Board, State, board_of, pairs

STRAIGHT = list(STEPS.values())
DIAGONAL = [step * (1 + 1j) for step in STRAIGHT]
# By piece, for the player at the bottom. Only the last three go on along a line.
WAYS = {
    "P": [-1 - 1j, 1 - 1j],
    "N": [step * leap for step in STRAIGHT for leap in (2 + 1j, 2 - 1j)],
    "K": STRAIGHT + DIAGONAL,
    "B": DIAGONAL,
    "R": STRAIGHT,
    "Q": STRAIGHT + DIAGONAL,
}


def position(state: State) -> Any:
    return min(_seen(state, mirrored) for mirrored in (False, True))


def _seen(state: State, mirrored: bool) -> Any:
    """With the player to move at the bottom, in capitals."""
    ranks, turn = state["fen"].split()[:2]

    def view(point: complex) -> complex:
        x, y = point.real, point.imag
        return complex(7 - x if mirrored else x, y if turn == "w" else 7 - y)

    def ends(move: str) -> list[complex]:
        return [view(complex(ord(move[n]) - ord("a"), 8 - int(move[n + 1]))) for n in (0, 2)]

    ranks = "".join("." * int(sign) if sign.isdigit() else sign for sign in ranks)
    rows = (ranks if turn == "w" else ranks.swapcase()).split("/")
    board = {view(point): sign for point, sign in board_of(rows, without=".").items()}
    start, end = ends(state["move"])
    piece, taken = board.pop(start), board.get(end, "")
    board[end] = state["move"][4:].upper() or piece
    cast = sorted((pairs([point]), board[point]) for point in _cast(board, end))
    others = {*state.get("rivals", ()), *state.get("options", ())} - {state["move"]}
    return pairs([start, end]), piece, taken, cast, sorted(pairs(ends(move)) for move in others)


def _cast(board: Board, end: complex) -> set[complex]:
    reach = {point: set(_attacked(board, point)) for point in board}
    focus = {end} | {point for point in reach[end] if board.get(point) in set("nbrq")}
    cast = focus | {point for point in board if reach[point] & focus}
    king = next(point for point, sign in board.items() if sign == "k")
    ours = [point for point, sign in board.items() if sign.isupper()]
    if any(king in reach[point] for point in ours):
        flights = {point for point in reach[king] if not board.get(point, "").islower()}
        cast |= {king, *(reach[king] & board.keys())}
        cast |= {point for point in ours if reach[point] & {king, *flights}}
    return cast


def _attacked(board: Board, start: complex) -> Iterator[complex]:
    piece = board[start].upper()
    for way in WAYS[piece]:
        point, step = start, way if board[start].isupper() else -way
        while 0 <= (point := point + step).real < 8 and 0 <= point.imag < 8:
            yield point
            if point in board or piece in "PNK":
                break


FORMS: dict[str, Form] = dict.fromkeys(
    ("mate_in_1", "mate_in_2", "winning_tactic", "best_move", "lichess_puzzle", "engine_move"),
    position,
)
