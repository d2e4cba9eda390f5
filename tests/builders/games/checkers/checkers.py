"""Independent solvers for the checkers tasks: pydraughts, or simple rules where it is too slow.

A board is a dict from (row, column) to `b` or `w`, in capitals for a king. test_rules.py holds
these rules to pydraughts too.
"""

import re

from draughts import Board

CELLS = [(row, column) for row in range(8) for column in range(8) if (row + column) % 2]
NUMBER = {cell: number for number, cell in enumerate(CELLS, 1)}
FORWARD = {"b": (1,), "w": (-1,), "B": (1, -1), "W": (1, -1)}
ENEMY = {"b": "w", "w": "b"}
FAR_ROW = {"b": 7, "w": 0}
HOPS = {
    (piece, (row, column)): [
        ((row + down, column + right), (row + 2 * down, column + 2 * right))
        for down in FORWARD[piece]
        for right in (-1, 1)
        if (row + down, column + right) in NUMBER
    ]
    for piece in FORWARD
    for row, column in CELLS
}
LATER_OFFERS = 2


def read(fen):
    turn, *sides = fen.split(":")
    board = {
        CELLS[int(number) - 1]: side[0] if king else side[0].lower()
        for side in sides
        for king, number in re.findall(r"(K?)(\d+)", side)
    }
    return board, turn.lower()


def moved(board, start, end, taken=None):
    board = dict(board)
    piece = board.pop(start)
    board.pop(taken, None)
    board[end] = piece.upper() if end[0] == FAR_ROW.get(piece) else piece
    return board


def jumps(board, cell, colour):
    for over, landing in HOPS[board[cell], cell]:
        is_enemy = over in board and board[over].lower() != colour
        if is_enemy and landing in NUMBER and landing not in board:
            after = moved(board, cell, landing, over)
            is_crowned = after[landing] != board[cell]
            onward = [] if is_crowned else list(jumps(after, landing, colour))
            for name, end in onward or [(NUMBER[landing], after)]:
                yield f"{NUMBER[cell]}x{name}", end


def captures(board, colour):
    own = [cell for cell, piece in board.items() if piece.lower() == colour]
    return dict(jump for cell in own for jump in jumps(board, cell, colour))


def moves(board, colour):
    """The board after each legal move, by the move's name."""
    return captures(board, colour) or {
        f"{NUMBER[cell]}-{NUMBER[step]}": moved(board, cell, step)
        for cell, piece in board.items()
        if piece.lower() == colour
        for step, _ in HOPS[piece, cell]
        if step not in board
    }


def offers(board, colour):
    return {name: end for name, end in moves(board, colour).items() if captures(end, ENEMY[colour])}


def lead(board, colour):
    return sum(1 if piece.lower() == colour else -1 for piece in board.values())


def can_reach(board, colour, target, offers_left):
    """Whether the player to move can end the count with a lead of `target` or more."""
    options = captures(board, colour)
    if not options:
        if lead(board, colour) >= target:
            return True
        options, offers_left = offers(board, colour) if offers_left else {}, offers_left - 1
    return any(secures(end, colour, target, offers_left) for end in options.values())


def secures(board, colour, target, offers_left=LATER_OFFERS):
    """The same for the player who has just moved."""
    return not can_reach(board, ENEMY[colour], 1 - target, offers_left)


def outcome(board, colour, offers_left=LATER_OFFERS):
    """The final lead of the player who has just moved."""
    target = lead(board, colour)
    while not secures(board, colour, target, offers_left):
        target -= 1
    while secures(board, colour, target + 1, offers_left):
        target += 1
    return target


def longest_capture(state, answer):
    legal = Board("english", state["fen"]).legal_moves()
    most = max(len(move.captures) for move in legal)
    longest = [move.steps_move for move in legal if len(move.captures) == most]
    return ["x".join(map(str, path)) for path in longest] == [answer]


def forced_shot(state, answer):
    board, colour = read(state["fen"])
    target = lead(board, colour) + 1
    shots = [name for name, end in moves(board, colour).items() if secures(end, colour, target)]
    return shots == [answer]


def best_of_four(state, answer):
    board, colour = read(state["fen"])
    ends = dict(zip("ABCD", map(moves(board, colour).get, state["options"]), strict=True))
    best = outcome(ends.pop(answer), colour)
    return not any(secures(end, colour, best) for end in ends.values())
