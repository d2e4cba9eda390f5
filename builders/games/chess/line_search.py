"""Best-first search for a line of play that leads from one drawn board to the next."""

import heapq
from collections.abc import Iterator
from itertools import count

import chess

# The node limit, so that a board from another game is rejected quickly.
MAX_NODES = 400

_PIECES = [(kind, colour) for colour in chess.COLORS for kind in chess.PIECE_TYPES]


def layout(board: chess.BaseBoard) -> tuple[int, ...]:
    return tuple(board.pieces_mask(kind, colour) for kind, colour in _PIECES)


def line_end(
    start: chess.Board, goal: chess.BaseBoard, free_plies: int, max_plies: int
) -> chess.Board | None:
    """The position with `goal`'s pieces, if it is within `max_plies` of `start`.

    After the first `free_plies`, only captures, promotions and check evasions are searched.
    """
    wanted, order = layout(goal), count()
    queue, seen = [(0, next(order), 0, start)], set()
    for _ in range(MAX_NODES):
        if not queue:
            break
        _, _, ply, board = heapq.heappop(queue)
        for child in _children(board, goal, ply < free_plies):
            pieces = layout(child)
            if pieces == wanted:
                return child
            if (pieces, ply) not in seen and _min_plies(child, goal) < max_plies - ply:
                seen.add((pieces, ply))
                misplaced = sum((a ^ b).bit_count() for a, b in zip(pieces, wanted, strict=True))
                heapq.heappush(queue, (misplaced + ply, next(order), ply + 1, child))
    return None


def _min_plies(board: chess.Board, goal: chess.BaseBoard) -> int:
    """A lower bound: a move captures at most one piece and places one, or two by castling."""
    needs = []
    for side in (board.turn, not board.turn):
        absent = sum(
            (goal.pieces_mask(kind, side) & ~board.pieces_mask(kind, side)).bit_count()
            for kind in chess.PIECE_TYPES
        )
        surplus = board.occupied_co[not side].bit_count() - goal.occupied_co[not side].bit_count()
        needs.append(max(absent - board.has_castling_rights(side), surplus))
    return max(2 * needs[0] - 1, 2 * needs[1], 1)


def _children(board: chess.Board, goal: chess.BaseBoard, is_free: bool) -> Iterator[chess.Board]:
    """The boards after each move that could still lead to `goal`."""
    them = not board.turn
    surplus = {
        kind: board.pieces_mask(kind, them).bit_count() - goal.pieces_mask(kind, them).bit_count()
        for kind in chess.PIECE_TYPES
    }
    advanced = (chess.BB_RANK_6 | chess.BB_RANK_7) if them else (chess.BB_RANK_2 | chess.BB_RANK_3)
    may_promote = surplus[chess.PAWN] > 0 and bool(board.pieces_mask(chess.PAWN, them) & advanced)
    may_be_quiet = is_free or board.is_check()
    for move in board.legal_moves:
        if board.is_capture(move):
            # Capturing a piece that the goal still has is useful only if a promotion replaces it.
            kind = board.piece_type_at(move.to_square) or chess.PAWN
            is_useful = surplus[kind] > 0 or may_promote
        else:
            is_useful = may_be_quiet or bool(move.promotion)
        if is_useful:
            child = board.copy(stack=False)
            child.push(move)
            yield child
