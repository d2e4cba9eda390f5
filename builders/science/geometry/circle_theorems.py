"""Each marked angle fixes an arc of a circle, and the arc left over fixes x or the next circle."""

from dataclasses import dataclass
from itertools import takewhile
from random import Random
from typing import Any, NamedTuple

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing.plane import arc, signed_angle
from zebra_cot.builders.levels import by_level, require
from zebra_cot.builders.science.diagram import sheet_side, step_colour
from zebra_cot.builders.science.geometry import base
from zebra_cot.builders.science.geometry.annotations import EqualAngles
from zebra_cot.builders.science.geometry.base import MARGIN, Figure, GeometryTask
from zebra_cot.builders.science.geometry.circle_figures import Circle, angle_of, arc_of, next_circle
from zebra_cot.builders.science.geometry.layout import grow
from zebra_cot.builders.science.solution import Annotation, Solution
from zebra_cot.builders.wording import listed, sentences

STATEMENTS = {
    "inscribed": "An inscribed angle is half the arc that it stands on.",
    "central": "An arc is measured by its angle at the centre.",
    "tangent": "A tangent meets a chord at half the arc between them.",
    "radius": "Two radii and a chord make an isosceles triangle, whose apex angle is the arc.",
    "tangents": "Tangents are at right angles to radii, so their angle and the arc add up to 180°.",
    "cyclic": "An angle whose vertex is on the arc stands on all the rest of the circle.",
}
# How an arc follows from its angle, and the angle from its arc.
SUMS = {
    "inscribed": ("2 × {}° = ", "{}° / 2"),
    "central": ("", "{}°"),
    "tangent": ("2 × {}° = ", "{}° / 2"),
    "radius": ("180° − 2 × {}° = ", "(180° − {}°) / 2"),
    "tangents": ("180° − {}° = ", "180° − {}°"),
    "cyclic": ("360° − 2 × {}° = ", "(360° − {}°) / 2"),
}


@dataclass(frozen=True)
class CircleParameters:
    """`arcs` is the number into which each circle is divided."""

    circles: int
    arcs: int

    def __post_init__(self) -> None:
        require(self.circles >= 1, "circles must be at least 1.")
        require(3 <= self.arcs <= 5, "arcs must be from 3 to 5. For a longer chain, raise circles.")

    @property
    def radius(self) -> int:
        """The least, in canvas units."""
        return 32 * self.arcs

    @property
    def side(self) -> int:
        across = {1: 2, 2: 4.5}.get(self.circles, 3.9 + 0.66 * self.circles)
        return sheet_side(2 * MARGIN + self.radius * across)


class _Clue(NamedTuple):
    theorem: str
    ends: str
    name: str


