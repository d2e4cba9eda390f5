"""Independent solvers for Connect Four, on sets of (column, row) cells counted from 0."""

from functools import lru_cache

CELLS = {(column, row) for column in range(7) for row in range(6)}
FOURS = [
    four
    for column, row in CELLS
    for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if (four := frozenset((column + n * right, row + n * up) for n in range(4))) <= CELLS
]
PARTNERS = {cell: [four - {cell} for four in FOURS if cell in four] for cell in CELLS}


def sides(state):
    """The discs of the player to move, then the other's."""
    red, yellow = (
        frozenset(cell for cell in CELLS if state["grid"][5 - cell[1]][cell[0]] == sign)
        for sign in "RY"
    )
    return (red, yellow) if state["to_move"] == "red" else (yellow, red)


def landings(own, other):
    heights = [0] * 7
    for column, _ in own | other:
        heights[column] += 1
    return [(column, row) for column, row in enumerate(heights) if row < 6]


@lru_cache(maxsize=1 << 16)
def makes_four(own, cell):
    return any(map(own.issuperset, PARTNERS[cell]))


def winning_cells(own, other):
    return [cell for cell in landings(own, other) if makes_four(own, cell)]


@lru_cache(maxsize=1 << 16)
def wins(own, other, moves):
    drops = landings(own, other)
    if any(makes_four(own, cell) for cell in drops):
        return True
    return moves > 1 and any(wins_with(own, other, cell, moves) for cell in drops)


def wins_with(own, other, cell, moves):
    if makes_four(own, cell):
        return True
    own |= {cell}
    replies = landings(own, other)
    if moves == 1 or not replies or any(makes_four(other, reply) for reply in replies):
        return False
    # Any reply but a block loses at once.
    blocks = [reply for reply in replies if makes_four(own, reply)]
    return all(wins(own, other | {reply}, moves - 1) for reply in blocks or replies)


def is_only(state, answer, criterion):
    own, other = sides(state)
    found = [cell for cell in landings(own, other) if criterion(own, other, cell, state["within"])]
    return [str(column + 1) for column, _ in found] == [answer]


def loses(own, other, cell, moves):
    return not makes_four(own, cell) and wins(other, own | {cell}, moves)


def forced_four(state, answer):
    return is_only(state, answer, wins_with)


def losing_drop(state, answer):
    return is_only(state, answer, loses)


def saving_drop(state, answer):
    return is_only(state, answer, lambda *trial: not loses(*trial))
