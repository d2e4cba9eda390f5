"""Points round a circle. Each marked angle fixes one arc, and x depends on the arc left over."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing.plane import arc, cos, polar, signed_angle
from zebra_cot.builders.science.diagram import STEP_COLOURS
from zebra_cot.builders.science.geometry.base import Construction, GeometryTask, make_state
from zebra_cot.builders.wording import listed, sentences

POINTS = {"easy": "ABC", "medium": "ABCD", "hard": "ABCDE"}
# For each theorem: the arcs that give a legible figure, then a and b in angle = a + b * arc.
THEOREMS = {
    "inscribed": (range(50, 161), 0, 0.5),
    "tangent": (range(54, 151), 0, 0.5),
    "radius": (range(50, 127), 90, -0.5),
    "tangents": (range(92, 125), 180, -1),
}


@dataclass(frozen=True)
class ArcClue:
    """The angle `name` is tied by a theorem to the arc `ends`."""

    theorem: str
    ends: str
    name: str

    def angle(self, arc_size: int) -> int:
        _, constant, factor = THEOREMS[self.theorem]
        return round(constant + factor * arc_size)

    def arc(self, angle: int) -> int:
        _, constant, factor = THEOREMS[self.theorem]
        return round((angle - constant) / factor)


@register_task
class CircleTheorems(GeometryTask):
    """Find an angle from inscribed angles, radii and tangents."""

    name = "circle_theorems"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        return retry(lambda: _try_sample(rng, POINTS[difficulty]))

    def invariants(self, state: State) -> Any:
        *known, last = _clues(state)
        arcs = sorted((clue.theorem, clue.arc(state["givens"][clue.name])) for clue in known)
        return [arcs, last.theorem]

    def answer(self, state: State) -> str:
        *known, last = _clues(state)
        return str(last.angle(360 - sum(clue.arc(state["givens"][clue.name]) for clue in known)))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work = Construction(style, rng=rng, state=state)
        *known, last = clues = _clues(state)
        _draw_problem(work, clues)
        lead = work.pick(
            f"The angle x depends on the arc {last.ends}, so I find all the other arcs first.",
            f"Each marked angle fixes one arc, and what they leave is the arc {last.ends}, which "
            "fixes x.",
            "An arc is measured by its angle at the centre, and the arcs fill 360°. I take the "
            "given angles in turn.",
        )
        arcs = []
        for clue, colour in zip(known, STEP_COLOURS, strict=False):
            angle = state["givens"][clue.name]
            arcs.append(clue.arc(angle))
            work.think(lead, _draw_radii(work, clue), _arc_from_angle(clue, angle))
            _show_arc(work, clue, arcs[-1], colour)
            lead = work.pick(
                f"So the {colour} arc {clue.ends} is {arcs[-1]}°.",
                f"That settles the arc {clue.ends}, in {colour}.",
            )
        rest = 360 - sum(arcs)
        work.think(
            lead,
            f"Only the arc {last.ends} is still uncoloured, so ∠{'O'.join(last.ends)} = 360° − "
            f"{' − '.join(f'{size}°' for size in arcs)} = {rest}°.",
        )
        _show_arc(work, last, rest, "red")
        work.conclude(_angle_from_arc(last, rest))
        return work.explanation()


def _try_sample(rng: Random, names: str) -> State | None:
    arcs = [2 * rng.randint(25, 80 if len(names) == 3 else 62) for _ in names[1:]]
    arcs.append(360 - sum(arcs))
    if not 50 <= arcs[-1] <= 160:
        return None
    points = {"O": 0j} | {name: polar(sum(arcs[:n])) for n, name in enumerate(names)}
    clues: list[ArcClue] = []
    for n, size in enumerate(arcs):
        ends = names[n] + names[(n + 1) % len(names)]
        near, far = rng.sample(ends, 2)
        # For legibility: at most one marked angle at a vertex, and one tangent of each kind.
        free = [name for name in names if all(name != clue.name[1] for clue in clues)]
        theorem = rng.choice(("inscribed", *THEOREMS))
        if theorem == "inscribed" and (vertices := [name for name in free if name not in ends]):
            name = rng.choice(vertices).join(ends)
        elif theorem == "radius" and near in free:
            name = f"O{near}{far}"
        elif theorem == "tangent" and near in free and "G" not in points:
            points["G"] = points[near] * (1 + (0.85j if near == ends[0] else -0.85j))
            name = f"G{near}{far}"
        elif theorem == "tangents" and "F" not in points:
            points["F"] = points[ends[0]] * polar(size / 2, 1 / cos(size / 2))
            name = "F".join(ends)
        else:
            return None
        if size not in THEOREMS[theorem][0]:
            return None
        clues.append(ArcClue(theorem, ends, name))
    if not _is_legible(clues, points) or clues[-1].angle(arcs[-1]) == arcs[-1]:
        return None
    givens = {clue.name: clue.angle(size) for clue, size in zip(clues[:-1], arcs, strict=False)}
    problem = {"clues": [[c.theorem, c.ends, c.name] for c in clues], "angles": [*givens.values()]}
    return make_state(rng, problem, points, givens, clues[-1].name, rng.randrange(360))


def _is_legible(clues: list[ArcClue], points: dict[str, complex]) -> bool:
    """No line runs through a marked angle or close by the centre, and the circle is needed."""
    lines = _lines(clues)
    for start, vertex, end in (tuple(clue.name) for clue in clues):
        arm = points[start] - points[vertex]
        sweep = signed_angle(arm, points[end] - points[vertex])
        for other in {line.replace(vertex, "") for line in lines if vertex in line} - {start, end}:
            if 0 < signed_angle(arm, points[other] - points[vertex]) / sweep < 1:
                return False
    touched = [name for line in lines if {"F", "G"} & set(line) for name in line if name < "F"]
    return (
        len(set(touched)) == len(touched)
        and all(abs(points[a] + points[b]) > 0.3 for a, b in map(tuple, lines))
        and {clue.theorem for clue in clues} != {"inscribed"}
    )


def _clues(state: State) -> list[ArcClue]:
    return [ArcClue(*clue) for clue in state["problem"]["clues"]]


def _lines(clues: list[ArcClue]) -> list[str]:
    arms = (arm for clue in clues for arm in (clue.name[:2], clue.name[1:]))
    return sorted({"".join(sorted(arm)) for arm in arms})


def _draw_problem(work: Construction, clues: list[ArcClue]) -> None:
    work.line(*arc(0, 1, 360))
    work.join(*_lines(clues))
    facts = []
    for clue in clues:
        if clue.theorem == "tangent":
            tip, touch = work.at(clue.name[:2])
            work.line(touch, touch + (touch - tip) * 0.4)
            facts.append(f"{clue.name[:2]} is the tangent at {clue.name[1]}.")
        elif clue.theorem == "tangents":
            facts.append(f"F{clue.ends[0]} and F{clue.ends[1]} are tangents.")
    work.mark_givens()
    work.letter(work.points)
    on_circle = listed(clue.ends[0] for clue in clues)
    work.question = sentences(
        f"The points {on_circle} lie on a circle with centre O.", *facts, work.ask_for_angle()
    )


def _draw_radii(work: Construction, clue: ArcClue) -> str:
    first, second = tuple(clue.ends)
    return work.pick(
        f"For ∠{clue.name} I use the radii O{first} and O{second}.",
        f"To use ∠{clue.name}, I look at the sector from {first} to {second}.",
    )


def _show_arc(work: Construction, clue: ArcClue, size: int, colour: str) -> None:
    start, end = work.at(clue.ends)
    curve = arc(0, start, signed_angle(start, end))
    middle = start * polar(signed_angle(start, end) / 2)
    work.line(*curve, colour=colour, width=4)
    work.label(middle, f"{size}°", middle, colour)
    with work.this_frame_only():
        work.shade([0, *curve], colour)
        work.dashes(start, 0, end, colour=colour)
        work.angle(start, 0, end, colour=colour)
        if clue.theorem.startswith("tangent"):
            for touch in clue.ends if clue.theorem == "tangents" else clue.name[1]:
                tip = work.points["F" if clue.theorem == "tangents" else "G"]
                work.right_angle(0, work.points[touch], tip, colour)


def _reason(clue: ArcClue) -> str:
    first, second = tuple(clue.ends)
    return {
        "inscribed": "An angle at the circumference is half that at the centre on the same arc",
        "tangent": "A chord meets a tangent at half the angle that it makes at the centre",
        "radius": f"Triangle {first}O{second} has two radii as sides, so its base angles are equal",
        "tangents": f"Tangents meet radii at right angles, which leaves 180° for the angles at O "
        f"and F in O{first}F{second}",
    }[clue.theorem]


def _arc_from_angle(clue: ArcClue, angle: int) -> str:
    sums = {"radius": f"180° − 2 × {angle}°", "tangents": f"180° − {angle}°"}
    found = sums.get(clue.theorem, f"2 × {angle}°")
    return f"{_reason(clue)}: ∠{'O'.join(clue.ends)} = {found} = {clue.arc(angle)}°."


def _angle_from_arc(clue: ArcClue, size: int) -> str:
    sums = {"radius": f"(180° − {size}°) / 2", "tangents": f"180° − {size}°"}
    found = sums.get(clue.theorem, f"{size}° / 2")
    return f"The red arc gives x. {_reason(clue)}: x = {found} = {clue.angle(size)}°."
