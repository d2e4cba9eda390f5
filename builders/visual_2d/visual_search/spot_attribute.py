"""The colour of the one object of its kind with a given pattern, in a cluttered scene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from zebra_cot.builders import (
    Explanation,
    Range,
    State,
    StepRecorder,
    Style,
    by_level,
    register_task,
    require,
)
from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, mix
from zebra_cot.builders.drawing.plane import around
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.positions import square_symmetries
from zebra_cot.builders.visual_2d.sprites import KINDS, PAINTS, PATTERNS, Sprite, an
from zebra_cot.builders.visual_2d.visual_search.base import Region, SearchTask, search
from zebra_cot.builders.visual_2d.visual_search.lattice import (
    PATTERNED_KINDS,
    Lattice,
    LatticePage,
)
from zebra_cot.builders.wording import listed, pick

TILTS = (-20, 0, 20)


@dataclass(frozen=True)
class AttributeParameters:
    """Of `side` by `side` objects, `lookalikes` are of the kind that is asked about."""

    side: int
    lookalikes: Range

    def __post_init__(self) -> None:
        require(self.side >= 3, "side must be at least 3.")
        require(self.lookalikes.low >= 2, "lookalikes must be at least 2.")
        require(
            self.lookalikes.high <= self.side**2,
            f"A side of {self.side} holds {self.side**2} objects. Raise side, or lower lookalikes.",
        )


@dataclass(frozen=True, kw_only=True)
class LooseObject(Region):
    """`excluded` holds the colours that are out once this object has been seen."""

    kind: str
    paint: str
    pattern: str
    size: float
    tilt: int
    excluded: Sequence[str] = ()

    def words(self) -> str:
        return (
            f"Close up, the object in {self.place} is {an(self.pattern)} {self.paint} {self.kind}."
        )

    def rules_out(self) -> Sequence[str]:
        return self.excluded

    def draw(self, scene: Scene2D) -> None:
        centre = (complex(*self.box[:2]) + complex(*self.box[2:])) / 2
        look = self.kind, self.paint, self.pattern
        scene.add(Sprite("sprite", [centre], width=self.size, look=look, tilt=self.tilt))


@register_task
class SpotAttribute(SearchTask):
    """Give the colour of the one striped, dotted or plain object of its kind in a clutter."""

    name = "spot_attribute"
    answer_type = "text"
    examines_options = True

    def parameters(self, level: int) -> AttributeParameters:
        return AttributeParameters(
            by_level(level, 6, 7, 8, step=1),
            by_level(level, Range(2, 3), Range(4, 5), Range(6, 7), step=2),
        )

    def min_image_size(self, parameters: AttributeParameters) -> int:
        return Lattice(parameters.side).min_image_size

    def sample(self, rng: Random, parameters: AttributeParameters, split: str) -> State:
        lattice, count = Lattice(parameters.side), parameters.lookalikes.sample(rng)
        kind, pattern = rng.choice(PATTERNED_KINDS), rng.choice(PATTERNS)
        other_kinds = [other for other in KINDS if other != kind]
        other_patterns = [other for other in PATTERNS if other != pattern]
        patterns = rng.sample([pattern, *rng.choices(other_patterns, k=count - 1)], count)
        # The colours are used evenly, so that none is a better guess than another.
        paints = rng.sample(PAINTS, len(PAINTS))
        looks = [[kind, paints[n % len(paints)], patterns[n]] for n in range(count)]
        looks += [
            [rng.choice(other_kinds), rng.choice(PAINTS), rng.choice(PATTERNS)]
            for _ in range(lattice.side**2 - count)
        ]
        rng.shuffle(looks)
        jitter = (lattice.pitch - lattice.object_size) / 2.5
        objects = []
        for look, cell in zip(looks, lattice.cells(), strict=True):
            x, y = (round(at + rng.uniform(-jitter, jitter)) for at in lattice.centre(cell))
            objects.append([*look, x, y, rng.choice(TILTS)])
        return {"side": lattice.side, "objects": objects, "kind": kind, "pattern": pattern}

    def identity(self, state: State) -> Any:
        candidates = sorted(_candidates(state), key=lambda thing: thing[2] != state["pattern"])
        views = square_symmetries([(x, y) for *_, x, y, _ in candidates], DESIGN_SIZE)
        return min([wanted, *sorted(distractors)] for wanted, *distractors in views)

    def answer(self, state: State) -> str:
        return next(str(thing[1]) for thing in _candidates(state) if thing[2] == state["pattern"])

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, len(PAINTS)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        lattice, kind, wanted = Lattice(state["side"]), state["kind"], state["pattern"]
        page = LatticePage(style, mix(style.theme.cell, COLOURS[rng.choice(PAINTS)], 0.1))
        size, answer = lattice.object_size, self.answer(state)
        objects = [
            LooseObject(
                cell=cell,
                box=around((x, y), 0.9 * size),
                kind=own_kind,
                paint=paint,
                pattern=pattern,
                size=size,
                tilt=tilt,
            )
            for cell, (own_kind, paint, pattern, x, y, tilt) in zip(
                lattice.cells(), state["objects"], strict=True
            )
        ]

        def objection(thing: LooseObject) -> str:
            wordings = (
                f"The {thing.paint} {kind} is {thing.pattern}, not {wanted}.",
                f"{an(thing.pattern).capitalize()} {kind} is not the one.",
            )
            return "" if thing.pattern == wanted else pick(rng, *wordings)

        steps = StepRecorder(rng)
        steps.shortlist = PAINTS
        steps.say_one(
            f"I go through the rows from the top, and check the pattern of each {kind} I come to.",
            f"Shapes stand out more than patterns, so I check each {kind} in reading order.",
        )
        candidates = _with_exclusions([thing for thing in objects if thing.kind == kind], wanted)
        search(steps, page, kind, candidates, objection, answer)
        steps.say(f"This {kind} is {wanted}, and its colour is {answer}.")
        picture = page.numbered(page.scene(objects), lattice)
        return steps.explanation(picture, _question(state, rng))


def _candidates(state: State) -> list[list[Any]]:
    return [thing for thing in state["objects"] if thing[0] == state["kind"]]


def _with_exclusions(candidates: list[LooseObject], wanted: str) -> list[LooseObject]:
    """A colour is out when no candidate still to come has it. One colour left is the answer."""
    result = []
    for seen, thing in enumerate(candidates, 1):
        left = [x.paint for x in ([thing] if thing.pattern == wanted else candidates[seen:])]
        result.append(replace(thing, excluded=[paint for paint in PAINTS if paint not in left]))
    return result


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
