"""One checkers move, as the squares that the piece visits: 11-15 or 9x18x27."""

import re

from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import Mention

_SQUARE = r"(?:3[0-2]|[12]\d|0?[1-9])(?!\d)"
_LINK = r" ?(?:[x×:→]|-{0,2}>|-|,? (?:then )?to ) ?"
_END = r"(?!\w|\.\d|[-:]\d)"
_MOVE = re.compile(rf"(?<![\w-]){_SQUARE}(?:(?:{_LINK}){_SQUARE})++{_END}", re.I)
_LISTED = re.compile(rf"(?<![\w-]){_SQUARE}(?:, ?{_SQUARE})++{_END}")


def plain_moves(text: str) -> str:
    text = re.sub(r"\\times(?![a-z])", "x", without_latex(text))
    return re.sub(r"\bsquare (?=\d)", "", text, flags=re.I)


def find_moves(sentence: str) -> list[Mention]:
    """The captures that follow a move in a line of play count as that move."""
    mentions: list[Mention] = []
    in_line = False
    for match in list(_MOVE.finditer(sentence)) or _LISTED.finditer(sentence):
        is_capture = bool(re.search("[xX×:]", match[0]))
        follows = bool(mentions) and sentence[mentions[-1].end : match.start()] in (" ", ", ")
        if in_line := follows and (is_capture or in_line):
            mentions[-1] = mentions[-1]._replace(end=match.end())
        else:
            canonical = "-".join(map(str, squares_in(match[0])))
            mentions.append(Mention(*match.span(), canonical))
    return mentions


def squares_in(move: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", move)]
