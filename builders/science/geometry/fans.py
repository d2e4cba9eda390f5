"""A fan of triangles with the apex A and their bases on one line, solved from one end.

Each triangle has a clue that fixes its angle at A, and so the angle at which the next ray meets
the base line.
"""

from random import Random

from zebra_cot.builders import State, retry
from zebra_cot.builders.drawing.plane import intersection, polar
from zebra_cot.builders.science.diagram import STEP_COLOURS
from zebra_cot.builders.science.geometry.base import Construction, make_state
from zebra_cot.builders.wording import listed, sentences

TRIANGLES = {"easy": 2, "medium": 3, "hard": 4}
# In degrees: the smallest angle drawn, and the largest between a ray and the base line.
NARROWEST, STEEPEST = 24, 148
FEET = "BCDEF"
# The sides that an isosceles clue makes equal, where the triangle is A, near foot, far foot.
EQUAL_SIDES = {"legs": ("01", "02"), "near": ("01", "12"), "far": ("02", "12")}
CLUES = ("given", "given", "bisected", *EQUAL_SIDES)


def sample(rng: Random, difficulty: str) -> State:
    count = TRIANGLES[difficulty]
    # The last ray is sampled first, or most fans would open to the maximum.
    steepest = rng.randint(NARROWEST * (count + 1) + 14, STEEPEST)
    return retry(lambda: _try_sample(rng, count, steepest))


def _try_sample(rng: Random, count: int, steepest: int) -> State | None:
    clues: list[str] = []
    apexes: list[int | None] = []
    start = rng.randint(NARROWEST, min(75, steepest - count * NARROWEST))
    problem = {"kind": "fan", "start": start, "clues": clues, "apexes": apexes}
    slope = start
    for n in range(count):
        # The largest angle at A that leaves room for the later triangles.
        room = steepest - slope - (count - n - 1) * NARROWEST
        if room < NARROWEST:
            return None
        clues.append(rng.choice(CLUES))
        apexes.append(rng.randint(NARROWEST, min(room, 65)) if clues[-1] == "given" else None)
        if (slopes := _slopes(problem)) is None:
            return None
        slope = slopes[-1]
    equal = [side for n, clue in enumerate(clues) for side in _equal_sides(n, clue)]
    if slopes is None or not {"given"} < set(clues) or len(set(equal)) < len(equal):
        return None
    points = {"A": 1j} | {
        FEET[n]: intersection(1j, polar(slope), 0, 1) for n, slope in enumerate(slopes)
    }
    givens = {"ABC": slopes[0]} | {_apex(n): size for n, size in enumerate(apexes) if size}
    asked = f"A{FEET[count]}{FEET[count - 1]}"
    if slope < steepest - 2 or 180 - slope in givens.values():
        return None
    return make_state(rng, problem, points, givens, asked, rng.choice((0, 0, rng.randint(-25, 25))))


def invariants(state: State) -> State:
    """A fan is always built from its given end, so its mirror image has the same numbers."""
    return dict(state["problem"])


def solve(state: State) -> int:
    slopes = _slopes(state["problem"])
    assert slopes is not None
    return 180 - slopes[-1]


def explain(work: Construction) -> None:
    clues, slopes = work.state["problem"]["clues"], _slopes(work.state["problem"])
    assert slopes is not None
    feet = FEET[: len(slopes)]
    work.join(f"AB{feet[-1]}A", *(f"A{foot}" for foot in feet[1:-1]))
    facts, pairs = [], 0
    for n, clue in enumerate(clues):
        if clue == "bisected":
            facts.append(f"A{feet[n]} bisects ∠{feet[n - 1]}A{feet[n + 1]}.")
        pairs += clue in EQUAL_SIDES
        for side in _equal_sides(n, clue):
            start, end = work.at(side)
            work.ticks(start, end, pairs)
    work.mark_givens()
    work.letter(work.points)
    work.question = sentences(
        f"The points {listed(feet)} lie on one line.",
        "Segments with the same tick marks are equal." if pairs else "",
        *facts,
        work.ask_for_angle(),
    )
    lead = work.pick(
        "The triangle that holds x has too little known, so I start from the other end, at B.",
        "I work across from B, since each triangle hands an angle on to the next.",
        "Only the triangle at B has enough known to be solved, so I begin there.",
    )
    for n, clue in enumerate(clues):
        near, far, colour = feet[n], feet[n + 1], STEP_COLOURS[n]
        slope, apex = slopes[n], slopes[n + 1] - slopes[n]
        reason = _apex_reason(work, n, clue, slope, apex)
        if n + 1 < len(clues):
            outer = f"A{far}{feet[n + 2]}"
            work.think(
                lead,
                reason,
                f"The exterior angle at {far} is the sum of the two opposite ones: "
                f"∠{outer} = {slope}° + {apex}° = {slope + apex}°.",
            )
            work.mark(outer, slope + apex, colour)
            lead = work.pick(
                f"That {slope + apex}° is an angle of the next triangle, A{far}{feet[n + 2]}.",
                f"Now triangle A{far}{feet[n + 2]} has {slope + apex}° at {far}.",
            )
        else:
            work.think(lead, reason, "I shade this last triangle, which holds x.")
        with work.this_frame_only():
            work.shade(work.at(f"A{near}{far}"), colour)
        if clue != "given":
            work.mark(_apex(n), apex, colour)
    work.shows_answer = clues[-1] in ("legs", "near")
    work.conclude(
        f"The angles of the shaded triangle add up to 180°, so x = 180° − {slope}° − {apex}° = "
        f"{solve(work.state)}°."
    )


def _apex_reason(work: Construction, n: int, clue: str, slope: int, apex: int) -> str:
    name, near, far = _apex(n), FEET[n], FEET[n + 1]
    if clue == "given":
        return f"The figure gives ∠{name} = {apex}°."
    if clue == "bisected":
        return f"Because A{near} is a bisector, ∠{name} = ∠{_apex(n - 1)} = {apex}°."
    equal = " = ".join(_equal_sides(n, clue))
    since = work.pick(f"The ticks say that {equal}, so", f"Since {equal},")
    if clue == "legs":
        return (
            f"{since} the angles at {near} and {far} are equal, and ∠{name} = 180° − 2 × {slope}° "
            f"= {apex}°."
        )
    if clue == "near":
        return (
            f"{since} the angles at A and {far} are equal, and ∠{name} = (180° − {slope}°) / 2 = "
            f"{apex}°."
        )
    return f"{since} the angles at A and {near} are equal, and ∠{name} = {apex}°."


def _slopes(problem: State) -> list[int] | None:
    """The angle between each ray and the base line, or None if one is fractional or extreme."""
    slopes, apex = [problem["start"]], 0
    for clue, given in zip(problem["clues"], problem["apexes"], strict=True):
        slope = slopes[-1]
        apex = {
            "given": given,
            "bisected": apex,
            "legs": 180 - 2 * slope,
            "near": (180 - slope) / 2,
            "far": slope,
        }[clue]
        if apex % 1 or apex < NARROWEST or slope + apex > STEEPEST:
            return None
        slopes.append(slope + (apex := int(apex)))
    return slopes


def _apex(n: int) -> str:
    return f"{FEET[n]}A{FEET[n + 1]}"


def _equal_sides(n: int, clue: str) -> list[str]:
    corners = str.maketrans("012", f"A{FEET[n : n + 2]}")
    return [side.translate(corners) for side in EQUAL_SIDES.get(clue, ())]
