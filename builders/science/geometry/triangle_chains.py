"""A chain of triangles, each of which is handed an angle by the one before.

A triangle's corners are listed as entry, exit and third. A *joint* turns the exit angle of one
triangle into the entry angle of the next, and a *clue* turns an entry angle into an exit angle.
Both are one to one, so the answer depends on every link.
"""

from itertools import combinations, pairwise
from random import Random
from typing import NamedTuple

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import polar, signed_angle, sin, unit
from zebra_cot.builders.science.diagram import step_colour
from zebra_cot.builders.science.geometry.annotations import Angle, EqualAngles, Triangle
from zebra_cot.builders.science.geometry.base import MARGIN, Figure, make_state, name_points
from zebra_cot.builders.science.geometry.layout import fits, grow, is_clear
from zebra_cot.builders.science.solution import Solution

JOINTS = ("vertical", "straight", "bisector", "square", "parallel")
# At these joints the two angles add up to a whole one. At the others they are equal.
WHOLE_ANGLES = {"straight": 180, "square": 90}
# The corner at which the equal sides of an isosceles clue meet.
APEXES = {"apex": 0, "base": 1, "twin": 2}
CLUES = ("given", "given", "given", "right", *APEXES)
NARROWEST, WIDEST = 34, 104
# A side is from 1 to `LONGEST` long, and 1 is at least `UNIT` canvas units.
LONGEST, UNIT = 1.7, 112


class _Link(NamedTuple):
    joint: str
    clue: str
    angles: tuple[int, ...]
    corners: tuple[complex, ...]


def _entry_angle(joint: str, before: float) -> float:
    return WHOLE_ANGLES[joint] - before if joint in WHOLE_ANGLES else before


def _exit_angle(clue: str, entry: float, third: int) -> float:
    isosceles = {"apex": (180 - entry) / 2, "base": 180 - 2 * entry, "twin": entry}
    return isosceles.get(clue, 180 - entry - third)


def sample(rng: Random, count: int, side: int) -> State | None:
    links = grow(count, lambda links: _extend(rng, links, count, (side - 2 * MARGIN) / UNIT))
    if links is None:
        return None
    names = name_points(rng, (corner for link in links for corner in link.corners))
    triangles = [[names[corner] for corner in link.corners] for link in links]
    givens = {_angle(triangles[0], 0): links[0].angles[0]}
    for link, triangle in zip(links, triangles, strict=True):
        if link.clue == "given":
            givens[_angle(triangle, 2)] = link.angles[2]
    if len(givens) < 2 or links[-1].angles[1] in (givens.values() if count < 5 else ()):
        return None
    problem = {
        "kind": "chain",
        "start": links[0].angles[0],
        "links": [[it.joint, it.clue, it.angles[2] * (it.clue not in APEXES)] for it in links],
    }
    structure = "-".join(part for link in links for part in link[:2] if part)
    state = make_state(structure, problem, names, givens, _angle(triangles[-1], 1))
    return state | {"triangles": triangles}


def _extend(rng: Random, links: list[_Link], count: int, room: float) -> _Link | None:
    joint, clue = rng.choice(JOINTS) if links else "", rng.choice(CLUES)
    # A twin only copies its angle: the last would show the answer, and two in a row would be idle.
    if clue == "twin" and (len(links) == count - 1 or any(it.clue == clue for it in links[-2:])):
        return None
    entry = _entry_angle(joint, links[-1].angles[1]) if links else rng.randint(NARROWEST, WIDEST)
    third = 90 if clue == "right" else rng.randint(NARROWEST, 88)
    out = _exit_angle(clue, entry, third)
    angles = int(entry), int(out), int(180 - entry - out)
    if out % 1 or min(angles) < NARROWEST or max(angles) > WIDEST or angles == (60, 60, 60):
        return None
    # A bisected angle is well short of a straight one.
    if joint == "bisector" and entry > 82:
        return None
    # Two triangles on one straight line make a larger one, whose angle sum could skip a link.
    if joint == "straight" and not {clue, links[-1].clue} & APEXES.keys():
        return None
    corner, arm, turn = _first_side(rng, joint, links)
    near, far = rng.sample((1, 2), 2)
    tip = corner + (arm - corner) * polar(turn * entry, sin(angles[near]) / sin(angles[far]))
    link = _Link(joint, clue, angles, (corner, arm, tip) if near == 1 else (corner, tip, arm))
    edges = list(combinations(link.corners, 2))
    if not all(1 <= abs(a - b) <= LONGEST for a, b in edges):
        return None
    if links and any({*a} == {*b} for a in _equal_sides(link) for b in _equal_sides(links[-1])):
        return None
    is_placed = (
        all(abs(sum(link.corners) - sum(other.corners)) > 1.5 for other in links)
        and fits((point for it in (*links, link) for point in it.corners), room)
        and is_clear(edges, [edge for it in links for edge in combinations(it.corners, 2)], 0.4)
    )
    return link if is_placed else None


def _first_side(rng: Random, joint: str, links: list[_Link]) -> tuple[complex, complex, int]:
    """The entry corner, the other end of a side from it, and which way the entry angle opens."""
    length = rng.uniform(1, LONGEST)
    if not links:
        return 0j, polar(rng.randrange(360), length), rng.choice((1, -1))
    pivot, (shared, other) = links[-1].corners[1], rng.sample(links[-1].corners[::2], 2)
    turn = 1 if signed_angle(shared - pivot, other - pivot) > 0 else -1
    if joint == "vertical":
        return pivot, pivot - unit(shared - pivot) * length, turn
    return (shared, pivot, turn) if joint == "parallel" else (pivot, shared, -turn)


