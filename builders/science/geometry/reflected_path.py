"""The shortest path that touches one to three walls in order, straightened by reflection.

The floor is the line y = 0. A stands above x = 0 and B above x = `gap`. There may be a wall
`before` units behind A, and one `after` units beyond B.
"""

from itertools import pairwise
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing.plane import intersection
from zebra_cot.builders.science.geometry.base import Construction, GeometryTask, make_state
from zebra_cot.builders.science.geometry.exact import as_latex, root
from zebra_cot.builders.wording import sentences

SIDE_WALLS: dict[str, list[tuple[str, ...]]] = {
    "easy": [()],
    "medium": [("before",), ("after",)],
    "hard": [("before", "after")],
}


@register_task
class ReflectedPath(GeometryTask):
    """Find the exact length of the shortest path that touches given walls on its way."""

    name = "reflected_path"
    answer_type = "expression"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        walls = rng.choice(SIDE_WALLS[difficulty])
        return retry(lambda: _try_sample(rng, walls))

    def invariants(self, state: State) -> Any:
        problem = state["problem"]
        ends = [(problem["a"], problem["before"]), (problem["b"], problem["after"])]
        return [problem["gap"], sorted(ends)]

    def answer(self, state: State) -> str:
        across, down = _legs(state["problem"])
        return as_latex(root(across**2 + down**2))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work = Construction(style, rng=rng, state=state, zooms_out=True)
        problem, walls = state["problem"], state["walls"]
        _draw_problem(work)
        lead = work.pick(
            "The touching points are unknown, but mirroring part of a path keeps its length.",
            "Bent paths are hard to compare, so I use mirror images to straighten them.",
        )
        start, end = "A", "B"
        if problem["before"]:
            start = _reflect(work, lead, "A", "EC")
            lead = f"The path may as well start from {start}."
        if problem["after"]:
            end = _reflect(work, lead, "B", "DF")
            lead = f"The path may as well end at {end}."
        end = _reflect(work, lead, end, "CD")

        across, down = _legs(problem)
        first, last = work.at([start, end])
        corner = complex(first.real, last.imag)
        widths = [f"2 × {problem[side]}" for side in ("before", "after") if problem[side]]
        width = " + ".join([str(problem["gap"]), *widths])
        work.think(
            f"Every allowed path is now as long as one from {start} to {end}, and the shortest of "
            f"those is straight. It spans {f'{width} = ' * bool(widths)}{across} along CD, and "
            f"{problem['a']} + {problem['b']} = {down} at right angles to it."
        )
        work.line(first, last, colour="green")
        work.dashes(first, corner, last, colour="green")
        work.right_angle(first, corner, last, "green")
        work.length(corner, last, str(across), -1j, "green")
        outwards = (corner - last) * 0.1
        work.dimension(first + outwards, corner + outwards, str(down), outwards, "green")

        work.think(
            "The green line only counts if a real path matches it, so I fold it back at "
            f"{'the wall' if len(walls) == 1 else 'each wall'}."
        )
        path = [work.points["A"], *_touches(work.points, first, last), work.points["B"]]
        work.line(*path, colour="red", width=3)
        for touch in path[1:-1]:
            work.dot(touch, "red")
        square = across**2 + down**2
        simplest = f" = {root(square)}" if root(square) != f"√{square}" else ""
        work.conclude(
            f"The red path touches {', then '.join(walls)}, as required, and is as long as the "
            f"green line. By Pythagoras that is √({across}² + {down}²) = √{square}{simplest}."
        )
        return work.explanation()


def _legs(problem: State) -> tuple[int, int]:
    return problem["gap"] + 2 * (problem["before"] + problem["after"]), problem["a"] + problem["b"]


def _try_sample(rng: Random, sides: tuple[str, ...]) -> State | None:
    problem = {"a": rng.randint(3, 24), "b": rng.randint(3, 24), "gap": rng.randint(6, 36)}
    problem |= {side: rng.randint(2, 12) * (side in sides) for side in ("before", "after")}
    a, b, gap, before, after = problem.values()
    across, down = _legs(problem)
    size = max(across, down)
    if min(a, b, gap / 2) < size / 5 or any(problem[side] < size / 10 for side in sides):
        return None
    left, right, top = -(before or gap / 5), gap + (after or gap / 5), 1.25j * max(a, b)
    points = {"A": a * 1j, "B": gap + b * 1j, "C": complex(left), "D": complex(right)}
    points |= ({"E": left + top} if before else {}) | ({"F": right + top} if after else {})
    touches = _touches(points, complex(-2 * before, a), complex(gap + 2 * after, -b))
    # Otherwise the straight line would meet the walls in another order, or in a corner.
    floor = touches[bool(before)].real
    if not left + size / 8 < floor < right - size / 8:
        return None
    walls = ["EC"] * bool(before) + ["CD"] + ["DF"] * bool(after)
    state = make_state(rng, problem, points, {}, "")
    return {key: state[key] for key in ("problem", "points", "letters")} | {"walls": walls}


def _touches(points: dict[str, complex], first: complex, last: complex) -> list[complex]:
    """Where the straight line between the mirror images meets the walls, once folded back."""
    walls = [("C", 1j)] * ("E" in points) + [("C", 1)] + [("D", 1j)] * ("F" in points)
    crossings = [intersection(first, last - first, points[name], way) for name, way in walls]
    return [complex(point.real, abs(point.imag)) for point in crossings]


def _draw_problem(work: Construction) -> None:
    problem, walls = work.state["problem"], work.state["walls"]
    work.line(*work.at(dict.fromkeys("".join(walls))), width=3.5)
    work.letter(work.points)
    a, b, c, d = work.at("ABCD")
    for point, other, name in ((a, b, "a"), (b, a, "b")):
        work.dashes(point, point.real)
        work.right_angle(point, point.real, other.real)
        work.length(point, point.real, str(problem[name]), other.real - point.real)
    stops = pairwise([c, a.real, b.real, d])
    for (start, end), name in zip(stops, ("before", "gap", "after"), strict=True):
        if problem[name]:
            work.length(start, end, str(problem[name]), -1j)
    work.question = sentences(
        f"The thick {'line is a wall' if len(walls) == 1 else 'lines are walls at right angles'}.",
        "The dashed lines are perpendicular to CD.",
        "The number along CD is the distance between them."
        if len(walls) == 1
        else "The numbers along CD give the distances between neighbouring lines that meet it.",
        work.pick("How long is the shortest path", "What is the least length of a path"),
        f"from A to B that touches {', then '.join(walls)}?",
        "Give the exact value, with a square root if needed.",
    )


def _reflect(work: Construction, lead: str, name: str, wall: str) -> str:
    image, point = f"{name}′".replace("′′", "″"), work.points[name]
    start, end = work.at(wall)
    mirrored = start + ((point - start) / (end - start)).conjugate() * (end - start)
    work.points[image] = mirrored
    work.think(
        lead,
        work.pick(f"I reflect {name} in {wall} to get", f"The image of {name} in {wall} is"),
        f"{image}. Any point of that wall is as far from {image} as from {name}.",
    )
    foot = (point + mirrored) / 2
    if wall == "CD" and name != "B":
        work.dashes(work.points["D"], foot)
    work.dashes(foot if name == "B" and wall == "CD" else point, mirrored, colour="blue")
    work.letter([image], "blue")
    work.length(foot, mirrored, str(round(abs(mirrored - foot))), mirrored - start + 1j, "blue")
    return image
