"""Narrates and draws a line of play, and tallies the material won and lost."""

from collections import Counter
from collections.abc import Iterator, Sequence

import chess

from zebra_cot.builders.games.chess.checkmate import king_of
from zebra_cot.builders.games.chess.lines import Line, futile_recapture
from zebra_cot.builders.games.chess.motifs import Motif, find_motif, targets
from zebra_cot.builders.games.chess.notation import (
    kind,
    line_san,
    net_points,
    piece,
    pieces,
    played,
    side,
)
from zebra_cot.builders.games.chess.picture import arrow
from zebra_cot.builders.games.chess.story import Story
from zebra_cot.builders.wording import capital, counted, listed


def loose_pieces(board: chess.Board) -> str:
    """Describe the likely targets of a tactic: the enemy king and undefended pieces."""
    enemy = not board.turn
    non_pawns = chess.SquareSet(board.occupied_co[enemy] & ~board.pawns & ~board.kings)
    loose = [square for square in non_pawns if not board.is_attacked_by(enemy, square)]
    king = f"{side(enemy)}'s king is on {chess.square_name(king_of(board, enemy))}"
    if loose:
        return f"{king}, and nothing defends {listed((piece(board, at) for at in loose), 'or')}."
    return f"{king}, and every piece above a pawn is defended." if non_pawns else f"{king}."


def effect(board: chess.Board, move: chess.Move, *, brief: bool = False) -> str:
    """What a move does, as in "the knight takes the pawn on c7 and gives check"."""
    result = played(board, move)
    if board.is_castling(move):
        return f"{side(board.turn)} castles"
    actions = []
    if board.is_en_passant(move):
        actions.append("takes a pawn en passant")
    elif board.is_capture(move):
        actions.append(f"takes {piece(board, move.to_square)}")
    elif board.is_check() and move.from_square != board.king(board.turn):
        actions.append(f"blocks on {chess.square_name(move.to_square)}")
    else:
        start, end = map(chess.square_name, (move.from_square, move.to_square))
        actions.append(f"goes from {start} to {end}")
    if move.promotion:
        actions.append(f"becomes a {chess.piece_name(move.promotion)}")
    if result.is_check():
        actions.append("gives check" if move.to_square in result.checkers() else "uncovers a check")
    if not (brief or result.is_checkmate()):
        actions += _attacks_and_defences(board, move)
    return f"the {kind(board, move.from_square)} {listed(actions)}"


def _attacks_and_defences(board: chess.Board, move: chess.Move) -> Iterator[str]:
    """The attacks that a move makes or discovers, and the hanging pieces that it protects."""
    result, us = played(board, move), board.turn
    if attacked := [at for at in targets(result, move.to_square) if kind(result, at) != "king"]:
        yield f"attacks {pieces(result, attacked)}"
    for slider in result.attackers(us, move.from_square):
        for at in targets(result, slider) if slider != move.to_square else ():
            if at not in board.attacks(slider) and kind(result, at) != "king":
                yield f"opens the line from {piece(result, slider)} to {piece(result, at)}"
    rescued = [
        at
        for at in result.attacks(move.to_square) & result.occupied_co[us] & ~result.kings
        if result.is_attacked_by(not us, at) and not board.is_attacked_by(us, at)
    ]
    if rescued and not (board.is_capture(move) or board.is_check() or result.is_check()):
        yield f"protects {pieces(result, rescued)}"


def describe_move(board: chess.Board, move: chess.Move, motif: Motif | None) -> str:
    """What a move does, and the tactic behind it if that has a name."""
    action = f"{capital(effect(board, move, brief=motif is not None))}."
    return f"{action} {motif.sentence}" if motif else action


