"""The colour of the one object of its kind with a given pattern, in a cluttered scene."""

from random import Random
from typing import Any

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, Canvas, mix
from zebra_cot.builders.drawing.plane import around
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.positions import square_symmetries
from zebra_cot.builders.visual_2d.sprites import KINDS, PAINTS, PATTERNS, Sprite
from zebra_cot.builders.visual_2d.visual_search.base import (
    Look,
    SearchTask,
    approach,
    close_up,
    draw_box,
    where,
)
from zebra_cot.builders.wording import listed, pick

# Objects a side, their size, and how many are of the kind asked for.
LEVELS = {"easy": (11, 24, (2, 3)), "medium": (13, 22, (4, 5)), "hard": (16, 20, (6, 7))}
TILTS = (-20, 0, 20)
# These have too little bare body to show a pattern at such sizes.
NEVER_ASKED = ("boat", "bottle", "car")
ASKED = tuple(kind for kind in KINDS if kind not in NEVER_ASKED)


@register_task
class SpotAttribute(SearchTask):
    """Give the colour of the one striped, dotted or plain object of its kind in a clutter."""

    name = "spot_attribute"
    answer_type = "text"
    examines_options = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side, size, counts = LEVELS[difficulty]
        kind, pattern, count = rng.choice(ASKED), rng.choice(PATTERNS), rng.randint(*counts)
        other_kinds = [other for other in KINDS if other != kind]
        other_patterns = [other for other in PATTERNS if other != pattern]
        patterns = [pattern, *rng.choices(other_patterns, k=count - 1)]
        looks = [[kind, *pair] for pair in zip(rng.sample(PAINTS, count), patterns, strict=True)]
        looks += [
            [rng.choice(other_kinds), rng.choice(PAINTS), rng.choice(PATTERNS)]
            for _ in range(side * side - count)
        ]
        rng.shuffle(looks)
        pitch = 496 / side
        jitter = (pitch - size) / 2
        objects = []
        for number, look in enumerate(looks):
            x, y = (
                round(8 + (n + 0.5) * pitch + rng.uniform(-jitter, jitter))
                for n in (number % side, number // side)
            )
            objects.append([*look, x, y, rng.choice(TILTS)])
        return {"size": size, "objects": objects, "kind": kind, "pattern": pattern}

    def identity(self, state: State) -> Any:
        candidates = sorted(_candidates(state), key=lambda thing: thing[2] != state["pattern"])
        views = square_symmetries([(x, y) for *_, x, y, _ in candidates], DESIGN_SIZE)
        return min([wanted, *sorted(distractors)] for wanted, *distractors in views)

    def answer(self, state: State) -> str:
        return next(str(thing[1]) for thing in _candidates(state) if thing[2] == state["pattern"])

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, len(PAINTS)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        page, kind, wanted = _draw(state, style), state["kind"], state["pattern"]
        whole, candidates = page.view().canvas, _candidates(state)
        by_box = rng.random() < 0.5
        plural = kind if kind == "fish" else f"{kind}s"
        steps = StepRecorder(rng)
        steps.say_one(
            f"Patterns are hard to make out at this size, so I first mark every {kind}.",
            f"The shape is easier to spot than the pattern. I box all the {plural}.",
        )
        steps.show(_overview(whole.copy(), state))
        steps.say(
            f"There are {len(candidates)} {plural}, no two of one colour. I take them in turn."
        )
        failed: list[str] = []
        steps.rule_out(failed)
        for _, paint, pattern, x, y, _ in candidates:
            box = around((x, y), 0.62 * state["size"])
            name = f"the {paint} {kind}"
            lead = f"{'Next' if failed else 'First'} is {name}, {where(box)}."
            look = Look(name, box, 4 * state["size"], lead, "", [box])
            # A candidate's first picture may show its pattern. The last is known by elimination.
            if len(failed) < len(candidates) - 1:
                reveal_step = steps.shown + 1
            steps.say(lead)
            if by_box:
                steps.say_one("I enlarge its box.", "I zoom in.")
            else:
                approach(steps, page, look)
            steps.show(close_up(page, look))
            if pattern == wanted:
                break
            failed.append(paint)
            steps.rule_out(failed)
            steps.say_one(
                f"The {paint} {kind} is {pattern}, not {wanted}.",
                f"Close up, the {paint} {kind} is {pattern}, so it is not the one.",
            )
        steps.say(f"This {kind} is {wanted}, and its colour is {self.answer(state)}.")
        steps.shortlist = PAINTS
        return steps.explanation(whole.image, _question(state, rng), reveal_step=reveal_step)


def _candidates(state: State) -> list[list[Any]]:
    return [thing for thing in state["objects"] if thing[0] == state["kind"]]


def _draw(state: State, style: Style) -> Scene2D:
    """The objects lie on a patchwork of pale cloths."""
    page, cloths = Scene2D(style, style.theme.cell), Random(str(state["objects"][:4]))
    for _ in range(14):
        x, y, tint = cloths.uniform(-60, 460), cloths.uniform(-60, 460), cloths.choice(PAINTS)
        box = (x, y, x + cloths.uniform(90, 220), y + cloths.uniform(90, 220))
        page.rectangle(box, *(mix(style.theme.cell, COLOURS[tint], a) for a in (0.12, 0.25)))
    for *look, x, y, tilt in state["objects"]:
        page.add(Sprite("sprite", [complex(x, y)], width=state["size"], look=look, tilt=tilt))
    return page


def _overview(canvas: Canvas, state: State) -> Image:
    for *_, x, y, _ in _candidates(state):
        draw_box(canvas, around((x, y), 0.62 * state["size"]))
    return canvas.image


def _question(state: State, rng: Random) -> str:
    kind, pattern = state["kind"], state["pattern"]
    asked = pick(
        rng,
        f"Exactly one {kind} is {pattern}. What colour is it?",
        f"What is the colour of the only {pattern} {kind}?",
    )
    return (
        f"{asked} Stripes and dots are white, and do not count. Answer with {listed(PAINTS, 'or')}."
    )