@dataclass(frozen=True)
class _Arc(Annotation[Figure]):
    """The minor arc between `ends`: its `degrees` if they are known, and else its shaded sector."""

    ends: str
    centre: complex
    colour: str
    degrees: int = 0

    def draw(self, diagram: Figure) -> None:
        (start, end), centre = diagram.at(self.ends), diagram.place(self.centre)
        curve = arc(centre, start, signed_angle(start - centre, end - centre))
        diagram.line(*curve, colour=self.colour, width=5)
        if self.degrees:
            middle = curve[len(curve) // 2]
            diagram.label(middle, f"{self.degrees}°", middle - centre, self.colour)
        else:
            diagram.shade([centre, *curve], self.colour)

    def words(self) -> str:
        if self.degrees:
            return f"Arc {self.ends} is marked {self.degrees}°."
        return f"The sector on arc {self.ends} is shaded {self.colour}."


@register_task
class CircleTheorems(GeometryTask):
    """Find an angle from inscribed angles, radii and tangents."""

    name = "circle_theorems"
    answer_type = "integer"

    def parameters(self, level: int) -> CircleParameters:
        return CircleParameters(by_level(level, 1, 1, 2, step=1), by_level(level, 3, 4, 3))

    def min_image_size(self, parameters: CircleParameters) -> int:
        return parameters.side

    def sample(self, rng: Random, parameters: CircleParameters, split: str) -> State:
        count, room = parameters.circles, (parameters.side - 2 * MARGIN) / parameters.radius

        def extend(done: list[Circle]) -> Circle | None:
            return next_circle(rng, done, parameters.arcs, len(done) == count - 1, room)

        def first() -> Circle | None:
            circle = extend([])
            return circle if circle and self.belongs(_state(rng, [circle]), split) else None

        circles = retry(lambda: grow(count, lambda done: extend(done) if done else retry(first)))
        return _state(rng, circles)

    def invariants(self, state: State) -> Any:
        """The given angles of the first circle with their theorems, in any order."""
        clues, givens = [_Clue(*clue) for clue in state["problem"]["clues"]], state["givens"]
        known = takewhile(lambda clue: clue.name in givens, clues)
        return sorted((clue.theorem, givens[clue.name]) for clue in known)

    def answer(self, state: State) -> str:
        left, givens = 0, state["givens"]
        for _, clues in _circles(state):
            known = (arc_of(it.theorem, givens[it.name]) for it in clues if it.name in givens)
            left = 360 - left - sum(known)
        return str(angle_of(clues[-1].theorem, left))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        circles, work = _circles(state), Solution(rng)
        extent = [centre + corner for centre, _ in circles for corner in (1 + 1j, -1 - 1j)]
        side = CircleParameters(len(circles), len(circles[0][1])).side
        figure = Figure(style, side, base.points_of(state), extent)
        facts = _draw(figure, state)
        _work_out(work, state)
        return work.explanation(figure, sentences(*facts, base.ask_for_angle(rng, state["asked"])))


def _state(rng: Random, circles: list[Circle]) -> State:
    names = base.name_points(rng, (point for circle in circles for point in circle.points()))
    clues, givens, parts = [], {}, []
    for n, circle in enumerate(circles):
        for clue in circle.clues:
            ends, name = ("".join(names[at] for at in part) for part in (clue.ends, clue.angle))
            clues.append([clue.theorem, ends, name])
            if clue in circle.clues[bool(n) : -1]:
                givens[name] = angle_of(clue.theorem, clue.size)
        parts.append("+".join(sorted(clue.theorem for clue in circle.clues[bool(n) : -1])))
    problem = {"clues": clues, "angles": [*givens.values()]}
    state = base.make_state("-".join([*parts, clues[-1][0]]), problem, names, givens, clues[-1][2])
    return state | {"centres": [[round(c.real, 9), round(c.imag, 9)] for c, _ in circles]}


def _circles(state: State) -> list[tuple[complex, list[_Clue]]]:
    clues, centres = [_Clue(*clue) for clue in state["problem"]["clues"]], state["centres"]
    arcs = len(clues) // len(centres)
    return [(complex(*at), clues[n * arcs : (n + 1) * arcs]) for n, at in enumerate(centres)]


def _draw(figure: Figure, state: State) -> list[str]:
    """Returns the facts that the question states."""
    facts, handed = [], None
    for centre, clues in _circles(state):
        figure.line(*arc(figure.place(centre), figure.place(centre + 1), 360))
        figure.join(*(clue.name for clue in clues))
        on_circle, named_centre, tangents = set(), "", []
        for theorem, ends, name in clues:
            start, vertex, end = base.split(name)
            on_circle |= {*base.split(ends), *[vertex] * (theorem == "cyclic")}
            named_centre = {"central": vertex, "radius": start}.get(theorem, named_centre)
            if theorem == "tangent":
                tangents.append(f"{start}{vertex} is its tangent at {vertex}.")
            elif theorem == "tangents":
                tangents.append(f"{vertex}{start} and {vertex}{end} are tangents to it.")
        with_centre = f" with centre {named_centre}" * bool(named_centre)
        facts += [
            f"The points {listed(sorted(on_circle))} lie on a circle{with_centre}.",
            *tangents,
        ]
        if handed:
            (a, vertex, b), (c, _, d) = base.split(handed.name), base.split(clues[0].name)
            facts.append(f"The lines {a}{c} and {b}{d} cross at {vertex}.")
        handed = clues[-1]
    figure.mark_given_angles(state)
    figure.letter(figure.points)
    return facts


def _work_out(work: Solution, state: State) -> None:
    circles = _circles(state)
    work.say_one(
        "Each marked angle fixes one arc, and the arcs of a circle fill 360°.",
        "The angle x depends on one arc, which I can get from all the others.",
    )
    work.say("I start with the circle that has the most given angles." * (len(circles) > 1))
    sizes: list[int] = []
    for n, (centre, clues) in enumerate(circles):
        for theorem, ends, name in clues[bool(n) : -1]:
            angle, colour = state["givens"][name], step_colour(len(work.states))
            work.say_one(
                f"I shade the arc that belongs to ∠{name}.", f"For ∠{name}, I pick out its arc."
            )
            work.show(_Arc(ends, centre, colour))
            sizes.append(arc_of(theorem, angle))
            work.say_once(STATEMENTS[theorem])
            working = SUMS[theorem][0].format(angle)
            work.say(f"From ∠{name} = {angle}°, arc {ends} is {working}{sizes[-1]}°.")
            work.keep(_Arc(ends, centre, colour, sizes[-1]))
        (theorem, ends, name), rest = clues[-1], 360 - sum(sizes)
        rest_sum = f"Arc {ends} is 360° − {' − '.join(f'{size}°' for size in sizes)} = {rest}°."
        work.say_one("I shade the one arc left in this circle.", "One arc remains, so I shade it.")
        if n + 1 == len(circles):
            work.show(_Arc(ends, centre, "red"))
            work.say(rest_sum)
            work.say_once(STATEMENTS[theorem])
            work.say(f"So x = {SUMS[theorem][1].format(rest)} = {angle_of(theorem, rest)}°.")
            return
        other, (entry, *_) = circles[n + 1]
        colour, vertex = step_colour(len(work.states)), base.split(name)[1]
        work.say(f"I also follow its angle at {vertex} across into the next circle.")
        equal = EqualAngles(name, entry.name, colour)
        work.show(_Arc(ends, centre, colour), equal, _Arc(entry.ends, other, colour))
        work.say(rest_sum)
        work.say_once(STATEMENTS["inscribed"])
        work.say(
            f"So ∠{name} = {rest // 2}°. The vertically opposite ∠{entry.name} is the same, and "
            f"stands on arc {entry.ends}, which is then 2 × {rest // 2}° = {rest}°."
        )
        work.keep(_Arc(ends, centre, colour, rest), _Arc(entry.ends, other, colour, rest))
        sizes = [rest]
