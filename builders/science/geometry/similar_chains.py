"""Sampling the chain of figures of `similar_triangles`."""

from fractions import Fraction
from itertools import combinations
from random import Random
from typing import NamedTuple

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import polar, unit
from zebra_cot.builders.science.diagram import sheet_side
from zebra_cot.builders.science.geometry import base
from zebra_cot.builders.science.geometry.base import MARGIN
from zebra_cot.builders.science.geometry.layout import fits, is_clear
from zebra_cot.builders.science.geometry.similar_figures import FIGURES, Lengths, Points

MAX_DENOMINATOR = 12
# The lengths that are handed on, and the least distance between two points.
SHORTEST, LONGEST, NEAREST = 24, 48, 9.5
# The fewest canvas units for a length of 1.
UNIT = 4.2


class Link(NamedTuple):
    kind: str
    given: Lengths
    found: Fraction
    points: Points


def side_for(figures: int) -> int:
    return sheet_side(64 * (figures + 4) + 64 * (figures > 4))


def chain_state(rng: Random, links: list[Link]) -> State:
    names = base.name_points(rng, (at for link in links for at in link.points.values()))
    figures = [{role: names[at] for role, at in link.points.items()} for link in links]
    givens = {named(figures[0], "AB"): links[0].given["AB"]}
    for link, roles in zip(links, figures, strict=True):
        givens |= {named(roles, name): link.given[name] for name in FIGURES[link.kind].givens}
    structure = "-".join(link.kind for link in links)
    asked = named(figures[-1], FIGURES[links[-1].kind].found)
    state = base.make_state(structure, {"kind": structure}, names, givens, asked)
    return state | {"figures": figures}


def named(roles: dict[str, str], name: str) -> str:
    return "".join(roles[role] for role in name)


def next_link(rng: Random, links: list[Link], kinds: list[str], count: int) -> Link | None:
    length = int(links[-1].found) if links else rng.randint(SHORTEST, LONGEST)
    kind = rng.choice(kinds)
    if (local := _sample_figure(rng, kind, length, is_last=len(links) == count - 1)) is None:
        return None
    if links:
        before = links[-1].points
        a, b = rng.sample([before[role] for role in FIGURES[links[-1].kind].found], 2)
        is_flipped = ((sum(before.values()) / len(before) - a) / (b - a)).imag > 0
    else:
        a, b, is_flipped = 0j, polar(rng.randrange(360), length), rng.random() < 0.5
    points = {"A": a, "B": b} | {
        role: a + unit(b - a) * (at.conjugate() if is_flipped else at)
        for role, at in local.points.items()
    }
    link = local._replace(points=points)
    *old, new = (
        [(it.points[p], it.points[q]) for p, q in map(list, FIGURES[it.kind].outline)]
        for it in (*links, link)
    )
    every_point = (at for it in (*links, link) for at in it.points.values())
    first_base = [(links[0].points["A"], links[0].points["B"])] if links else []
    is_placed = fits(every_point, (side_for(count) - 2 * MARGIN) / UNIT) and is_clear(
        new, first_base + [edge for edges in old for edge in edges], NEAREST
    )
    return link if is_placed else None


def _sample_figure(rng: Random, kind: str, length: int, is_last: bool) -> Link | None:
    """Only the last figure may give a fraction."""
    figure = FIGURES[kind]
    for _ in range(12):
        if kind == "trapezium":
            given = {"AE": rng.randint(14, 24), "ED": rng.randint(11, 18)}
            given["EF"] = length + rng.randint(10, 16)
        else:
            bottom = rng.randint(13, 30)
            tops = range(max(13, -(-SHORTEST * bottom // length)), LONGEST * bottom // length + 1)
            options = [top for top in tops if top <= 32 and (is_last or length * top % bottom == 0)]
            if bottom == length or not (options := [top for top in options if top != bottom]):
                continue
            given = dict(zip(figure.givens, (rng.choice(options), bottom), strict=True))
        found = figure.solve(given := given | {"AB": length})
        if found.denominator > (MAX_DENOMINATOR if is_last else 1) or found > LONGEST + 6:
            continue
        if (points := figure.positions(given, float(found), rng)) is not None:
            gaps = [abs(a - b) for a, b in combinations([0, length, *points.values()], 2)]
            if min(gaps) >= NEAREST and max(gaps) <= 1.4 * LONGEST:
                return Link(kind, given, found, points)
    return None
