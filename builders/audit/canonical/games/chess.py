"""Canonical forms for chess: the candidate moves, and the pieces involved in the right one."""

from collections.abc import Iterator
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import STEPS, Board, State, board_of, pairs

STRAIGHT = list(STEPS.values())
DIAGONAL = [step * (1 + 1j) for step in STRAIGHT]
# By piece, for the player at the bottom. The last three are sliding pieces.
DIRECTIONS = {
    "P": [-1 - 1j, 1 - 1j],
    "N": [step * leap for step in STRAIGHT for leap in (2 + 1j, 2 - 1j)],
    "K": STRAIGHT + DIAGONAL,
    "B": DIAGONAL,
    "R": STRAIGHT,
    "Q": STRAIGHT + DIAGONAL,
}


def position(state: State) -> Any:
    return min(_normalised(state, mirrored) for mirrored in (False, True))


def _normalised(state: State, mirrored: bool) -> Any:
    """With the player to move at the bottom, in capitals."""
    ranks, turn = state["fen"].split()[:2]

    def view(point: complex) -> complex:
        x, y = point.real, point.imag
        return complex(7 - x if mirrored else x, y if turn == "w" else 7 - y)

    def ends(move: str) -> list[complex]:
        return [view(complex(ord(move[n]) - ord("a"), 8 - int(move[n + 1]))) for n in (0, 2)]

    ranks = "".join("." * int(symbol) if symbol.isdigit() else symbol for symbol in ranks)
    rows = (ranks if turn == "w" else ranks.swapcase()).split("/")
    board = {view(point): symbol for point, symbol in board_of(rows, without=".").items()}
    start, end = ends(state["move"])
    piece, taken = board.pop(start), board.get(end, "")
    board[end] = state["move"][4:].upper() or piece
    involved = sorted((pairs([point]), board[point]) for point in _involved(board, end))
    others = {*state.get("rivals", ()), *state.get("options", ())} - {state["move"]}
    return pairs([start, end]), piece, taken, involved, sorted(pairs(ends(move)) for move in others)


def _involved(board: Board, end: complex) -> set[complex]:
    reach = {point: set(_attacked(board, point)) for point in board}
    focus = {end} | {point for point in reach[end] if board.get(point) in set("nbrq")}
    involved = focus | {point for point in board if reach[point] & focus}
    king = next(point for point, symbol in board.items() if symbol == "k")
    ours = [point for point, symbol in board.items() if symbol.isupper()]
    if any(king in reach[point] for point in ours):
        flights = {point for point in reach[king] if not board.get(point, "").islower()}
        involved |= {king, *(reach[king] & board.keys())}
        involved |= {point for point in ours if reach[point] & {king, *flights}}
    return involved


def _attacked(board: Board, start: complex) -> Iterator[complex]:
    piece = board[start].upper()
    for way in DIRECTIONS[piece]:
        point, step = start, way if board[start].isupper() else -way
        while 0 <= (point := point + step).real < 8 and 0 <= point.imag < 8:
            yield point
            if point in board or piece in "PNK":
                break


FORMS: dict[str, Form] = dict.fromkeys(
    ("mate_in_1", "mate_in_2", "winning_tactic", "best_move", "lichess_puzzle", "engine_move"),
    position,
)