def _equal_sides(link: _Link) -> list[tuple[complex, complex]]:
    if (apex := APEXES.get(link.clue)) is None:
        return []
    return [(link.corners[apex], link.corners[apex - n]) for n in (1, 2)]


def _angle(triangle: list[str], corner: int) -> str:
    return triangle[corner - 1] + triangle[corner] + triangle[corner - 2]


def solve(problem: State) -> float:
    angle = problem["start"]
    for joint, clue, third in problem["links"]:
        angle = _exit_angle(clue, _entry_angle(joint, angle), third)
    return angle if angle % 1 else int(angle)


def draw(figure: Figure, state: State) -> list[str]:
    """Returns the facts that the question states."""
    links, triangles, ticked = state["problem"]["links"], state["triangles"], 0
    for (_, clue, _), triangle in zip(links, triangles, strict=True):
        figure.join("".join([*triangle, triangle[0]]))
        corners = figure.at("".join(triangle))
        if clue == "right":
            figure.right_angle(corners[0], corners[2], corners[1])
        elif clue in APEXES:
            for n in (1, 2):
                figure.ticks(corners[APEXES[clue]], corners[APEXES[clue] - n], ticked % 3 + 1)
            ticked += 1
    facts = [
        _joint_fact(state, joint, before, after) + "."
        for (joint, *_), (before, after) in zip(links[1:], pairwise(triangles), strict=True)
    ]
    return [*facts, "Two sides of one triangle with the same ticks are equal." * bool(ticked)]


def _joint_fact(state: State, joint: str, before: list[str], after: list[str]) -> str:
    pivot = before[1]
    if joint == "vertical":
        at = {name: complex(*state["points"][name]) for name in (*before, *after)}
        way = at[pivot] - at[before[0]]
        one, other = sorted(after[1:], key=lambda end: abs(signed_angle(way, at[end] - at[pivot])))
        return f"The lines {before[0]}{one} and {before[2]}{other} cross at {pivot}"
    (shared,) = set(before) & set(after) - {pivot}
    (old,), (new,) = set(before) - set(after), set(after) - set(before)
    return {
        "straight": f"The line {old}{new} passes through {pivot}",
        "bisector": f"{pivot}{shared} bisects ∠{old}{pivot}{new}",
        "square": f"∠{old}{pivot}{new} is a right angle",
        "parallel": f"{old}{pivot} is parallel to {shared}{new}",
    }[joint]


def work_out(work: Solution, state: State) -> None:
    triangles, angle = state["triangles"], state["problem"]["start"]
    first = "".join(triangles[0])
    work.say_one(
        f"Triangle {first} can be solved from the givens alone, so I shade it and start there.",
        f"I work towards x from triangle {first}, where enough is given, and shade that first.",
    )
    for n, (joint, clue, third) in enumerate(state["problem"]["links"]):
        triangle, colour = triangles[n], step_colour(n)
        name, entry, out = "".join(triangle), _angle(triangle, 0), _angle(triangle, 1)
        if joint:
            before = _angle(triangles[n - 1], 1)
            relation = {
                "vertical": f"is vertically opposite ∠{before}",
                "straight": f"and ∠{before} add up to 180°",
                "bisector": f"equals ∠{before}",
                "square": f"and ∠{before} add up to 90°",
                "parallel": f"is alternate to ∠{before}",
            }[joint]
            fact = _joint_fact(state, joint, triangles[n - 1], triangle)
            work.say(f"{fact}, so ∠{entry} {relation}.")
            if whole := WHOLE_ANGLES.get(joint):
                work.say(f"Then ∠{entry} = {whole}° − {angle}° = {whole - angle}°.")
            work.say_one(f"I mark both, and shade {name}.", f"I fill both in and go on to {name}.")
            work.keep(Angle(before, angle, step_colour(n - 1)))
            work.keep(Angle(entry, angle := int(_entry_angle(joint, angle)), colour))
        bases = [_angle(triangle, (APEXES[clue] + k) % 3) for k in (1, 2)] if clue in APEXES else []
        work.show(
            Triangle(name, colour), *([EqualAngles(bases[0], bases[1], colour)] if bases else [])
        )
        found = int(_exit_angle(clue, angle, third))
        target = f"x = ∠{out}" if triangle is triangles[-1] else f"∠{out}"
        work.say(f"{_reason(work, triangle, clue, angle, third, target)} = {found}°.")
        angle = found


def _reason(work: Solution, corners: list[str], clue: str, entry: int, third: int, x: str) -> str:
    if clue != "twin":
        work.say_once("The angles of a triangle add up to 180°.", "A triangle's angles total 180°.")
    if clue not in APEXES:
        known = f"{entry}° at {corners[0]} and {third}° at {corners[2]}"
        return f"With {known}, {x} = 180° − {entry}° − {third}°"
    apex, one, other = (corners[APEXES[clue] - n] for n in range(3))
    sums = {"apex": f"(180° − {entry}°) / 2", "base": f"180° − 2 × {entry}°"}
    return (
        f"{work.pick('Since', 'As')} {apex}{one} = {apex}{other}, the angles at {one} and {other} "
        f"are equal, and {x} = {sums.get(clue, '∠' + _angle(corners, 0))}"
    )
