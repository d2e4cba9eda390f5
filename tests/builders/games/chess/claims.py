"""Checks each sentence of a chess trace, and of its words, against the picture before it."""

import re
from collections import Counter
from dataclasses import dataclass, field

import chess

from tests.builders.games.chess.checkers import has_mate, lead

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
FACTUAL = re.compile(rf"{KIND} on|\b\d+\b|\bgets\b|\bcovers {SQUARE}|\blegal\b")
READERS = []


@dataclass
class Scene:
    """`board` is in the picture before the thought, and `boards` are all the trace's."""

    boards: list
    board: chess.Board
    marked: list | None = None
    gains: list = field(default_factory=list)

    @property
    def root(self):
        return self.boards[0]

    @property
    def tried(self):
        return after(self.root, self.board.move_stack[0])

    @property
    def net(self):
        return lead(self.board, self.root.turn) - lead(self.root, self.root.turn)


def check_trace(boards, words, thoughts):
    """`boards[0]` is the problem, and `boards[k]` the k-th reasoning picture."""
    for board, said, thought in zip(boards, ["", *words], thoughts, strict=True):
        # The words alone give the board.
        line = re.match(rf"(?:(?:After|The line so far is) ({MOVE}(?: {MOVE})*)[,.] ?)?", said)
        replayed = boards[0].copy()
        for name in _moves(line[0]):
            replayed.push_san(name.rstrip("+"))
        assert replayed == board
        scene = Scene(boards, board)
        for sentence in [said[line.end() :], *re.split(r"(?<=[.?]) ", thought)]:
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
        rf"takes ({PIECE})": lambda p: places(board, p, not us) == [end],
        "(?:takes a pawn|captures) en passant": lambda: board.is_en_passant(move),
        rf"goes from ({SQUARE}) to ({SQUARE})": lambda a, b: a + b == move.uci()[:4],
        rf"blocks on ({SQUARE})": lambda at: board.is_check() and squares(at) == {end},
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


@reads(rf"^With ({MOVE}), (.*)\.")
def _(scene, name, text):
    return describes(scene.board, scene.board.parse_san(name.rstrip("+")), text)


@reads(rf"^(the {KIND} (?:takes|goes|blocks) .*|\w+ castles)\.")
def _(scene, text):
    return describes(before(scene.board), scene.board.peek(), text)


def capture_gain(board, move):
    is_protected = any(x.to_square == move.to_square for x in after(board, move).legal_moves)
    return worth(board, move.to_square) - worth(board, move.from_square) * is_protected


def takes_piece(board, move):
    """A capture of more than a pawn, or a promotion, which wins as much."""
    return (
        (board.piece_type_at(move.to_square) or chess.PAWN) > chess.PAWN
        or (move.promotion or 0) > chess.BISHOP
        or bool(move.promotion and board.is_capture(move))
    )


RULES = {
    "check with": chess.Board.gives_check,
    "check, or take a piece, with": lambda b, move: b.gives_check(move) or takes_piece(b, move),
    "take a piece with": takes_piece,
    "take back with": lambda board, move: move.to_square == board.peek().to_square,
    "answer": lambda board, _: board.is_check(),
}
NO_MOVES = {
    "has no check": "check with",
    "can take no piece": "take a piece with",
    "cannot take back": "take back with",
}


@reads(rf"^{SIDE} (?:can ({'|'.join(RULES)}) ({MOVES})|({'|'.join(NO_MOVES)}))\.")
def _(scene, side, rule, names, none):
    """The marked moves are all that the rule gives, and no others."""
    board, follows = scene.board, RULES[rule or NO_MOVES[none]]
    scene.marked = [move for move in board.legal_moves if follows(board, move)]
    named = [board.parse_san(name.rstrip("+")) for name in _moves(names or "")]
    return side == _name(board.turn) and Counter(named) == Counter(scene.marked)


