"""One chess move, in standard or long algebraic notation or UCI."""

import re

from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import Mention

_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBNKQRBN", "♙♟")
_PIECES = {"king": "K", "queen": "Q", "rook": "R", "bishop": "B", "knight": "N", "pawn": ""}
_MOVE_NUMBER = re.compile(r"(?<![\w-])\d{1,3}\.(?: ?\.{2,3})? ?|\.{3}(?=\w)")
_IN_WORDS = re.compile(
    rf"\b({'|'.join(_PIECES)})(?: (?:from|on) [a-h][1-8])? (to|takes(?: on)?) (?=[a-h][1-8]\b)",
    re.I | re.A,
)
_CASTLES = re.compile(
    r"\bcastl(?:es?|ing) (?:on the )?(?:(king[ -]?side|short)|queen[ -]?side|long)\b", re.I
)
_MOVE = re.compile(
    r"""
    (?<![\w-])
    (?: (?P<castling>[O0]-[O0](?:-[O0])?)
      | (?P<piece>[KQRN]|(?-i:B))?(?P<path>[a-h]?[1-8]?[-x]?[a-h][1-8])
        (?:[=/]?(?P<promotion>[QRBN])|\((?P<bracketed>[QRBN])\))?
    )
    (?P<check>[+\#]{0,2})[!?]{0,2}(?![\w-])
    """,
    re.I | re.X | re.A,
)
_SQUARE_BEFORE = re.compile(r"\b(?:on|to|at|from|square|the|of|covers|guards|attacks) $", re.I)


def plain_moves(text: str) -> str:
    text = without_latex(text).translate(_FIGURINES).replace("×", "x")
    text = _CASTLES.sub(lambda match: "O-O" if match[1] else "O-O-O", text)
    return _IN_WORDS.sub(lambda match: _PIECES[match[1].lower()], _MOVE_NUMBER.sub("", text))


def find_moves(sentence: str) -> list[Mention]:
    """Moves, without their annotations. Each move of a line of play counts as the first."""
    mentions: list[Mention] = []
    for match in _MOVE.finditer(sentence):
        before = sentence[max(0, match.start() - 10) : match.start()]
        if len(match[0]) == 2 and _SQUARE_BEFORE.search(before):
            continue
        if mentions and sentence[mentions[-1].end : match.start()] == " ":
            mentions[-1] = mentions[-1]._replace(end=match.end())
        else:
            mentions.append(Mention(*match.span(), _canonical(match)))
    return mentions


def same_move(given: str, truth: str) -> bool:
    return re.sub("[x+#]", "", given) == re.sub("[x+#]", "", truth)


def _canonical(match: re.Match[str]) -> str:
    if match["castling"]:
        return match["castling"].upper().replace("0", "O") + match["check"]
    move = (match["piece"] or "").upper() + match["path"].lower()
    if promotion := match["promotion"] or match["bracketed"]:
        is_uci = re.fullmatch("[a-h][1-8][a-h][1-8]", move)
        move += promotion.lower() if is_uci else f"={promotion.upper()}"
    return move + match["check"]
