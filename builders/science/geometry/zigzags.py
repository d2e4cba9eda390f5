"""A zigzag between two parallel lines, solved by a further parallel through each bend.

The zigzag runs from B on the line AJ to its last letter on the line HK. `slopes` holds the acute
angle that each of its legs makes with the parallels.
"""

from itertools import pairwise
from random import Random

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import cos, polar, sin
from zebra_cot.builders.science.diagram import STEP_COLOURS
from zebra_cot.builders.science.geometry.base import Construction, make_state

BENDS = {"easy": (1,), "medium": (2, 3), "hard": (4,)}


def sample(rng: Random, difficulty: str) -> State | None:
    bends = rng.choice(BENDS[difficulty])
    slopes = [rng.randint(24, 72 if bends < 3 else 55) for _ in range(bends + 1)]
    path = "BCDEFG"[: bends + 2]
    points = {"B": 0j}
    for leg, (start, end) in enumerate(pairwise(path)):
        way = complex((-1) ** leg * cos(slopes[leg]), -sin(slopes[leg]))
        points[end] = points[start] + way * rng.uniform(0.95, 1.15)
    xs, depth = [point.real for point in points.values()], points[path[-1]].imag
    spare = max(0.55, (-depth - max(xs) + min(xs)) / 2)
    left, right = min(xs) - spare, max(xs) + spare
    points |= {"A": left + 0j, "J": right + 0j, "H": left + depth * 1j, "K": right + depth * 1j}
    obtuse = [rng.random() < 0.5, rng.random() < 0.5]
    first = "JA"[obtuse[0]] + path[:2]
    last = path[-2:] + "HK"[(bends + obtuse[1]) % 2]
    angles = {first: _or_supplement(slopes[0], obtuse[0])}
    angles |= {path[n : n + 3]: slopes[n] + slopes[n + 1] for n in range(bends)}
    angles[last] = _or_supplement(slopes[-1], obtuse[1])
    asked = rng.choice(list(angles)[-2:])
    del angles[asked]
    problem = {"kind": "zigzag", "path": path, "obtuse": obtuse, "angles": [*angles.values()]}
    return make_state(rng, problem, points, angles, asked, rng.choice((0, 0, 90, 180)))


def invariants(state: State) -> list[int]:
    """The slopes, in a canonical direction."""
    slopes = _slopes(state)
    return min(slopes, slopes[::-1])


def solve(state: State) -> int:
    slopes = _slopes(state)
    if _asks_for_a_bend(state):
        return slopes[-2] + slopes[-1]
    return _or_supplement(slopes[-1], state["problem"]["obtuse"][1])


def explain(work: Construction) -> None:
    state = work.state
    path, obtuse, slopes = state["problem"]["path"], state["problem"]["obtuse"], _slopes(state)
    work.question = f"The lines AJ and HK are parallel. {work.ask_for_angle()}"
    work.join("AJ", "HK", path)
    work.parallel("AJ", "HK", at=0.93)
    work.mark_givens()
    work.letter(work.points)

    opening = work.pick(
        "No single line crosses both parallels, so I need more parallels to carry angles across.",
        "The zigzag bends between the parallels. Each bend can be split by one more parallel.",
        "Alternate angles need a straight crossing, so I take the zigzag one leg at a time.",
    )
    if obtuse[0]:
        work.think(
            opening,
            f"First, the angles at B lie on a straight line, so ∠JBC = 180° − {180 - slopes[0]}° = "
            f"{slopes[0]}°.",
        )
        work.mark("JBC", slopes[0], "blue")
        opening = ""
    for n, bend in enumerate(path[1:-1]):
        colour, leg = STEP_COLOURS[n % 4], path[n : n + 2]
        work.think(
            opening or f"So {leg} makes {slopes[n]}° with the parallels.",
            work.pick(
                f"I draw a parallel to AJ through {bend}.",
                f"Through {bend} I add a line parallel to AJ.",
            ),
            f"By alternate angles, it meets {leg} at {slopes[n]}°.",
        )
        inwards = _split_bend(work, path[n : n + 3], colour)
        before, here, after = work.at(path[n : n + 3])
        work.unmark(path[n : n + 3])
        work.angle(before, here, inwards, f"{slopes[n]}°", colour)
        if bend == state["asked"][1]:
            break
        rest = (
            f"The rest of the angle at {bend} is {slopes[n] + slopes[n + 1]}° − {slopes[n]}° = "
            f"{slopes[n + 1]}°."
        )
        work.thoughts[-1] += f" {rest}"
        work.angle(inwards, here, after, f"{slopes[n + 1]}°", STEP_COLOURS[(n + 1) % 4])
        opening = ""
    _finish(work, slopes)


def _finish(work: Construction, slopes: list[int]) -> None:
    state = work.state
    path, obtuse = state["problem"]["path"], state["problem"]["obtuse"][1]
    bends, leg, slope = len(path) - 2, path[-2:], slopes[-1]
    acute, colour = leg + "HK"[bends % 2], STEP_COLOURS[bends % 4]
    if _asks_for_a_bend(state):
        found = f"180° − {180 - slope}° = {slope}°" if obtuse else f"{slope}°"
        work.think(
            f"That is one part of x. The other lies between the new line and {leg}, and is "
            f"alternate to ∠{acute} = {found}."
        )
        here, after = work.at(leg)
        work.angle(_inwards(work, path[-3:]), here, after, f"{slope}°", colour)
        if obtuse:
            work.mark(acute, slope, colour)
        total = f"{slopes[-2]}° + {slope}° = {solve(state)}°"
        work.conclude(f"The two parts at {leg[0]} make up the whole angle: x = {total}.")
        return
    work.think(
        f"The last leg, {leg}, runs from the parallel through {leg[0]} to HK, so ∠{acute} is "
        f"alternate to the {slope}° at {leg[0]}."
    )
    if not obtuse:
        work.unmark(acute)
    work.mark(acute, slope, colour)
    work.shows_answer = not obtuse
    work.conclude(
        f"It lies beside x on the straight line HK, so x = 180° − {slope}° = {180 - slope}°."
        if obtuse
        else f"That angle is the one asked for, so x = {slope}°."
    )


def _slopes(state: State) -> list[int]:
    """Each leg's slope, computed from the givens alone."""
    first, *others = state["problem"]["angles"]
    obtuse = state["problem"]["obtuse"]
    last = [_or_supplement(others.pop(), obtuse[1])] if _asks_for_a_bend(state) else []
    slopes = [_or_supplement(first, obtuse[0])]
    for bend in others:
        slopes.append(bend - slopes[-1])
    return slopes + last


def _asks_for_a_bend(state: State) -> bool:
    return state["asked"] in state["problem"]["path"]


def _or_supplement(degrees: int, obtuse: bool) -> int:
    return 180 - degrees if obtuse else degrees


def _inwards(work: Construction, bend: str) -> complex:
    """A point of the parallel through a bend, inside its angle."""
    before, here, _ = work.at(bend)
    along = work.points["J"] - work.points["A"]
    return here + along / abs(along) * polar(0 if ((before - here) / along).real > 0 else 180)


def _split_bend(work: Construction, bend: str, colour: str) -> complex:
    here, inwards = work.points[bend[1]], _inwards(work, bend)
    work.dashes(here - 0.3 * (inwards - here), inwards, colour=colour)
    return inwards
