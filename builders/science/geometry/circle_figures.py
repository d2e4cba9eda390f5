"""The figures of `circle_theorems`: a chain of unit circles, each divided into arcs.

Every arc has a clue, which is an angle that a theorem ties to it. Neighbouring circles cross at a
point where two lines cross too, so that an inscribed angle of one is vertically opposite an
inscribed angle of the next.
"""

from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import NamedTuple

from zebra_cot.builders.drawing.plane import cos, polar, signed_angle, unit
from zebra_cot.builders.science.geometry.layout import fits

# For each theorem: the arcs that give a legible figure, then a and b in angle = a + b * arc.
THEOREMS = {
    "inscribed": (range(50, 161), 0, 0.5),
    "central": (range(50, 141), 0, 1),
    "tangent": (range(60, 151), 0, 0.5),
    "radius": (range(50, 121), 90, -0.5),
    "tangents": (range(88, 121), 180, -1),
    "cyclic": (range(116, 161), 180, -0.5),
}
NARROWEST_ARC, WIDEST_ARC = 56, 160
# The centres of neighbours are so far apart that the circles overlap a little, and visibly.
CENTRES_APART = 1.78, 1.97


class Clue(NamedTuple):
    """The arc runs anticlockwise between `ends`. `angle` is an arm's end, a vertex and an end."""

    theorem: str
    size: int
    ends: tuple[complex, complex]
    angle: tuple[complex, complex, complex]


class Circle(NamedTuple):
    """A later circle's first clue is handed to it. The last clue is the one to be worked out."""

    centre: complex
    clues: list[Clue]

    def points(self) -> Iterator[complex]:
        return (point for clue in self.clues for point in (*clue.ends, *clue.angle))

    def extent(self) -> list[complex]:
        return [*self.points(), self.centre + 1 + 1j, self.centre - 1 - 1j]


def angle_of(theorem: str, arc: int) -> int:
    _, constant, factor = THEOREMS[theorem]
    return round(constant + factor * arc)


def arc_of(theorem: str, angle: int) -> int:
    _, constant, factor = THEOREMS[theorem]
    return round((angle - constant) / factor)


def next_circle(
    rng: Random, circles: list[Circle], arcs: int, is_last: bool, room: float
) -> Circle | None:
    if (ring := _ring(rng, circles, arcs)) is None:
        return None
    centre, points, sizes, entry = ring
    ends = list(zip(points, [*points[1:], points[0]], strict=True))
    handed = [] if entry is None else [Clue("inscribed", sizes[0], ends[0], _at(entry, ends[0]))]
    order = rng.sample(range(len(handed), arcs), arcs - len(handed))
    clues = list(handed)
    for n in order:
        options = [name for name, (legible, *_) in THEOREMS.items() if sizes[n] in legible]
        if n == order[-1]:
            options = [name for name in options if name != "central"] if is_last else ["inscribed"]
        free = [point for point in points if all(point != clue.angle[1] for clue in clues)]
        if (clue := _clue(rng, rng.choice(options), sizes[n], ends[n], centre, free)) is None:
            return None
        clues.append(clue)
    circle = Circle(centre, clues)
    marked = clues[len(handed) : None if is_last else -1]
    is_good = (
        _is_legible(circle, marked)
        and all(_are_apart(circle, other, other is circles[-1]) for other in circles)
        and fits((point for it in (*circles, circle) for point in it.extent()), room)
    )
    return circle if is_good else None


def _at(vertex: complex, ends: tuple[complex, complex]) -> tuple[complex, complex, complex]:
    return ends[0], vertex, ends[1]


def _ring(
    rng: Random, circles: list[Circle], count: int
) -> tuple[complex, list[complex], list[int], complex | None] | None:
    """The centre, the points anticlockwise, the arc after each, and the point that is shared."""
    for _ in range(20):
        sizes = [circles[-1].clues[-1].size] if circles else []
        while (left := count - len(sizes) - 1) >= 0:
            rest = 360 - sum(sizes)
            low = max(NARROWEST_ARC, rest - left * WIDEST_ARC)
            high = min(WIDEST_ARC, rest - left * NARROWEST_ARC)
            sizes.append(2 * rng.randint(low // 2, high // 2))
        start = rng.randrange(360)
        points = [polar(start + turn) for turn in accumulate([0, *sizes[:-1]])]
        if not circles:
            return 0j, points, sizes, None
        (end, shared, _), own = circles[-1].clues[-1].angle, rng.choice(points[2:])
        turn = unit(shared - end) / unit(points[0] - own)
        centre = shared - own * turn
        if CENTRES_APART[0] < abs(centre - circles[-1].centre) < CENTRES_APART[1]:
            return centre, [shared + (point - own) * turn for point in points], sizes, shared
    return None


def _clue(
    rng: Random,
    theorem: str,
    size: int,
    ends: tuple[complex, complex],
    centre: complex,
    free: list[complex],
) -> Clue | None:
    """`free` points are the vertex of no other clue, so that labels do not compete."""
    near, far = rng.sample(ends, 2)
    if theorem in ("radius", "tangent"):
        tip = near + (near - centre) * (0.8j if near == ends[0] else -0.8j)
        angle = (centre if theorem == "radius" else tip), near, far
        return Clue(theorem, size, ends, angle) if near in free else None
    radius = ends[0] - centre
    vertices = {
        "inscribed": [point for point in free if point not in ends],
        "central": [centre],
        "tangents": [centre + radius * polar(size / 2, 1 / cos(size / 2))],
        "cyclic": [centre + radius * polar(size * rng.uniform(0.42, 0.58))],
    }[theorem]
    return Clue(theorem, size, ends, _at(rng.choice(vertices), ends)) if vertices else None


def _is_legible(circle: Circle, marked: list[Clue]) -> bool:
    """No line runs through a marked angle, no point has two tangents, and the circle is needed."""
    theorems = [clue.theorem for clue in circle.clues]
    arms = [(clue.angle[1], end) for clue in circle.clues for end in clue.angle[::2]]
    for start, vertex, end in (clue.angle for clue in marked):
        sweep = signed_angle(start - vertex, end - vertex)
        others = {a if b == vertex else b for a, b in arms if vertex in (a, b)} - {start, end}
        if any(0 < signed_angle(start - vertex, other - vertex) / sweep < 1 for other in others):
            return False
    touched = [end for clue in marked if clue.theorem == "tangents" for end in clue.ends]
    touched += [clue.angle[1] for clue in marked if clue.theorem == "tangent"]
    return (
        len(set(touched)) == len(touched)
        and max(map(theorems.count, ("central", "tangents"))) < 2
        and all(abs(a + b - 2 * circle.centre) > 0.3 for a, b in arms)
        and set(theorems) != {"inscribed"}
    )


def _are_apart(circle: Circle, other: Circle, are_neighbours: bool) -> bool:
    ours, theirs = set(circle.points()), set(other.points())
    return (
        (are_neighbours or abs(circle.centre - other.centre) > 2.4)
        and all(abs(point - other.centre) > 1.22 for point in ours - theirs)
        and all(abs(point - circle.centre) > 1.22 for point in theirs - ours)
        and all(abs(a - b) > 0.45 for a in ours - theirs for b in theirs - ours)
    )
