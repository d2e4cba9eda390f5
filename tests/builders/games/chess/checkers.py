"""Independent solvers with python-chess, not cozy-chess."""

import chess

POINTS = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9, "k": 0}
EXCHANGE_PLIES = 8


def mate_in_1(state, answer):
    board = _after(state, answer)
    return board is not None and board.is_checkmate()


def mate_in_2(state, answer):
    board = _after(state, answer)
    if board is None or not any(board.legal_moves) or has_mate(chess.Board(state["fen"])):
        return False
    return all(has_mate(board) for _ in _visit(board, board.legal_moves))


def winning_tactic(state, answer):
    board = _after(state, answer)
    return board is not None and wins(chess.Board(state["fen"]), board.peek(), 2)


def best_move(state, answer):
    board = chess.Board(state["fen"])
    winners = [wins(board, board.parse_uci(option), 2) for option in state["options"]]
    return winners == [letter == answer for letter in "ABCD"]


def has_mate(board):
    board = board.copy(stack=False)
    return any(board.is_checkmate() for _ in _visit(board, board.legal_moves))


def lead(board, colour):
    return sum(
        POINTS[chess.piece_symbol(kind)] * sign * board.pieces_mask(kind, owner).bit_count()
        for kind in chess.PIECE_TYPES
        for owner, sign in ((colour, 1), (not colour, -1))
    )


def wins(start, move, points):
    """Whether `move` wins `points`, after any reply and the exchange that follows."""
    us, board = start.turn, start.copy(stack=False)
    goal = lead(start, us) + points

    def reaches_goal(plies):
        is_ours, must_move = board.turn == us, plies > EXCHANGE_PLIES or board.is_check()
        if not any(board.generate_legal_moves()):
            return not is_ours if board.is_check() else points <= 0
        if plies == 0 or not must_move:
            is_there = lead(board, us) >= goal
            if plies == 0 or is_there == is_ours:
                return is_there
        moves = board.legal_moves if must_move else _captures_and_promotions(board)
        for option in sorted(moves, key=lambda m: _capture_order(board, m)):
            board.push(option)
            outcome = reaches_goal(plies - 1)
            board.pop()
            if outcome == is_ours:
                return outcome
        return not is_ours

    board.push(move)
    return reaches_goal(EXCHANGE_PLIES + 1)


def _captures_and_promotions(board):
    pushes = board.generate_legal_moves(board.pawns, chess.BB_BACKRANKS & ~board.occupied)
    return [*board.generate_legal_captures(), *pushes]


def _capture_order(board, move):
    return -(board.piece_type_at(move.to_square) or 0), board.piece_type_at(move.from_square)


def _visit(board, moves):
    """Stand on the board after each move in turn."""
    for move in list(moves):
        board.push(move)
        yield move
        board.pop()


def _after(state, san):
    board = chess.Board(state["fen"])
    try:
        board.push_san(san)
    except ValueError:
        return None
    return board
