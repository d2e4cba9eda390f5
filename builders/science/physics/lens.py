"""Images in one or two thin lenses, found by rays and then by the lens equation.

The first lens is at x = 0 and the object `distance` to its left. A second is `gap` to its right.
"""

from random import Random
from typing import Any

from zebra_cot.builders import State, register_task
from zebra_cot.builders.drawing.plane import intersection
from zebra_cot.builders.science.physics.base import PhysicsTask, sample_tenths
from zebra_cot.builders.science.physics.formatting import gives, num, short, term
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences


def _lenses(state: State) -> list[tuple[float, float]]:
    return list(zip((0, state["gap"]), state["focal_lengths"], strict=False))


def _tips(state: State) -> list[complex]:
    """The tip of the object, and of each image in turn."""
    tips = [complex(-state["distance"], state["height"])]
    for x, focal in _lenses(state):
        ray = tips[-1] - x
        tips.append(x + ray * focal / (focal + ray.real))
    return tips


@register_task
class ThinLens(PhysicsTask):
    """Find the place or the height of the image that one or two thin lenses form."""

    name = "thin_lens"

    def try_sample(self, rng: Random, difficulty: str) -> State | None:
        focal = rng.randint(16, 60) / 2 * (rng.choice((1, -1)) if difficulty == "medium" else 1)
        distance = sample_tenths(rng, 0.4 * abs(focal), 3 * abs(focal))
        if abs(distance - focal) < 0.3 * abs(focal) or (difficulty == "easy" and distance < focal):
            return None
        state: State = {
            "focal_lengths": [focal],
            "distance": distance,
            "height": rng.randint(4, 40) / 2,
            "gap": 0,
            "asked": "height" if difficulty == "medium" else "distance",
        }
        if difficulty == "hard":
            second, first_image = rng.randint(16, 60) / 2, _tips(state)[1].real
            if first_image < 0:
                return None
            state["gap"] = round(first_image + second * rng.uniform(1.5, 2.6))
            state["focal_lengths"].append(second)
        tips = _tips(state)
        xs = [tip.real for tip in tips] + [
            at + side * f for at, f in _lenses(state) for side in (1, -1)
        ]
        span, heights = max(xs) - min(xs), [abs(tip.imag) for tip in tips]
        focal_share = min(map(abs, state["focal_lengths"])) / span
        is_legible = (
            0.07 * span < min(heights) and max(heights) < 0.35 * span and focal_share > 0.09
        )
        return state if is_legible else None

    def invariants(self, state: State) -> Any:
        """The object's height does not move the image."""
        return [state["focal_lengths"], state["distance"], state["gap"]]

    def solve(self, state: State) -> float:
        image = _tips(state)[-1]
        return abs(image.imag) if state["asked"] == "height" else image.real - state["gap"]

    def build_solution(self, work: Solution, state: State) -> None:
        tips, lenses = _tips(state), _lenses(state)
        work.zooms_out = True
        # The problem is sized by its givens alone, so that its scale does not leak the answer.
        with work.layer() as first_view:
            _draw_bench(work, state, tips[:1])
        _ask(work, state)
        lead = work.pick(
            "Two rays from the tip are enough to find its image.",
            "I trace two rays from the tip, to see what kind of image to expect.",
        )
        for n, (x, focal) in enumerate(lenses):
            source, image = tips[n : n + 2]
            bends = "through the far focus" if focal > 0 else "as if it came from the near focus"
            work.think(lead, f"The ray parallel to the axis leaves the lens {bends}.")
            if n == 0:
                work.erase(first_view)
                floor = _draw_bench(work, state, tips)
            reach = max(image.real - x, 0) * 1.08 or abs(focal) * 1.1
            hit = complex(x, source.imag)
            _draw_ray(work, source, hit, (focal - 1j * source.imag) / focal * reach, image, "blue")
            is_real = image.real > x
            work.think(
                "The ray through the centre goes straight on.",
                "It crosses the blue ray beyond the lens."
                if is_real
                else "It spreads away from the blue ray, so I follow both backwards.",
            )
            _draw_ray(work, source, x, (x - source) / (x - source).real * reach, image, "green")
            work.arrow(image.real, image, colour="red")
            before, after = x - source.real, image.real - x
            work.think(
                f"The rays meet in a real image, {'upright again' if n else 'upside down'}."
                if is_real
                else "The extensions meet in an upright, virtual image, so v will be negative.",
                f"By the lens equation, with f = {num(focal)} cm, it is at v = 1 / (1 / "
                f"{term(focal)} − 1 / {num(before)}) {gives(after, 'cm')}.",
            )
            level = 1j * floor * 1.3
            work.dimension(x + level, image.real + level, short(abs(after), "cm"), -1j, "red")
            work.dashes(complex(image.real, min(0, image.imag)), image.real + level, colour="red")
            lead = (
                f"That image is the object of the second lens, {state['gap']} − {num(after)} "
                f"{gives(state['gap'] - after, 'cm')} in front of it."
            )
        work.shows_answer = state["asked"] == "distance"
        which, lens = ("final image", "second lens") if lenses[1:] else ("image", "lens")
        work.conclude(
            f"So the {which} stands {num(after)} cm beyond the {lens}."
            if work.shows_answer
            else "The green ray makes similar triangles, so heights are in the ratio of distances: "
            f"{num(state['height'])} × {num(abs(after))} / {num(before)} "
            f"{gives(abs(image.imag), 'cm')}."
        )


