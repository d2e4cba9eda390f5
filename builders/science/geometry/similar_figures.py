"""The figures that `similar_triangles` chains together.

Each stands on a segment AB of known length and has two similar triangles, which give the length of
another of its outer sides. The next figure stands on that side.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from zebra_cot.builders.drawing.plane import between, polar

Lengths = dict[str, int]
Points = dict[str, complex]


@dataclass(frozen=True)
class FigureKind:
    """`positions` puts A at 0, B on the positive x axis and the rest above, given `found`'s length.

    `fact` and `reason` name points in braces. `pair` are similar, corner for corner, because of
    the `equal` angles. `auxiliary` is a line to be added, through the points that `lines` lack.
    """

    givens: tuple[str, ...]
    found: str
    positions: Callable[[Lengths, float, Random], Points | None]
    lines: tuple[str, ...]
    outline: tuple[str, ...]
    fact: str
    pair: tuple[str, str]
    equal: tuple[tuple[str, str], ...]
    reason: str
    auxiliary: str = ""
    parallel_to: str = ""

    def solve(self, given: Lengths) -> Fraction:
        if "EF" in given:
            gain = Fraction((given["EF"] - given["AB"]) * (given["AE"] + given["ED"]), given["AE"])
            return given["AB"] + gain
        top, bottom = self.givens
        return Fraction(given["AB"] * given[top], given[bottom])


def _apex(base: float, left: float, right: float) -> complex | None:
    """The third corner of a triangle on the segment from 0 to `base`, unless it is too flat."""
    x = (base**2 + left**2 - right**2) / (2 * base)
    height_squared = left**2 - x**2
    is_tall_enough = height_squared > (0.45 * max(base, left, right)) ** 2
    return complex(x, math.sqrt(height_squared)) if is_tall_enough else None


def _crossed(given: Lengths, found: float, rng: Random) -> Points | None:
    base, scale = given["AB"], found / given["AB"]
    other = rng.uniform(0.55, 0.9) * base
    if (e := _apex(base, given["AE"], other)) is None:
        return None
    # Without parallels, the far triangle is a mirror image of the near one.
    skew = 1 if "ED" in given else other / given["AE"]
    if "EC" in given and 0.85 < skew < 1.18:
        return None
    return {"C": e + (e - base) * scale / skew, "D": e + e * scale * skew, "E": e}


def _cut_off(given: Lengths, found: float, rng: Random) -> Points | None:
    base, scale = given["AB"], given["DE"] / given["AB"]
    other = rng.uniform(0.8, 1.3) * base
    if not 0.45 < scale < 0.7 or (c := _apex(base, found, other)) is None:
        return None
    skew = 1 if "CD" in given else other / found
    if ("CE" in given and 0.87 < skew < 1.15) or scale * max(skew, 1 / skew) > 0.8:
        return None
    return {"C": c, "D": between(c, 0, scale * skew), "E": between(c, base, scale / skew)}


def _shared_angle(given: Lengths, found: float, rng: Random) -> Points | None:
    base = given["AB"]
    if given["BD"] > 0.8 * base or (d := _apex(base, given["AD"], given["BD"])) is None:
        return None
    return {"C": between(base, d, (base / given["BD"]) ** 2), "D": d}


def _bisector(given: Lengths, found: float, rng: Random) -> Points | None:
    across = given["BD"] + given["DC"]
    if (c := _apex(given["AB"], found, across)) is None:
        return None
    share = given["BD"] / across
    return {"C": c, "D": between(given["AB"], c, share), "E": c * share}


def _trapezium(given: Lengths, found: float, rng: Random) -> Points | None:
    base, way = given["AB"], polar(rng.uniform(85, 112))
    e, d = way * given["AE"], way * (given["AE"] + given["ED"])
    if found < base + 16:
        return None
    return {"C": d + found, "D": d, "E": e, "F": e + given["EF"], "G": d + base, "H": e + base}


_BOW, _TRIANGLE = ("AE", "BE", "EC", "ED", "CD"), ("AC", "BC")
FIGURES = {
    "hourglass": FigureKind(
        ("ED", "AE"),
        "CD",
        _crossed,
        ("ABECDEA",),
        _BOW,
        "{A}{D} and {B}{C} cross at {E}, and {C}{D} is parallel to {A}{B}.",
        ("ABE", "DCE"),
        (("BAE", "CDE"), ("AEB", "DEC")),
        "The angles at {A} and {D} are alternate, and those at {E} vertically opposite",
    ),
    "bowtie": FigureKind(
        ("EC", "AE"),
        "CD",
        _crossed,
        ("ABECDEA",),
        _BOW,
        "{A}{D} and {B}{C} cross at {E}, and ∠{B}{A}{E} = ∠{D}{C}{E}.",
        ("ABE", "CDE"),
        (("BAE", "DCE"), ("AEB", "CED")),
        "The angles at {A} and {C} are given as equal, and those at {E} are vertically opposite",
    ),
    "nested": FigureKind(
        ("CD", "DE"),
        "CA",
        _cut_off,
        ("ABECDA", "DE"),
        _TRIANGLE,
        "In triangle {A}{B}{C}, {D}{E} is parallel to {A}{B}.",
        ("CAB", "CDE"),
        (("CAB", "CDE"), ("CBA", "CED")),
        "The parallels give equal corresponding angles at {A} and {D}, and at {B} and {E}",
    ),
    "flipped": FigureKind(
        ("CE", "DE"),
        "CA",
        _cut_off,
        ("ABECDA", "DE"),
        _TRIANGLE,
        "In triangle {A}{B}{C}, ∠{C}{E}{D} = ∠{C}{A}{B}.",
        ("CAB", "CED"),
        (("CAB", "CED"),),
        "The angles at {A} and {E} are given as equal, and the one at {C} is shared",
    ),
    "shared": FigureKind(
        ("AD", "BD"),
        "CA",
        _shared_angle,
        ("ABDCA", "AD"),
        _TRIANGLE,
        "In triangle {A}{B}{C}, ∠{B}{A}{D} = ∠{B}{C}{A}.",
        ("BCA", "BAD"),
        (("BCA", "BAD"),),
        "∠{B}{A}{D} and ∠{B}{C}{A} are given as equal, and the angle at {B} is shared",
    ),
    "bisector": FigureKind(
        ("DC", "BD"),
        "CA",
        _bisector,
        ("ABDCA", "AD"),
        _TRIANGLE,
        "In triangle {A}{B}{C}, {A}{D} bisects the angle at {A}.",
        ("CAB", "CED"),
        (("EAD", "EDA"),),
        "∠{E}{D}{A} is alternate to one half of the angle at {A}, so it equals the other half, and "
        "{E}{D} = {E}{A}. The parallel also gives equal corresponding angles",
        auxiliary="DE",
        parallel_to="AB",
    ),
    "trapezium": FigureKind(
        ("AE", "ED", "EF"),
        "DC",
        _trapezium,
        ("ABFCDEA", "EF"),
        ("AD", "BC", "CD"),
        "In the trapezium {A}{B}{C}{D}, {E}{F} and {D}{C} are parallel to {A}{B}.",
        ("BGC", "BHF"),
        (("BGC", "BHF"),),
        "The new line makes parallelograms, so {E}{H} = {D}{G} = {A}{B}, {B}{H} = {A}{E} and "
        "{B}{G} = {A}{D}. Also {H}{F} is parallel to {G}{C}",
        auxiliary="BHG",
        parallel_to="AD",
    ),
}
