"""The shortest path in a room that touches given walls in order, straightened by unfolding.

The room CDEF has C at the origin and E opposite. Each wall that is touched adds a mirror image of
the room, and the path becomes a straight line from A to the last image of B.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.science.diagram import sheet_side, span
from zebra_cot.builders.science.geometry.base import LETTERS, Figure, GeometryTask, points_of
from zebra_cot.builders.science.geometry.exact import as_latex, root
from zebra_cot.builders.science.geometry.unfolding import StraightLine, coordinates, unfolded
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences

# For each axis, the wall at 0 and the one opposite.
WALLS = (("CF", "DE"), ("CD", "FE"))


@dataclass(frozen=True)
class PathParameters:
    """`asks_touch` lets some questions ask where the path first touches a wall."""

    touches: Range
    asks_touch: bool = True

    def __post_init__(self) -> None:
        require(self.touches.low >= 1, "touches must be at least 1.")


def _side(touches: int) -> int:
    return sheet_side(64 * (touches + 4) + 64 * (touches > 4))


@register_task
class ReflectedPath(GeometryTask):
    """Find the exact length of the shortest path that touches given walls on its way."""

    name = "reflected_path"
    answer_type = "expression"

    def parameters(self, level: int) -> PathParameters:
        return PathParameters(by_level(level, Range(1, 2), Range(3, 3), Range(4, 4), step=1))

    def min_image_size(self, parameters: PathParameters) -> int:
        return _side(parameters.touches.high)

    def sample(self, rng: Random, parameters: PathParameters, split: str) -> State:
        count = parameters.touches.sample(rng)
        asked = "touch" if parameters.asks_touch and rng.random() < 0.4 else "length"
        return retry(lambda: _try_sample(rng, count, rng.random() < 0.25, asked))

    def invariants(self, state: State) -> Any:
        """How far the straightened path runs along each axis."""
        way = unfolded(state)[-1].points["B"] - points_of(state)["A"]
        return [len(state["walls"]), sorted([round(abs(way.real)), round(abs(way.imag))])]

    def answer(self, state: State) -> str:
        return as_latex(_conclusion(state)[1])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work, points, copies = Solution(rng), points_of(state), unfolded(state)
        walls, end = state["walls"], copies[0].end
        # The order of the walls tells where the copies go, so the sheet has room for them at once.
        extent = [copy.points[name] for copy in copies for name in "CE"]
        low, size = span([*extent, 0, points["E"]])
        # The strip below them is for the coordinates.
        figure = Figure(style, _side(len(walls)), points, [*extent, low - 0.02j * size.imag])
        figure.join("CDEFC")
        figure.letter(dict.fromkeys(f"A{end}CDEF"))
        places = (f"{name} = {coordinates(points[name])}" for name in dict.fromkeys(f"A{end}E"))
        figure.write(complex(figure.side / 2, 12), ",   ".join(places))
        work.say_one(
            "The touching points are unknown, but mirroring part of a path keeps its length.",
            "Bent paths are hard to compare, so I use mirror images to straighten them.",
        )
        before, crossed = points[end], dict[int, int]()
        for wall, copy in zip(walls, copies, strict=True):
            mirror = copy.mirror
            if copy.number == 1:
                work.say(f"The wall {wall} lies on {mirror}.")
            else:
                work.say(_locate(wall, *mirror, crossed.get(mirror.axis)))
            crossed[mirror.axis] = mirror.at
            work.say_one(
                f"I reflect {'the last copy' if copy.number > 1 else 'the room'} in it.",
                "I unfold across it.",
            )
            work.keep(copy)
            work.show()
            old, new = (round((p.real, p.imag)[mirror.axis]) for p in (before, copy.points[end]))
            check = f"2 × {_term(mirror.at)} − {_term(old)} = {new}".replace("-", "−")
            work.say(f"Only {'xy'[mirror.axis]} has changed, to {check}.")
            before = copy.points[end]
        name = f"{end}{len(walls)}"
        work.say(
            f"Every allowed path is now as long as one from A to {name}, and none of those is",
            "shorter than the straight line. I draw it, and fold it back to see if it is allowed.",
        )
        work.show(StraightLine(name, points["A"], before, tuple(it.mirror for it in copies)))
        work.say("It meets the walls as required, so it is the shortest.", _conclusion(state)[0])
        path = (
            f"from A {'to B' if end == 'B' else 'back to A'} that touches {', then '.join(walls)}"
        )
        question = sentences(
            "CDEF is a rectangular room with C at (0, 0), D on the x axis and F on the y axis.",
            f"How far from {walls[0][0]} does the shortest path {path} first touch {walls[0]}?"
            if state["asked"] == "touch"
            else f"{work.pick('How long is', 'What is the length of')} the shortest path {path}?",
            "Give the exact value, with a fraction or a square root if needed.",
        )
        return work.explanation(figure, question)


def _term(number: int) -> str:
    return f"({number})" if number < 0 else str(number)


def _locate(wall: str, axis: int, at: int, last: int | None) -> str:
    """Where a wall of the last copy is. `last` is the latest mirror that is parallel to it."""
    name = "xy"[axis]
    if last is None:
        return (
            f"No reflection has changed {name} yet, so the wall {wall} is still on {name} = {at}."
        )
    return (
        f"In the last copy, the wall {wall} is across the room from {name} = {last}, on {name} = "
        f"{last} {'+' if at > last else '−'} {abs(at - last)} = {at}."
    ).replace("-", "−")


def _try_sample(rng: Random, count: int, is_loop: bool, asked: str) -> State | None:
    across = rng.randint(0, count)
    counts = across, count - across
    if max(counts) > max(3, count // 2 + 1):
        return None
    # The rooms together are about square, so that each is as large as it can be.
    whole = rng.randint(14, 26) * (max(counts) + 1)
    sizes = [round(whole / (max(n, max(counts) - 1) + 1) * rng.uniform(0.85, 1)) for n in counts]
    a, b = ([rng.randint(size // 5 + 1, size - size // 5 - 1) for size in sizes] for _ in "AB")
    b = a if is_loop else b
    crossings, lengths = [], []
    for axis, (size, rooms) in enumerate(zip(sizes, counts, strict=True)):
        first = rng.randrange(2)
        start, end = ((p[axis] if first else size - p[axis]) for p in (a, b))
        lengths.append(length := rooms * size + (size - end if rooms % 2 else end) - start)
        crossings += [
            (((n + 1) * size - start) / length, axis, WALLS[axis][(first + n) % 2])
            for n in range(rooms)
        ]
    crossings.sort()
    # The line keeps away from corners, and is not so near a wall's direction that folds merge.
    if any(q[0] - p[0] < 0.2 / (max(counts) + 1) for p, q in pairwise(crossings)):
        return None
    if min(map(abs, lengths)) < 0.12 * max(lengths) or (
        not is_loop and abs(a[1] - b[1]) < sizes[1] / 4
    ):
        return None
    turns = "".join("ab"[axis != crossings[0][1]] for _, axis, _ in crossings)
    backwards = "".join("ab"[turn != turns[-1]] for turn in reversed(turns))
    pattern = turns if asked == "touch" else min(turns, backwards)
    corners = [0, 0], [sizes[0], 0], sizes, [0, sizes[1]]
    return {
        "structure": f"{'loop' if is_loop else 'path'}-{pattern}-{asked}",
        "problem": {"room": sizes, "start": a, "end": b},
        "points": dict(zip("ABCDEF", (a, b, *corners), strict=True)),
        "walls": [wall for *_, wall in crossings],
        "asked": asked,
        "letters": LETTERS[:10],
    }


def _conclusion(state: State) -> tuple[str, str]:
    """The last calculation, and the answer."""
    copies, start = unfolded(state), state["points"]["A"]
    end = round(copies[-1].points["B"].real), round(copies[-1].points["B"].imag)
    legs = [abs(q - p) for p, q in zip(start, end, strict=True)]
    x, y = (f"{max(p, q)} − {_term(min(p, q))}" for p, q in zip(start, end, strict=True))
    spans = f"It spans {x} = {legs[0]} in x and {y} = {legs[1]} in y.".replace("-", "−")
    if state["asked"] == "touch":
        axis, at = copies[0].mirror
        gap, along, sign = abs(at - start[axis]), 1 - axis, end[1 - axis] > start[1 - axis]
        found = start[along] + (-1, 1)[sign] * Fraction(legs[along] * gap, legs[axis])
        return (
            f"{spans} The first wall is {gap} from A, so the line meets it at {'xy'[along]} = "
            f"{start[along]} {'−+'[sign]} {legs[along]} × {gap} / {legs[axis]} = {found}, which is "
            f"its distance from {state['walls'][0][0]}."
        ), str(found)
    square = legs[0] ** 2 + legs[1] ** 2
    simplest = f" = {root(square)}" if root(square) != f"√{square}" else ""
    length = f"√({legs[0]}² + {legs[1]}²) = √{square}{simplest}"
    return f"{spans} By Pythagoras its length is {length}.", root(square)