@reads(r"^There (?:are (\d+)|is only one)\.|take back in (\d+) ways")
def _(scene, count, ways):
    return len(scene.marked) == int(count or ways or 1)


@reads("no piece to add|Without a check there is no mate|Nothing can take back")
def _(scene):
    return scene.marked == []


@reads(rf"^{MOVE} takes a ({KIND}), for (\d) points?\.")
def _(scene, kind, points):
    return WORTH[kind] == int(points) == scene.net


@reads(r"stays (\d) points? (?:up|down)")
def _(scene, points):
    return lead(scene.tried, scene.root.turn) - lead(scene.root, scene.root.turn) == int(points)


@reads(
    rf"^({MOVE}) takes a ({KIND}), (?:and (?:nothing can|({PIECES}) cannot legally) take back:"
    rf"|but the ({KIND}) .* =) (-?\d+)"
)
def _(scene, name, victim, guards, lost, points):
    is_threat = scene.board.turn != scene.root.turn
    board = after(scene.board, chess.Move.null()) if is_threat else scene.board
    result = after(board, move := board.parse_san(name.rstrip("+")))
    is_taken_back = any(reply.to_square == move.to_square for reply in result.legal_moves)
    protectors = set(result.attackers(result.turn, move.to_square))
    scene.gains.append(int(points))
    return (
        worth(board, move.to_square) == WORTH[victim]
        and WORTH.get(lost, 0) == worth(board, move.from_square) * is_taken_back
        and (is_taken_back or set(places(result, guards or "", result.turn)) == protectors)
        and WORTH[victim] - WORTH.get(lost, 0) == int(points)
    )


@reads(rf"^(So far|With .*) the line (?:is even|(wins|costs) {SIDE} (\d+) point)")
def _(scene, opening, verb, side, points):
    stated = int(points or 0) * (1 if verb == "wins" else -1)
    gain = 0 if opening == "So far" else max(scene.gains)
    return stated == scene.net + gain and side in (None, _name(scene.root.turn))


@reads(rf"so {SIDE} holds")
def _(scene, side):
    is_complete = len(scene.gains) == len(scene.marked)
    return is_complete and scene.net + max([0, *scene.gains]) < 2 and side != _name(scene.root.turn)


@reads(rf"^({MOVE} is met by .*)\.")
def _(scene, text):
    for check, reply in re.findall(rf"({MOVE}) (?:is met )?by ({MOVE})", text):
        scene.marked.remove(move := scene.board.parse_san(check))
        after(scene.board, move).parse_san(reply)
    return True


@reads(rf"threatens to take ({PIECE}) with ({MOVE})")
def _(scene, victim, name):
    passed = after(scene.root, chess.Move.null())
    move = passed.parse_san(name)
    is_named = places(passed, victim, scene.root.turn) == [move.to_square]
    return is_named and capture_gain(passed, move) >= 2


@reads(
    rf"^({PIECE} attacks {PIECE}(?:(?:, | and ){PIECE} attacks {PIECE})*|\w+ attacks no piece)\."
)
def _(scene, text):
    passed = after(scene.board, chess.Move.null())
    scene.marked = [move for move in passed.legal_moves if takes_piece(passed, move)]
    pairs = re.findall(f"({PIECE}) attacks ({PIECE})", text)
    return len(pairs) == len(scene.marked) and all(attacks(scene.board, *pair) for pair in pairs)


@reads(rf"No capture would gain|It threatens no piece|It threatens to win ({PIECE})")
def _(scene, victim):
    passed = after(scene.board, chess.Move.null())
    gaining = [move.to_square for move in scene.marked if capture_gain(passed, move) > 0]
    assert len(scene.gains) == len(scene.marked), "a threatened capture was not counted"
    return places(passed, victim, scene.board.turn)[0] in gaining if victim else not gaining


@reads("no check and takes nothing")
def _(scene):
    return not scene.board.is_check() and scene.net == 0


