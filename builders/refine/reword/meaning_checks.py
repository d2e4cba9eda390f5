"""Detecting rewrites that keep a thought's facts but swap a word, operator, unit or negation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from zebra_cot.io.rejects import UnusableError

# A rewrite may drop or add one of these, but not replace it with another of its set.
_ALTERNATIVES = {
    "colour": [
        "red orange yellow green blue purple pink brown black white grey cyan turquoise beige",
        "dark light",
    ],
    "direction": [
        *("left right", "up down", "upwards downwards", "top bottom", "above below"),
        *("row column", "horizontal vertical diagonal", "clockwise anticlockwise"),
        *("north south east west", "inside outside"),
    ],
    "piece or shape": [
        "king queen rook bishop knight pawn",
        "cube sphere cone cylinder pyramid capsule ring star bowl ball mug bottle teapot",
        "triangle rectangle pentagon hexagon circle",
    ],
    "number": ["first second third fourth fifth sixth seventh eighth ninth", "half quarter twice"],
    "sign or unit": ["+ - × / < > ≤ ≥", "plus minus", "mm cm m km g kg s ° %"],
    "term": ["sin cos tan", "series parallel"],
}
# A valid paraphrase can swap these, so a swap counts only if the words around it are the same.
_OPPOSITES = [
    *("more less", "more fewer", "most least", "most fewest", "larger smaller", "higher lower"),
    *("largest smallest", "longer shorter", "longest shortest", "lightest heaviest", "odd even"),
    *("better worse", "best worst", "win lose", "gain lose", "add remove", "add subtract"),
    *("before after", "open shut", "full empty", "hot cold", "clean dirty", "real virtual"),
    *("small medium large", "darker lighter", "forwards backwards", "nothing something", "x y"),
]
_UNIT_NAMES = {
    "degree": "°",
    "metre": "m",
    "meter": "m",
    "centimetre": "cm",
    "centimeter": "cm",
    "kilogram": "kg",
    "gram": "g",
    "second": "s",
    "ohm": "Ω",
    "percent": "%",
}
_QUANTITY = re.compile(
    r"(?<![\w.])(\d+(?:\.\d+)?) ?([°%]|(?:[kcmM]?[mgsΩNJ]|lb|ft|feet|foot|inch|inches|"
    rf"(?:{'|'.join(_UNIT_NAMES)}|radian|pound|mile|minute|hour)s?)(?:[·/][a-z]+){{0,3}}(?![a-z\d]))"
)
_OPERATORS = {
    "plus": "+",
    "minus": "-",
    "times": "×",
    "multiplied by": "×",
    "divided by": "/",
    "−": "-",
    "–": "-",
    "*": "×",
    "÷": "/",
    "≈": "=",
    "equals": "=",
}
_OPERATOR = re.compile("|".join(map(re.escape, _OPERATORS)))
_CALCULATION = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+)?|π)(?=[°²³]?([ ()]*[-+×/=≠<>≤≥][-() ]*)(\d+(?:\.\d+)?|π))"
)
_WORD = re.compile(r"[^\W\d_]+|(?<= )[+×/<>≤≥-](?= )|[°%]")
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[.?!:;]")
_NEGATIONS = frozenset({"not", "no", "never"})
_NEGATIVES = _NEGATIONS | {"none", "nothing", "nowhere", "neither", "nor", "without", "unable"}
# Ignored, since they change with a negation: "does not fit" and "fits", "no move" and "a move".
_FILLERS = frozenset({"do", "doe", "did", "a", "an", "any", "some", "yet"})

Context = tuple[str, ...]


def check_meaning(before: str, after: str) -> None:
    _check_alternatives(words(before), words(after))
    if change := _first_change(_calculations(before), _calculations(after)):
        raise UnusableError("the rewrite alters a calculation", change)
    if change := _first_change(_quantities(before), _quantities(after)):
        raise UnusableError("the rewrite alters a sign or unit", change)
    old, new = _tokens(before), _tokens(after)
    if change := _first_change(_set_words(old), _set_words(new)):
        raise UnusableError("the rewrite puts one word in another's place", change)
    _check_negations(old, new)


def words(text: str) -> Counter[str]:
    """Word counts, in lower case and in the singular."""
    return Counter(map(_singular, _WORD.findall(_plain(text))))


def _singular(word: str) -> str:
    return re.sub(r"(?<=\w\w[^sd])s\Z|(?<=ss)es\Z", "", word)


def _plain(text: str) -> str:
    text = text.lower().replace("−", "-").replace("’", "'").replace("gray", "grey")
    text = re.sub(r"can't|cannot", "can not", text).replace("won't", "will not")
    return re.sub(r"(?<=\w)'\w+", "", text.replace("n't", " not"))


def _tokens(text: str) -> list[str]:
    return [".", *map(_singular, _TOKEN.findall(_plain(text)))]


_SETS = [
    (kind, [_singular(word) for word in members.split()])
    for kind, sets in _ALTERNATIVES.items()
    for members in sets
]
_ALL_SETS = [*(members for _, members in _SETS), *(_tokens(pair)[1:] for pair in _OPPOSITES)]
_SET_WORDS = {word for members in _ALL_SETS for word in members}


def _check_alternatives(old: Counter[str], new: Counter[str]) -> None:
    lost, gained = old - new, new - old
    for kind, members in _SETS:
        removed, added = ([word for word in members if word in side] for side in (lost, gained))
        if removed and added:
            raise UnusableError(f"the rewrite alters a {kind}", f"{removed[0]} became {added[0]}")


def _first_change(
    before: Iterable[tuple[Context, str]], after: Iterable[tuple[Context, str]]
) -> str:
    """Describes the first context whose value changed. Empty if none did."""
    old, new = Counter(before), Counter(after)
    gained = dict((new - old).keys())
    changes = (f"{was} became {gained[context]}" for context, was in old - new if context in gained)
    return next(changes, "")[:200]


def _calculations(text: str) -> Iterator[tuple[Context, str]]:
    """The operator and brackets between two numbers."""
    for left, operator, right in _CALCULATION.findall(
        _OPERATOR.sub(lambda m: _OPERATORS[m[0]], text)
    ):
        yield (left, right), left + operator.replace(" ", "") + right


def _quantities(text: str) -> Iterator[tuple[Context, str]]:
    for number, unit in _QUANTITY.findall(re.sub(r"s? per second", "/s", text)):
        name, slash, rest = unit.partition("/")
        yield (number,), f"{number} {_UNIT_NAMES.get(name.removesuffix('s'), name)}{slash}{rest}"


def _set_words(tokens: Sequence[str]) -> Iterator[tuple[Context, str]]:
    """The context is two tokens on each side, with set words masked so that a swap is found."""
    masked = ["_" if token in _SET_WORDS else token for token in tokens]
    for members in _ALL_SETS:
        for index in (index for index, token in enumerate(tokens) if token in members):
            yield (*members, *masked[max(0, index - 2) : index + 3]), tokens[index]


def _check_negations(old: Sequence[str], new: Sequence[str]) -> None:
    """Check only if the count of negative words changed, so that a negation may move."""
    counts = [sum(token in _NEGATIVES for token in tokens) for tokens in (old, new)]
    if counts[0] != counts[1] and (change := _first_change(_trigrams(old), _trigrams(new))):
        raise UnusableError("the rewrite adds or drops a denial", change)


def _trigrams(tokens: Sequence[str]) -> Iterator[tuple[Context, str]]:
    """Each trigram, with any negations after its first token."""
    kept = [index for index, t in enumerate(tokens) if t not in _NEGATIONS and t not in _FILLERS]
    for first, second, third in zip(kept, kept[1:], kept[2:], strict=False):
        context = (tokens[first], tokens[second], tokens[third])
        negations = sum(token in _NEGATIONS for token in tokens[first:second])
        yield context, repr(" ".join([context[0], *["not"] * negations, *context[1:]]))