def tally(board: chess.Board, moves: Sequence[chess.Move]) -> str:
    """Describe the outcome of a line for the side that starts it."""
    us, scratch = side(board.turn), board.copy(stack=False)
    gains: dict[chess.Color, Counter[str]] = {colour: Counter() for colour in chess.COLORS}
    for move in moves:
        if scratch.is_capture(move):
            gains[scratch.turn][kind(scratch, move.to_square)] += 1
        if move.promotion:
            gains[scratch.turn][f"new {chess.piece_name(move.promotion)}"] += 1
        scratch.push(move)
    if scratch.is_checkmate():
        return f"{side(scratch.turn)} is checkmated."
    if scratch.is_stalemate():
        return "It ends in stalemate."
    if not any(gains.values()):
        return "No material changes hands."
    sides, net = (board.turn, not board.turn), net_points(board, moves)
    trade = [f"{side(colour)} gets {_in_words(gains[colour])}" for colour in sides if gains[colour]]
    result = f"{us} {'gains' if net > 0 else 'loses'} {counted(abs(net), 'point')}"
    return f"{', while '.join(trade)}, so {result if net else 'the trade is even'}."


def _in_words(counts: Counter[str]) -> str:
    return listed(f"a {name}" if n == 1 else counted(n, name) for name, n in counts.items())


def show_failure(story: Story, line: Line, label: str = "") -> None:
    """Show a wrong move, its refutation, and the exchange that follows."""
    board, (move, *rest) = story.board, line.moves
    name, tried = board.san(move), played(board, move)
    story.draw(tried, f"{label}{name}", [arrow(reply, "red") for reply in rest[:1]])
    story.say_one(f"{capital(effect(board, move))}.")
    if rest:
        reply = f"{tried.san(rest[0])} (red): {effect(tried, rest[0])}"
        story.say_one(
            f"But {story.them} answers {reply}.",
            f"{story.them} meets it with {reply}.",
            f"The trouble is {reply}.",
        )
    if len(rest) > 1 or net_points(tried, rest):
        play_out(story, line.moves, label)
    _conclude(story, line)


def show_success(story: Story, line: Line, label: str = "") -> None:
    """Show the winning move and its motif, the best defence, and the material won."""
    board, (move, reply, *rest) = story.board, line.moves
    tried, motif = played(board, move), find_motif(board, line.moves)
    story.draw(tried, f"{label}{board.san(move)}", motif.arrows if motif else [])
    story.say_one(describe_move(board, move, motif))
    defence, count = tried.san(reply), tried.legal_moves.count()
    if count == 1:
        story.say_one(f"{story.them}'s only legal move is {defence}.", f"{defence} is forced.")
    else:
        story.say_one(
            f"Of {story.them}'s {count} legal replies, none saves more than {defence}.",
            f"{story.them} has {count} legal replies, and none does better than {defence}.",
        )
    if rest:
        defended = played(tried, reply)
        caption = f"{label}{line_san(board, [move, reply])}"
        story.draw(defended, caption, [arrow(rest[0], "green")])
        story.say_one(f"Now comes {defended.san(rest[0])} (green): {effect(defended, rest[0])}.")
    play_out(story, line.moves, label)
    _conclude(story, line)


def _conclude(story: Story, line: Line) -> None:
    # Only a recapture by the losing side could change the result.
    is_losers_turn = len(line.moves) % 2 == (line.gain > 0)
    if is_losers_turn and (recapture := futile_recapture(story.board, line)):
        end = played(story.board, *line.moves)
        story.say_one(
            f"Taking back gains {side(end.turn)} nothing, in view of {line_san(end, recapture)}."
        )
    story.say_one(tally(story.board, line.moves))


def play_out(story: Story, moves: Sequence[chess.Move], label: str) -> None:
    line = line_san(story.board, moves)
    story.say_one(
        f"I play out {line}.", f"The line runs {line}.", f"Here is the board after {line}."
    )
    caption = f"After {line}" if len(moves) <= 4 else f"End of the line, {line.split()[-1]}"
    story.draw(played(story.board, *moves), f"{label}{caption}")