@reads("No check is left")
def _(scene):
    return scene.marked == [] and not has_mate(scene.board)


@reads("covers every defence|has nothing else|No reply holds|wins material by force")
def _(scene):
    """Every answer to a check has been drawn, and every recapture."""
    tried = scene.tried
    rule = RULES["answer" if tried.is_check() else "take back with"]
    lines = [board.move_stack for board in scene.boards if board.move_stack[:1] == tried.move_stack]
    needed = {move for move in tried.legal_moves if rule(tried, move)}
    return {line[1] for line in lines if line[1:]} == needed


@reads(rf"king can still go to ({SQUARES})|king has no square left")
def _(scene, named):
    king = scene.board.king(scene.board.turn)
    steps = {move.to_square for move in scene.board.legal_moves if move.from_square == king}
    return steps == squares(named or "")


@reads(rf"no square left, but {SIDE} has ({MOVE}): (.*)\.")
def _(scene, side, name, text):
    return describes(scene.board, scene.board.parse_san(name.rstrip("+")), text)


@reads(r"# is (?:check)?mate|# mates|is checkmated")
def _(scene):
    return scene.board.is_checkmate()


@reads(r"leads to mate in (\d)")
def _(scene, moves):
    return scene.board.is_checkmate() and len(scene.board.move_stack) == 2 * int(moves) - 1


@reads(rf"in check from ({PIECES})|stop both checks, from ({PIECES})")
def _(scene, one, other):
    return set(places(scene.board, one or other, not scene.board.turn)) == {*scene.board.checkers()}


@reads(rf"({PIECE}) forks ({PIECES})")
def _(scene, attacker, targets):
    return len(squares(targets)) > 1 and attacks(scene.tried, attacker, targets)


@reads(rf"^({PIECE}) pins ({PIECE}) to ({PIECE})")
def _(scene, slider, front, back):
    is_dearer = worth(scene.tried, *squares(back)) > worth(scene.tried, *squares(front))
    return is_dearer and lines_up(scene.tried, slider, front, back)


@reads(rf"^({PIECE}) attacks ({PIECE}), which ({PIECE}) pins to ({PIECE})")
def _(scene, attacker, front, slider, back):
    return attacks(scene.tried, attacker, front) and lines_up(scene.tried, slider, front, back)


@reads(rf"skewer: ({PIECE}) attacks ({PIECE}), with ({PIECE}) behind it")
def _(scene, slider, front, back):
    is_dearer = worth(scene.tried, *squares(back)) > worth(scene.tried, *squares(front))
    return not is_dearer and lines_up(scene.tried, slider, front, back)


@reads(rf"move opens the line from ({PIECE}) to ({PIECE})(?:, while ({PIECE}) attacks ({PIECES}))?")
def _(scene, slider, target, mover, others):
    return opens(scene.tried, slider, target) and (not mover or attacks(scene.tried, mover, others))


@reads(rf"({PIECE}) (?:was|away from) protecting ({PIECE})")
def _(scene, defender, ward):
    return attacks(scene.root, defender, ward, not scene.root.turn)


@reads(r"(\d+) legal replies")
def _(scene, count):
    return scene.board.legal_moves.count() == int(count)


@reads("only legal move is|is forced|just one legal reply")
def _(scene):
    return scene.board.legal_moves.count() == 1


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
    stated = int(points or 0) * (1 if verb == "gains" else -1)
    return sorted(real) == sorted(told) and net == stated and side in (None, _name(us))


@reads("No material changes hands")
def _(scene):
    return len(scene.board.piece_map()) == len(scene.root.piece_map()) and scene.net == 0


@reads(rf"^((?:{PIECE} (?:covers|is protected)|\w+'s own piece).*)\.")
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
    steps = [move.to_square for move in board.legal_moves if move.from_square == king]
    return sorted(told + steps) == list(board.attacks(king))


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