def _draw_ray(
    work: Solution, source: complex, hit: complex, onwards: complex, image: complex, colour: str
) -> None:
    work.line(source, hit, hit + onwards, colour=colour, width=1.6)
    work.chevron(source, hit, 0.55, colour)
    if image.real < hit.real:
        focus = intersection(hit, onwards, 0, 1)
        work.dashes(hit, min(image, focus, key=lambda point: point.real), colour=colour)


def _draw_bench(work: Solution, state: State, tips: list[complex]) -> float:
    """Draw the axis, the lenses and the object. Returns the level of the measuring lines."""
    lenses, source = _lenses(state), tips[0]
    xs = [tip.real for tip in tips] + [at + side * f for at, f in lenses for side in (1, -1)]
    span = max(xs) - min(xs)
    half = max(1.15 * max(abs(tip.imag) for tip in tips), 0.2 * span)
    floor = -half - 0.07 * span
    work.line(min(xs) - 0.03 * span, max(xs) + 0.03 * span, colour="grey", width=1.3)
    for n, (x, focal) in enumerate(lenses):
        bulges = [(1 - (k / 8) ** 2, half * k / 8) for k in range(-8, 9)]
        side = [complex((b if focal > 0 else 1.2 - b) * span / 55, y) for b, y in bulges]
        work.body([x + point for point in (*side, *(-point for point in side))], "cyan")
        work.label(x + 1j * half, f"|f| = {num(abs(focal))} cm")
        for focus in (x - focal, x + focal):
            work.dot(focus, radius=3)
            work.label(focus, "F" + "₁₂"[n] * (len(lenses) > 1), -1j)
    work.arrow(source.real, source, f"{num(source.imag)} cm")
    work.dimension(complex(source.real, floor), 1j * floor, f"{num(-source.real)} cm", 1j)
    if state["gap"]:
        work.dimension(1j * floor, complex(state["gap"], floor), f"{state['gap']} cm", 1j)
    return floor


def _ask(work: Solution, state: State) -> None:
    if state["gap"]:
        asked = "the distance from the second lens to the final image"
    else:
        asked = "the image's height, as a positive number"
        asked = asked if state["asked"] == "height" else "the distance from the lens to the image"
    work.question = sentences(
        "The arrow is an object in front of",
        "two thin lenses." if state["gap"] else "a thin lens.",
        "A convex lens converges light and a concave one diverges it, and the dots are the foci.",
        work.pick(f"Find {asked}, in centimetres.", f"What is {asked}, in centimetres?"),
    )
