"""The figures of `similar_triangles`: each is laid out from three to five whole lengths."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from zebra_cot.builders.drawing.plane import between, intersection, polar

Lengths = dict[str, int]
Points = dict[str, complex]


@dataclass(frozen=True)
class FigureKind:
    """`solve` finds the length `asked` from `givens`. `positions` places the points.

    `asked` is proportional to the `scaled` givens, and depends only on ratios of the others.
    """

    givens: tuple[str, ...]
    scaled: tuple[str, ...]
    asked: str
    lines: tuple[str, ...]
    solve: Callable[[Lengths], Fraction]
    positions: Callable[[Lengths, Random], Points | None]


def _apex(base: float, left: float, right: float) -> complex | None:
    """The third corner of a triangle on the segment from 0 to `base`, unless it is too flat."""
    x = (base**2 + left**2 - right**2) / (2 * base)
    height_squared = left**2 - x**2
    is_tall_enough = height_squared > (0.45 * max(base, left, right)) ** 2
    return complex(x, math.sqrt(height_squared)) if is_tall_enough else None


def _nested(given: Lengths, rng: Random) -> Points | None:
    b = polar(rng.uniform(235, 262))
    d, whole = b * given["AD"], (given["AD"] + given["DB"]) / given["AD"]
    e = d + given["DE"]
    if not 0.6 < given["DE"] / given["AD"] < 1.5:
        return None
    return {"A": 0, "B": d * whole, "C": e * whole, "D": d, "E": e}


def _hourglass(given: Lengths, rng: Random) -> Points | None:
    a, factor = polar(rng.uniform(112, 135), given["AE"]), -given["ED"] / given["AE"]
    b = a + given["AB"]
    if not 0.7 < given["AB"] / given["AE"] < 1.6 or factor == -1:
        return None
    return {"A": a, "B": b, "C": b * factor, "D": a * factor, "E": 0}


def _trapezium(given: Lengths, rng: Random) -> Points | None:
    leg = given["AE"] + given["ED"]
    a = polar(rng.uniform(58, 80), leg)
    b, c, fraction = a + given["AB"], complex(given["DC"]), given["AE"] / leg
    if not (0.3 < given["AB"] / given["DC"] < 0.62 and 0.6 < leg / given["DC"] < 1.1):
        return None
    g = complex(given["AB"])
    e, f, h = between(a, 0, fraction), between(b, c, fraction), between(b, g, fraction)
    return {"A": a, "B": b, "C": c, "D": 0, "E": e, "F": f, "G": g, "H": h}


def _bisector(given: Lengths, rng: Random) -> Points | None:
    ratio = given["AC"] / given["AB"]
    base = given["BD"] * (1 + ratio)
    a = _apex(base, given["AB"], given["AC"])
    if a is None or ratio == 1 or not 0.6 < ratio < 1.3 or base < 0.95 * given["AB"]:
        return None
    return {"A": a, "B": 0, "C": base, "D": given["BD"], "E": a * (1 + ratio)}


def _cevians(given: Lengths, rng: Random) -> Points | None:
    base, side = given["BD"] + given["DC"], given["AE"] + given["EC"]
    cevian = given["AF"] + float(_lower_part(given))
    if (apex := _apex(given["DC"], cevian, side)) is None or not 0.75 < base / side < 1.4:
        return None
    a, d = apex + given["BD"], complex(given["BD"])
    e = between(a, base, given["AE"] / side)
    f, g = intersection(a, d - a, 0, e), intersection(d, e, a, base - a)
    return {"A": a, "B": 0j, "C": complex(base), "D": d, "E": e, "F": f, "G": g}


def _lower_part(given: Lengths) -> Fraction:
    carried = Fraction(given["EC"] * given["BD"], given["BD"] + given["DC"])
    return given["AF"] * carried / given["AE"]


FIGURES = {
    "nested": FigureKind(
        ("AD", "DB", "DE"),
        ("DE",),
        "BC",
        ("ABCA", "DE"),
        lambda g: Fraction(g["DE"] * (g["AD"] + g["DB"]), g["AD"]),
        _nested,
    ),
    "hourglass": FigureKind(
        ("AE", "ED", "AB"),
        ("AB",),
        "CD",
        ("ABCDA",),
        lambda g: Fraction(g["AB"] * g["ED"], g["AE"]),
        _hourglass,
    ),
    "trapezium": FigureKind(
        ("AB", "DC", "AE", "ED"),
        ("AB", "DC"),
        "EF",
        ("ABCDA", "EF"),
        lambda g: g["AB"] + Fraction((g["DC"] - g["AB"]) * g["AE"], g["AE"] + g["ED"]),
        _trapezium,
    ),
    "bisector": FigureKind(
        ("AB", "AC", "BD"),
        ("BD",),
        "DC",
        ("ABCA", "AD"),
        lambda g: Fraction(g["BD"] * g["AC"], g["AB"]),
        _bisector,
    ),
    "cevians": FigureKind(
        ("BD", "DC", "AE", "EC", "AF"), ("AF",), "FD", ("ABCA", "AD", "BE"), _lower_part, _cevians
    ),
}
