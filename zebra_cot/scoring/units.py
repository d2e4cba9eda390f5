"""Units of measurement: which one a question asks for, and how a reply's converts to it."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Unit:
    """`size` is in base units, and `dimension` gives the power of each."""

    size: Fraction
    dimension: frozenset[tuple[str, int]]
    # "How many litres a second?" may be answered in litres.
    counted: "Unit | None" = field(default=None, compare=False)


_PREFIXES = {"G giga": 9, "M mega": 6, "k kilo": 3, "d deci": -1, "c centi": -2, "m milli": -3}
_PREFIXES |= {"μ micro": -6, "n nano": -9, "p pico": -12}
# A symbol, its names, its size, and its dimension.
_Entry = tuple[str, str, str | float, dict[str, int]]
# "Calorie" is left out, since for food it means a kilocalorie.
_METRIC: list[_Entry] = [
    ("m", "metre meter", 1, {"m": 1}),
    ("g", "gram", "1/1000", {"kg": 1}),
    ("s", "second sec", 1, {"s": 1}),
    ("A", "ampere amp", 1, {"A": 1}),
    ("L", "litre liter", "1/1000", {"m": 3}),
    ("Hz", "hertz", 1, {"s": -1}),
    ("N", "newton", 1, {"kg": 1, "m": 1, "s": -2}),
    ("Pa", "pascal", 1, {"kg": 1, "m": -1, "s": -2}),
    ("J", "joule", 1, {"kg": 1, "m": 2, "s": -2}),
    ("eV", "electronvolt", "1.602176634e-19", {"kg": 1, "m": 2, "s": -2}),
    ("cal", "", "4.184", {"kg": 1, "m": 2, "s": -2}),
    ("W", "watt", 1, {"kg": 1, "m": 2, "s": -3}),
    ("C", "coulomb", 1, {"A": 1, "s": 1}),
    ("V", "volt", 1, {"kg": 1, "m": 2, "s": -3, "A": -1}),
    ("Ω", "ohm", 1, {"kg": 1, "m": 2, "s": -3, "A": -2}),
    ("F", "farad", 1, {"kg": -1, "m": -2, "s": 4, "A": 2}),
    ("bit", "bit", 1, {"bit": 1}),
    ("bps", "", 1, {"bit": 1, "s": -1}),
]
# "in" is left out, since it is nearly always the preposition.
_OTHER: list[_Entry] = [
    ("inches", "inch", "0.0254", {"m": 1}),
    ("ft", "foot feet", "0.3048", {"m": 1}),
    ("yd", "yard", "0.9144", {"m": 1}),
    ("mi", "mile", "1609.344", {"m": 1}),
    ("ml", "cc", "1e-6", {"m": 3}),
    ("lb", "pound lb", "0.45359237", {"kg": 1}),
    ("min", "minute min", 60, {"s": 1}),
    ("h", "hour hr", 3600, {"s": 1}),
    ("mph", "", "0.44704", {"m": 1, "s": -1}),
    ("kph", "", "5/18", {"m": 1, "s": -1}),
    ("dyn", "dyne", "1e-5", {"kg": 1, "m": 1, "s": -2}),
    ("°", "degree deg", 1, {"°": 1}),
    ("rad", "radian", 180 / math.pi, {"°": 1}),
]


def _table() -> dict[str, Unit]:
    table: dict[str, Unit] = {}
    scales = {("", ""): 0} | {tuple(names.split()): power for names, power in _PREFIXES.items()}
    for units, prefixes in ((_METRIC, scales), (_OTHER, {("", ""): 0})):
        for symbol, names, size, dimension in units:
            for (letter, word), power in prefixes.items():
                spellings = [word + name + end for name in names.split() for end in ("", "s")]
                unit = Unit(Fraction(size) * Fraction(10) ** power, frozenset(dimension.items()))
                table |= dict.fromkeys([letter + symbol, *spellings], unit)
    return table


_UNITS = _table()
_FACTOR = re.compile(
    r"(?P<join> ?/ ?| (?:per|an?|each) | ?[·*⋅] ?| ?)"
    r"(?P<shape>square |sq\.? |cubic )?(?P<name>°|[a-zA-ZμΩ]++)"
    r"(?:\^\{?(?P<power>-?\d)\}?|(?P<digit>[23])\b| (?P<word>squared|cubed))?"
)
# The scales differ by more than a factor, so each counts as a dimension of its own.
_TEMPERATURE = re.compile(r" ?(?:(?:° ?|degrees? )([CF])(?:elsius|ahrenheit)?|(K)|(k)elvins?)\b")
_MAX_FACTORS = 4
_ASKING = re.compile(
    r"\(Unit: |^ *(?=In )"
    r"|\b(?:find|what|how|give|express|calculate|compute|determine|answer|work out)\b",
    re.I,
)
# "The sides are in cm" is the unit of the givens. So is any unit before the question word.
_GIVENS = re.compile(
    r"\b(?:are|is|given|shown|marked|measured|lengths|dimensions|measurements|units) $"
    r"|, if\b[^,]*$"
)
_REQUEST = re.compile(r"\b[Ii]n (?=[^A-Z]|..?[a-z/])|\b[Hh]ow many |\(Unit: ")
_AFTER_REQUEST = re.compile(
    r"$|[.,?)]| (?:to|and|is|are|does|do|did|will|would|can|from|at|of the)\b"
)
_RATE = re.compile(r"\b(?:per|each|every)\b")


def unit_at(text: str, position: int = 0) -> tuple[Unit | None, int]:
    """The unit that starts at `position`, such as m/s^2 or square feet, and where it ends."""
    if scale := _TEMPERATURE.match(text, position):
        name = "°" + scale[scale.lastindex or 0].upper()
        return Unit(Fraction(1), frozenset([(name, 1)])), scale.end()
    size, dimension, end = Fraction(1), Counter[str](), position
    counted = None
    for _ in range(_MAX_FACTORS):
        factor = _FACTOR.match(text, end)
        name = factor["name"] if factor else ""
        unit = _UNITS.get(name) or (_UNITS.get(name.lower()) if len(name) > 3 else None)
        if factor is None or unit is None:
            break
        if factor["join"].strip() in ("a", "an", "each"):
            counted = Unit(size, frozenset(dimension.items()))
        shape = factor["shape"] or factor["word"] or ""
        power = int(factor["power"] or factor["digit"] or {"s": 2, "c": 3}.get(shape[:1], 1))
        power *= -1 if factor["join"].strip() in ("/", "per", "a", "an", "each") else 1
        size, end = size * unit.size**power, factor.end()
        dimension.update({base: own * power for base, own in unit.dimension})
    powers = frozenset(pair for pair in dimension.items() if pair[1])
    return (Unit(size, powers, counted) if powers else None), end


def ratio(given: Unit, asked: Unit) -> Fraction | None:
    """What to multiply by to convert, or None if they measure different things."""
    if _UNITS["°"] in (given, asked) and all(
        base.startswith("°") and unit.size == 1
        for unit in (given, asked)
        for base, _ in unit.dimension
    ):
        return Fraction(1)  # "20 degrees" is on whichever scale was asked for
    if asked.counted and given.dimension == asked.counted.dimension:
        asked = asked.counted
    return given.size / asked.size if given.dimension == asked.dimension else None


def requested_unit(question: str) -> str | None:
    """The unit in "Find its speed, in m/s." or "How many metres ...?", if just one is asked for."""
    found = {}
    for sentence in re.split(r"(?<=[.?])\s+", question):
        if not (asking := _ASKING.search(sentence)):
            continue
        for request in _REQUEST.finditer(sentence, asking.start()):
            if _GIVENS.search(sentence, asking.end(), request.start()):
                continue
            unit, end = unit_at(sentence, request.end())
            # "How many miles does it go each hour?" asks for a speed.
            is_rate = "many" in request[0] and _RATE.search(sentence, end)
            if unit and _AFTER_REQUEST.match(sentence, end) and not is_rate:
                found[unit] = sentence[request.end() : end]
    return next(iter(found.values())) if len(found) == 1 else None
