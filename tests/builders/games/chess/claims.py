"""Checks each sentence of a chess trace against the picture before it."""

import re
from dataclasses import dataclass, field

import chess

from tests.builders.games.chess.checkers import has_mate, lead, wins

SQUARE = "[a-h][1-8]"
MOVE = r"(?:O-O(?:-O)?|[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN])?)[+#]?"
MOVES = rf"{MOVE}(?:(?:, | and | or | ){MOVE})*"
KIND = "(?:pawn|knight|bishop|rook|queen|king)"
PIECE = f"the {KIND} on {SQUARE}"
PIECES = f"{PIECE}(?:(?:, | and | or ){PIECE})*"
SQUARES = f"{SQUARE}(?:(?:, | and | or ){SQUARE})*"
SIDE = "(White|Black)"
WORTH = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9, "king": 100}
# A sentence that no pattern matches may name moves, but no piece, count or result.
FACTUAL = re.compile(rf"{KIND} on|\b\d+\b|\bgets\b|\bcovers {SQUARE}|\blegal\b|\(red\)")
READERS = []


@dataclass
class Scene:
    """`board` is in the picture before the thought, with the moves that led to it from `root`."""

    root: chess.Board
    board: chess.Board
    following: chess.Board | None
    defence: chess.Move | None = None
    # The position after the key of a mate in two, and the replies not yet answered.
    proof: dict = field(default_factory=dict)


def check_trace(boards, thoughts):
    """`boards[0]` is the problem, and `boards[k]` the k-th reasoning picture."""
    proof = {}
    for board, following, thought in zip(boards, [*boards[1:], None], thoughts, strict=True):
        scene = Scene(boards[0], board, following, proof=proof)
        for sentence in re.split(r"(?<=[.?]) ", thought):
            text = re.sub("^The ", "the ", sentence)
            found = [(read, m) for pattern, read in READERS if (m := re.search(pattern, text))]
            assert found or not FACTUAL.search(sentence), f"unchecked: {sentence}"
            for read, match in found:
                assert read(scene, *match.groups()), f"{sentence} in {board.fen()}"


def reads(pattern):
    return lambda read: READERS.append((pattern, read))


def squares(text):
    return {chess.parse_square(name) for name in re.findall(SQUARE, text)}


def places(board, text, colour):
    """The squares of the pieces named, which must be there."""
    named = [(k, chess.parse_square(at)) for k, at in re.findall(rf"({KIND}) on ({SQUARE})", text)]
    for kind, at in named:
        assert board.piece_at(at) == chess.Piece(chess.PIECE_NAMES.index(kind), colour), text
    return [at for _, at in named]


def worth(board, square):
    return WORTH[chess.piece_name(board.piece_type_at(square))]


def after(board, *moves):
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def before(board):
    board = board.copy()
    board.pop()
    return board


def without(board, square):
    board = board.copy()
    board.remove_piece_at(square)
    return board


def attacks(board, attacker, targets, colour=None):
    """The attacker belongs to the side that has just moved."""
    (start,) = places(board, attacker, not board.turn)
    ends = places(board, targets, board.turn if colour is None else colour)
    return set(ends) <= set(board.attacks(start))


def describes(board, move, text):
    if board.is_castling(move):
        return text.endswith("castles")
    result, us, (start, end) = after(board, move), board.turn, (move.from_square, move.to_square)
    mover = chess.piece_name(board.piece_type_at(start))
    deeds = {
        rf"^the {mover} on ({SQUARE})": lambda at: squares(at) == {start},
        rf"(?:takes|gets away by taking) ({PIECE})": lambda p: places(board, p, not us) == [end],
        "(?:takes a pawn|captures) en passant": lambda: board.is_en_passant(move),
        rf"goes from ({SQUARE}) to ({SQUARE})": lambda a, b: a + b == move.uci()[:4],
        rf"blocks on ({SQUARE})": lambda at: board.is_check() and squares(at) == {end},
        rf"steps to ({SQUARE}), which nothing covers": lambda at: squares(at) == {end},
        rf"becomes a ({KIND})": lambda kind: kind == chess.piece_name(move.promotion),
        "gives check": lambda: end in result.checkers(),
        "uncovers a check": lambda: result.is_check(),
        rf"attacks ({PIECES})": lambda p: set(places(result, p, not us)) <= {*result.attacks(end)},
        rf"protects ({PIECES})": lambda p: set(places(result, p, us)) <= {*result.attacks(end)},
        rf"opens the line from ({PIECE}) to ({PIECE})": lambda a, b: opens(result, a, b),
    }
    for pattern, holds in deeds.items():
        if not all(holds(*match.groups()) for match in re.finditer(pattern, text)):
            return False
        text = re.sub(pattern, "", text)
    return re.fullmatch(rf"(the {mover})?( |,|and)*", text)


def opens(board, slider, target):
    between = chess.SquareSet.between(*squares(slider), *squares(target))
    return attacks(board, slider, target) and board.peek().from_square in between


