"""A fan of triangles with the apex A and their bases on one line, solved from one end.

Each triangle has a clue that fixes its angle at A, and so the angle at which the next ray meets
the base line.
"""

from random import Random

from zebra_cot.builders import State, retry
from zebra_cot.builders.drawing.plane import intersection, polar
from zebra_cot.builders.science.diagrams.diagram import STEP_COLOURS
from zebra_cot.builders.science.geometry.base import Construction, ask_for_angle, posed
from zebra_cot.builders.wording import listed, sentences

TRIANGLES = {"easy": 2, "medium": 3, "hard": 4}
# In degrees: of any angle, and of a ray against the base line.
NARROWEST, STEEPEST = 24, 148
FEET = "BCDEF"
# The sides that an isosceles clue makes equal, where the triangle is A, near foot, far foot.
EQUAL_SIDES = {"legs": ("01", "02"), "near": ("01", "12"), "far": ("02", "12")}
CLUES = ("given", "given", "bisected", *EQUAL_SIDES)


def sample(rng: Random, difficulty: str) -> State:
    count = TRIANGLES[difficulty]
    # The last ray is chosen first, or most fans would open as far as they may.
    steepest = rng.randint(NARROWEST * (count + 1) + 14, STEEPEST)
    return retry(lambda: _attempt(rng, count, steepest))


def _attempt(rng: Random, count: int, steepest: int) -> State | None:
    clues: list[str] = []
    apexes: list[int | None] = []
    start = rng.randint(NARROWEST, min(75, steepest - count * NARROWEST))
    problem = {"kind": "fan", "start": start, "clues": clues, "apexes": apexes}
    rise = start
    for n in range(count):
        # What this triangle may take, leaving room for those after it.
        room = steepest - rise - (count - n - 1) * NARROWEST
        if room < NARROWEST:
            return None
        clues.append(rng.choice(CLUES))
        apexes.append(rng.randint(NARROWEST, min(room, 65)) if clues[-1] == "given" else None)
        if (rises := _rises(problem)) is None:
            return None
        rise = rises[-1]
    equal = [side for n, clue in enumerate(clues) for side in _equal_sides(n, clue)]
    if rises is None or not {"given"} < set(clues) or len(set(equal)) < len(equal):
        return None
    points = {"A": 1j} | {
        FEET[n]: intersection(1j, polar(rise), 0, 1) for n, rise in enumerate(rises)
    }
    givens = {"ABC": rises[0]} | {_apex(n): size for n, size in enumerate(apexes) if size}
    asked = f"A{FEET[count]}{FEET[count - 1]}"
    if rise < steepest - 2 or 180 - rise in givens.values():
        return None
    return posed(rng, problem, points, givens, asked, rng.choice((0, 0, rng.randint(-25, 25))))


def measures(state: State) -> State:
    """A fan is always built from its given end, so its mirror image has the same numbers."""
    return dict(state["problem"])


def solve(state: State) -> int:
    rises = _rises(state["problem"])
    assert rises is not None
    return 180 - rises[-1]


def explain(work: Construction) -> None:
    clues, rises = work.state["problem"]["clues"], _rises(work.state["problem"])
    assert rises is not None
    feet = FEET[: len(rises)]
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
        ask_for_angle(work),
    )
    lead = work.pick(
        "The triangle that holds x has too little known, so I start from the other end, at B.",
        "I work across from B, since each triangle hands an angle on to the next.",
        "Only the triangle at B has enough known to be solved, so I begin there.",
    )
    for n, clue in enumerate(clues):
        near, far, colour = feet[n], feet[n + 1], STEP_COLOURS[n]
        rise, apex = rises[n], rises[n + 1] - rises[n]
        reason = _apex_reason(work, n, clue, rise, apex)
        if n + 1 < len(clues):
            outer = f"A{far}{feet[n + 2]}"
            work.think(
                lead,
                reason,
                f"The exterior angle at {far} is the sum of the two opposite ones: "
                f"∠{outer} = {rise}° + {apex}° = {rise + apex}°.",
            )
            work.mark(outer, rise + apex, colour)
            lead = work.pick(
                f"That {rise + apex}° is an angle of the next triangle, A{far}{feet[n + 2]}.",
                f"Now triangle A{far}{feet[n + 2]} has {rise + apex}° at {far}.",
            )
        else:
            work.think(lead, reason, "I shade this last triangle, which holds x.")
        with work.this_frame_only():
            work.shade(work.at(f"A{near}{far}"), colour)
        if clue != "given":
            work.mark(_apex(n), apex, colour)
    work.shows_answer = clues[-1] in ("legs", "near")
    work.conclude(
        f"The angles of the shaded triangle add up to 180°, so x = 180° − {rise}° − {apex}° = "
        f"{solve(work.state)}°."
    )


def _apex_reason(work: Construction, n: int, clue: str, rise: int, apex: int) -> str:
    name, near, far = _apex(n), FEET[n], FEET[n + 1]
    if clue == "given":
        return f"The figure gives ∠{name} = {apex}°."
    if clue == "bisected":
        return f"Because A{near} is a bisector, ∠{name} = ∠{_apex(n - 1)} = {apex}°."
    equal = " = ".join(_equal_sides(n, clue))
    since = work.pick(f"The ticks say that {equal}, so", f"Since {equal},")
    if clue == "legs":
        return (
            f"{since} the angles at {near} and {far} are equal, and ∠{name} = 180° − 2 × {rise}° = "
            f"{apex}°."
        )
    if clue == "near":
        return (
            f"{since} the angles at A and {far} are equal, and ∠{name} = (180° − {rise}°) / 2 = "
            f"{apex}°."
        )
    return f"{since} the angles at A and {near} are equal, and ∠{name} = {apex}°."


def _rises(problem: State) -> list[int] | None:
    """The angle between each ray and the base line onwards, or None if one is unfit to draw."""
    rises, apex = [problem["start"]], 0
    for clue, given in zip(problem["clues"], problem["apexes"], strict=True):
        rise = rises[-1]
        apex = {
            "given": given,
            "bisected": apex,
            "legs": 180 - 2 * rise,
            "near": (180 - rise) / 2,
            "far": rise,
        }[clue]
        if apex % 1 or apex < NARROWEST or rise + apex > STEEPEST:
            return None
        rises.append(rise + (apex := int(apex)))
    return rises


def _apex(n: int) -> str:
    return f"{FEET[n]}A{FEET[n + 1]}"


def _equal_sides(n: int, clue: str) -> list[str]:
    corners = str.maketrans("012", f"A{FEET[n : n + 2]}")
    return [side.translate(corners) for side in EQUAL_SIDES.get(clue, ())]
