"""A zigzag between two parallel lines, solved by a further parallel through each bend.

A leg's *slope* is the acute angle that it makes with the parallels. The first leg's angle with its
line and every bend are given, and the last leg's angle is asked for.
"""

from dataclasses import dataclass
from itertools import pairwise
from random import Random

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import cos, polar, sin, unit
from zebra_cot.builders.science.diagram import span, step_colour
from zebra_cot.builders.science.geometry.annotations import Angle
from zebra_cot.builders.science.geometry.base import Figure, make_state, name_points
from zebra_cot.builders.science.solution import Annotation, Solution


@dataclass(frozen=True)
class _Bend:
    """`corners` are the bend and its neighbours on the zigzag, and `line` is the first parallel."""

    corners: list[str]
    line: str

    def points(self, figure: Figure) -> tuple[complex, complex, complex, complex]:
        """The corners, and a point of the parallel through the bend, inside its angle."""
        before, here, after = figure.at("".join(self.corners))
        start, end = figure.at(self.line)
        along = unit(end - start)
        return before, here, after, here + along * ((before - here) / along).real * 1.1


@dataclass(frozen=True)
class _Parallel(Annotation[Figure]):
    """The parallel through a bend of `whole` degrees, which meets the leg before at `slope`."""

    bend: _Bend
    whole: int
    slope: int
    colour: str

    def draw(self, diagram: Figure) -> None:
        before, here, _, inside = self.bend.points(diagram)
        diagram.dashes(here, inside, colour=self.colour)
        diagram.shade([before, here, inside], self.colour)
        diagram.line(before, here, colour=self.colour, width=4)
        diagram.angle(before, here, inside, f"{self.slope}°", self.colour)
        # Inside the bend, the given would now seem to label one of its two parts.
        diagram.erase(diagram.given_marks[name := "".join(self.bend.corners)])
        diagram.label(here - unit(inside - here) * 24, f"∠{name} = {self.whole}°", here - inside)

    def words(self) -> str:
        before, here, _ = self.bend.corners
        return (
            f"The parallel through {here} splits ∠{''.join(self.bend.corners)} = {self.whole}°, "
            f"and the part next to {before}{here} is marked {self.slope}°."
        )


@dataclass(frozen=True)
class _OtherPart(Annotation[Figure]):
    bend: _Bend
    slope: int
    colour: str

    def draw(self, diagram: Figure) -> None:
        _, here, after, inside = self.bend.points(diagram)
        diagram.angle(inside, here, after, f"{self.slope}°", self.colour)

    def words(self) -> str:
        return f"The other part at {self.bend.corners[1]} is marked {self.slope}°."


def sample(rng: Random, bends: int) -> State:
    slopes = [rng.randint(28, 70 if bends < 3 else 54) for _ in range(bends + 1)]
    path = [0j]
    for leg, slope in enumerate(slopes):
        path.append(path[-1] + complex((-1) ** leg * cos(slope), -sin(slope)) * rng.uniform(1, 1.1))
    low, size = span(path)
    spare = max(0.8, (size.imag - size.real) / 2)
    ends = [
        complex(x, y) for y in (0, low.imag) for x in (low.real - spare, (low + size).real + spare)
    ]
    turn, is_mirrored = polar(rng.choice((0, 0, 90, 180))), rng.random() < 0.5
    points = [turn * (at.conjugate() if is_mirrored else at) for at in (*ends, *path)]
    names = name_points(rng, points)
    left, right, *rest = names.values()
    lower, corners = rest[:2], rest[2:]
    obtuse = [rng.random() < 0.5, rng.random() < 0.5]
    givens = {(right, left)[obtuse[0]] + "".join(corners[:2]): _or_supplement(slopes[0], obtuse[0])}
    givens |= {"".join(corners[n : n + 3]): sum(slopes[n : n + 2]) for n in range(bends)}
    asked = "".join(corners[-2:]) + lower[(bends + obtuse[1]) % 2]
    problem = {"kind": "zigzag", "path": corners, "obtuse": obtuse, "angles": [*givens.values()]}
    structure = "-".join(["zigzag", str(bends), *("obtuse" if it else "acute" for it in obtuse)])
    state = make_state(structure, problem, names, givens, asked)
    return state | {"parallels": [[left, right], lower]}


def slopes_of(problem: State) -> list[int]:
    first, *bends = problem["angles"]
    slopes = [_or_supplement(first, problem["obtuse"][0])]
    for bend in bends:
        slopes.append(bend - slopes[-1])
    return slopes


def solve(problem: State) -> int:
    return _or_supplement(slopes_of(problem)[-1], problem["obtuse"][1])


def draw(figure: Figure, state: State) -> list[str]:
    """Returns the facts that the question states."""
    path, lines = state["problem"]["path"], state["parallels"]
    figure.join("".join(path), path[0].join(lines[0]), path[-1].join(lines[1]))
    for line in lines:
        figure.chevron(figure.points[line[0]], figure.points[line[1]], 0.95)
    return [f"The lines {''.join(lines[0])} and {''.join(lines[1])} are parallel."]


def work_out(work: Solution, state: State) -> None:
    problem, (upper, lower) = state["problem"], state["parallels"]
    path, slopes, line = problem["path"], slopes_of(problem), "".join(upper)
    legs = ["".join(leg) for leg in pairwise(path)]
    work.say_one(
        "No single line crosses both parallels, so I need more parallels to carry angles across.",
        "Alternate angles need a straight crossing, so I take the zigzag one leg at a time.",
    )
    if problem["obtuse"][0]:
        acute = upper[1] + legs[0]
        work.say(f"On the line {line}, ∠{acute} = 180° − {180 - slopes[0]}° = {slopes[0]}°.")
        work.keep(Angle(acute, slopes[0], step_colour(0)))
    for n, whole in enumerate(problem["angles"][1:]):
        bend, here = _Bend(path[n : n + 3], line), path[n + 1]
        work.say_once("Alternate angles between parallels are equal.")
        work.say_one(
            f"I draw a parallel to {line} through {here}, and mark the alternate angle.",
            f"Through {here} I add a parallel, and carry the angle along {legs[n]} to it.",
        )
        work.keep(_Parallel(bend, whole, slopes[n], step_colour(n)))
        work.show()
        work.say(
            work.pick(
                f"That leaves, next to {legs[n + 1]},", f"The rest of the angle at {here} is"
            ),
            f"{whole}° − {slopes[n]}° = {slopes[n + 1]}°.",
        )
        work.keep(_OtherPart(bend, slopes[n + 1], step_colour(n + 1)))
    acute = legs[-1] + lower[len(path) % 2]
    work.say(f"The last leg ends on {''.join(lower)}, where ∠{acute} is alternate to that part.")
    work.say(
        f"It lies beside x on a straight line, so x = 180° − {slopes[-1]}° = {solve(problem)}°."
        if problem["obtuse"][1]
        else f"So x = {slopes[-1]}°."
    )


def _or_supplement(degrees: int, obtuse: bool) -> int:
    return 180 - degrees if obtuse else degrees