def lines_up(board, slider, front, back):
    (blocker,) = squares(front)
    is_hidden = attacks(board, slider, front) and not attacks(board, slider, back)
    return is_hidden and attacks(without(board, blocker), slider, back)


@reads(rf"({MOVE}) \((?:red|green|blue)\): (.*)\.")
def _(scene, name, text):
    scene.defence = scene.board.parse_san(name)
    return scene.board.san(scene.defence) == name and describes(scene.board, scene.defence, text)


@reads(rf"^(the {KIND} (?:takes|goes|blocks) .*|\w+ castles)\.")
def _(scene, text):
    return describes(before(scene.board), scene.board.peek(), text)


@reads(rf"{SIDE}'s king on ({SQUARE}) (?:can step only to ({SQUARES})|has no free square)")
def _(scene, side, king, room):
    passed = after(scene.root, chess.Move.null())
    steps = {m.to_square for m in passed.legal_moves if m.from_square == passed.king(passed.turn)}
    steps &= set(passed.attacks(passed.king(passed.turn)))
    is_named = (side == "White") == passed.turn and squares(king) == {passed.king(passed.turn)}
    return is_named and steps == squares(room or "")


@reads(rf"{SIDE}'s king is on ({SQUARE})(?:, and nothing defends ({PIECES}))?")
def _(scene, side, king, loose):
    board, colour = scene.root, side == "White"
    officers = chess.SquareSet(board.occupied_co[colour] & ~board.pawns & ~board.kings)
    undefended = {at for at in officers if not board.attackers(colour, at)}
    named = set(places(board, loose or "", colour))
    return squares(king) == {board.king(colour)} and named == undefended


@reads(rf"in check from ({PIECES})|stop both checks, from ({PIECES})")
def _(scene, one, other):
    return set(places(scene.board, one or other, not scene.board.turn)) == {*scene.board.checkers()}


@reads(rf"(?:be a check, so I mark|can give one with|checks, and find) ({MOVES})")
def _(scene, names):
    return all(scene.root.gives_check(scene.root.parse_san(n)) for n in re.findall(MOVE, names))


@reads("no mate at once|No check mates yet")
def _(scene):
    return not has_mate(scene.root)


@reads(rf"({PIECE}) forks ({PIECES})")
def _(scene, attacker, targets):
    return len(squares(targets)) > 1 and attacks(scene.board, attacker, targets)


@reads(rf"^({PIECE}) pins ({PIECE}) to ({PIECE})")
def _(scene, slider, front, back):
    is_dearer = worth(scene.board, *squares(back)) > worth(scene.board, *squares(front))
    return is_dearer and lines_up(scene.board, slider, front, back)


@reads(rf"^({PIECE}) attacks ({PIECE}), which ({PIECE}) pins to ({PIECE})")
def _(scene, attacker, front, slider, back):
    return attacks(scene.board, attacker, front) and lines_up(scene.board, slider, front, back)


@reads(rf"skewer: ({PIECE}) attacks ({PIECE}), with ({PIECE}) behind it")
def _(scene, slider, front, back):
    is_dearer = worth(scene.board, *squares(back)) > worth(scene.board, *squares(front))
    return not is_dearer and lines_up(scene.board, slider, front, back)


@reads(rf"move opens the line from ({PIECE}) to ({PIECE})(?:, while ({PIECE}) attacks ({PIECES}))?")
def _(scene, slider, target, mover, others):
    return opens(scene.board, slider, target) and (not mover or attacks(scene.board, mover, others))


@reads(rf"({PIECE}) (?:was|away from) protecting ({PIECE})")
def _(scene, defender, ward):
    return attacks(scene.root, defender, ward, not scene.root.turn)


@reads(r"(\d+) legal replies")
def _(scene, count):
    return scene.board.legal_moves.count() == int(count)


@reads("only legal move is|is forced|just one legal reply")
def _(scene):
    return scene.board.legal_moves.count() == 1


@reads(rf"(?:none saves more than|none does better than) ({MOVE})")
def _(scene, name):
    scene.proof["best defence"] = scene.board.parse_san(name)
    return True


@reads(rf"(?:I play out|line runs|the board after) ({MOVES})")
def _(scene, names):
    board = scene.root.copy()
    return [board.san_and_push(move) for move in scene.following.move_stack] == names.split()


@reads(rf"^{SIDE} gets (?!out)(.*), so (?:{SIDE} (gains|loses) (\d+) points?|the trade is even)")
def _(scene, first, hauls, side, verb, points):
    us, board = scene.root.turn, scene.root.copy()
    net, real, told = lead(scene.board, us) - lead(board, us), [], []
    for move in scene.board.move_stack:
        if board.is_capture(move):
            real.append((board.turn, chess.piece_name(board.piece_type_at(move.to_square) or 1)))
        if move.promotion:
            real.append((board.turn, f"new {chess.piece_name(move.promotion)}"))
        board.push(move)
    for haul in f"{first} gets {hauls}".split(", while "):
        for count, kind in re.findall(rf"\b(a|\d) ((?:new )?{KIND})", haul):
            told += [(haul.startswith("White"), kind)] * (1 if count == "a" else int(count))
    # "None does better" holds if the first move wins what this line does, against every reply.
    if defence := scene.proof.pop("best defence", None):
        key, reply = scene.board.move_stack[:2]
        assert reply == defence
        assert wins(scene.root, key, net)
    stated = int(points or 0) * (1 if verb == "gains" else -1)
    return sorted(real) == sorted(told) and net == stated and side in (None, _name(us))


