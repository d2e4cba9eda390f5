"""Small changes of wording that keep a thought's facts, but change what it says of them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from zebra_cot.io.rejects import UnusableError

# Prose may drop or add one of these, but not put one for another of its set.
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
# A true paraphrase can turn these round, so they count only between the same words.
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
_SUM = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+)?|π)(?=[°²³]?([ ()]*[-+×/=≠<>≤≥][-() ]*)(\d+(?:\.\d+)?|π))"
)
_WORD = re.compile(r"[^\W\d_]+|(?<= )[+×/<>≤≥-](?= )|[°%]")
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[.?!:;]")
_DENIALS = frozenset({"not", "no", "never"})
_NEGATIVES = _DENIALS | {"none", "nothing", "nowhere", "neither", "nor", "without", "unable"}
# These come and go with a denial: "does not fit" and "fits", "no move" and "a move".
_PADDING = frozenset({"do", "doe", "did", "a", "an", "any", "some", "yet"})

Place = tuple[str, ...]


def check_sense(before: str, after: str) -> None:
    _check_alternatives(words(before), words(after))
    if change := _replaced(_sums(before), _sums(after)):
        raise UnusableError("the rewrite alters a calculation", change)
    if change := _replaced(_quantities(before), _quantities(after)):
        raise UnusableError("the rewrite alters a sign or unit", change)
    old, new = _tokens(before), _tokens(after)
    if change := _replaced(_set_words(old), _set_words(new)):
        raise UnusableError("the rewrite puts one word in another's place", change)
    _check_denials(old, new)


def words(text: str) -> Counter[str]:
    """In lower case, and a plural as its singular."""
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
        gone, come = ([word for word in members if word in side] for side in (lost, gained))
        if gone and come:
            raise UnusableError(f"the rewrite alters a {kind}", f"{gone[0]} became {come[0]}")


def _replaced(before: Iterable[tuple[Place, str]], after: Iterable[tuple[Place, str]]) -> str:
    """Describes the first place that lost one filling and gained another."""
    old, new = Counter(before), Counter(after)
    gained = dict((new - old).keys())
    changes = (f"{was} became {gained[place]}" for place, was in old - new if place in gained)
    return next(changes, "")[:200]


def _sums(text: str) -> Iterator[tuple[Place, str]]:
    """The operator and brackets between two numbers."""
    for left, joint, right in _SUM.findall(_OPERATOR.sub(lambda m: _OPERATORS[m[0]], text)):
        yield (left, right), left + joint.replace(" ", "") + right


def _quantities(text: str) -> Iterator[tuple[Place, str]]:
    for number, unit in _QUANTITY.findall(re.sub(r"s? per second", "/s", text)):
        name, slash, rest = unit.partition("/")
        yield (number,), f"{number} {_UNIT_NAMES.get(name.removesuffix('s'), name)}{slash}{rest}"


def _set_words(tokens: Sequence[str]) -> Iterator[tuple[Place, str]]:
    """A place is two tokens on each side. Words of any set are masked, so that a swap shows."""
    masked = ["_" if token in _SET_WORDS else token for token in tokens]
    for members in _ALL_SETS:
        for at in (at for at, token in enumerate(tokens) if token in members):
            yield (*members, *masked[max(0, at - 2) : at + 3]), tokens[at]


def _check_denials(old: Sequence[str], new: Sequence[str]) -> None:
    """A denial that moves or changes its word leaves the count of negatives as it was."""
    counts = [sum(token in _NEGATIVES for token in tokens) for tokens in (old, new)]
    if counts[0] != counts[1] and (change := _replaced(_claims(old), _claims(new))):
        raise UnusableError("the rewrite adds or drops a denial", change)


def _claims(tokens: Sequence[str]) -> Iterator[tuple[Place, str]]:
    """Each run of three tokens, with any denials after its first."""
    kept = [at for at, t in enumerate(tokens) if t not in _DENIALS and t not in _PADDING]
    for first, second, third in zip(kept, kept[1:], kept[2:], strict=False):
        place = (tokens[first], tokens[second], tokens[third])
        denials = sum(token in _DENIALS for token in tokens[first:second])
        yield place, repr(" ".join([place[0], *["not"] * denials, *place[1:]]))