@reads(rf"Taking back gains {SIDE} nothing, in view of ({MOVES})")
def _(scene, side, names):
    board, us = scene.board.copy(), scene.board.turn
    moves = [board.push_san(name) for name in names.split()]
    is_recapture = side == _name(us) and moves[0].to_square == scene.board.peek().to_square
    is_mated = board.is_checkmate() and board.turn == us
    return is_recapture and (is_mated or lead(board, us) <= lead(scene.board, us))


@reads("No material changes hands")
def _(scene):
    line = scene.board.move_stack
    # A quiet reply is shown as an arrow, and not played.
    end = after(scene.board, scene.defence) if len(line) == 1 and scene.defence else scene.board
    return len(end.piece_map()) == len(scene.root.piece_map()) and not any(
        m.promotion for m in line
    )


@reads(rf"{SIDE} (?:is checkmated|has no legal move)")
def _(scene, side):
    end = after(scene.board, scene.defence) if scene.defence else scene.board
    return end.is_checkmate() and side == _name(end.turn)


@reads(rf"(?:threatens|threat is) ({MOVE}) \(green\)")
def _(scene, name):
    passed = after(scene.board, chess.Move.null())
    return after(passed, passed.parse_san(name)).is_checkmate()


@reads(rf"^Then (?:.*(?:with|only check,) ({MOVES})|none of \w+'s (\d+) checks|\w+ has no check)")
def _(scene, names, count):
    board = after(scene.board, scene.defence)
    checks = sorted(board.san(move) for move in board.legal_moves if board.gives_check(move))
    is_listed = len(checks) == int(count) if count else checks == sorted(_moves(names or ""))
    return is_listed and not has_mate(board)


@reads(rf"^After ({MOVES})(?: or any of (\d+) other moves)? comes ({MOVE})")
def _(scene, names, others, mate):
    tried = after(scene.root, scene.board.move_stack[0])
    open_replies = scene.proof.setdefault("open", set(tried.legal_moves))
    results = {reply: after(tried, reply) for reply in open_replies}
    mated = {r for r, board in results.items() if mate in map(board.san, board.legal_moves)}
    open_replies -= mated
    named = {tried.parse_san(name) for name in _moves(names)}
    return mate.endswith("#") and named <= mated and len(mated) == len(named) + int(others or 0)


@reads("covers every defence|has nothing else")
def _(scene):
    return scene.proof["open"] == set()


@reads(r"king cannot move: (.*)\.")
def _(scene, text):
    board, told = scene.board, []
    king = board.king(board.turn)
    clear = without(board, king)
    for clause in text.split("; "):
        if match := re.fullmatch(rf"({PIECE}) is protected by ({PIECE})", clause):
            assert attacks(clear, match[2], match[1], not board.turn)
            told += squares(match[1])
        elif match := re.fullmatch(rf"({PIECE}) covers ({SQUARES})", clause):
            assert squares(match[2]) <= set(clear.attacks(*places(board, match[1], not board.turn)))
            told += squares(match[2])
        else:
            own = re.fullmatch(rf"{_name(board.turn)}'s own pieces? fills? ({SQUARES})", clause)
            assert all(board.color_at(at) == board.turn for at in squares(own[1]))
            told += squares(own[1])
    return board.is_checkmate() and sorted(told) == list(board.attacks(king))


@reads(rf"^No (other )?\w+ piece attacks ({PIECE})")
def _(scene, other, checker):
    board = scene.board
    attackers = board.attackers(board.turn, *places(board, checker, not board.turn))
    return list(attackers) == ([board.king(board.turn)] if other else [])


@reads(rf"Nothing can block on ({SQUARES})|no room to block")
def _(scene, named):
    board, king = scene.board, scene.board.king(scene.board.turn)
    between = set(chess.SquareSet.between(*board.checkers(), king))
    reached = {move.to_square for move in board.pseudo_legal_moves if move.from_square != king}
    return between == squares(named or "") and not between & reached


@reads("^(.* because it is pinned by .*)")
def _(scene, text):
    board = scene.board
    king = f"the king on {chess.square_name(board.king(board.turn))}"
    pins = re.findall(rf"({PIECE}) cannot .*? pinned by ({PIECE})", text)
    return pins and all(lines_up(board, pinner, pinned, king) for pinned, pinner in pins)


def _moves(text):
    return re.findall(MOVE, text)


def _name(colour):
    return chess.COLOR_NAMES[colour].capitalize()
