"""The base class of the counting tasks: a scene, changes to it, and a picture of each change."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, retry
from zebra_cot.builders.visual_3d.labels import banner
from zebra_cot.builders.visual_3d.multi_hop_counting import commentary, operations, picture
from zebra_cot.builders.visual_3d.multi_hop_counting.operations import Edit
from zebra_cot.builders.visual_3d.multi_hop_counting.things import (
    COLOUR_NAMES,
    SHAPES,
    Thing,
    members,
    noun,
)
from zebra_cot.builders.visual_3d.rendering import encode
from zebra_cot.builders.wording import pick, sentences

TRIES_PER_SCENE = 6
TRIES_PER_STEP = 8


@dataclass(frozen=True)
class Level:
    """`turns` is the minimum number of steps that change the running answer."""

    objects: tuple[int, int]
    steps: tuple[int, int]
    turns: int
    elevation: tuple[int, int]


LEVELS = {
    "easy": Level((6, 7), (3, 3), 2, (24, 30)),
    "medium": Level((8, 10), (4, 4), 2, (20, 25)),
    "hard": Level((11, 13), (5, 5), 3, (19, 23)),
}


class CountingTask(Task):
    """A subclass asks a question about the state's `groups`, after all the changes."""

    config = "multi_hop_counting"
    # The range of the answer, or of its size. Sampling it first keeps the answers balanced.
    targets: ClassVar[dict[str, tuple[int, int]]]

    @abstractmethod
    def valid_groups(self, things: Sequence[Thing], target: int) -> list[list[str]]:
        """Every choice of groups for which the answer about `things` meets the target."""

    @abstractmethod
    def result(self, things: Sequence[Thing], groups: Sequence[str]) -> str: ...

    @abstractmethod
    def ask(self, rng: Random, groups: Sequence[str]) -> str: ...

    @abstractmethod
    def conclude(self, rng: Random, things: Sequence[Thing], groups: Sequence[str]) -> str: ...

    def progress(self, things: Sequence[Thing], groups: Sequence[str]) -> str:
        """The running tally, as the end of the sentence "I now have ..."."""
        return commentary.tally(things, groups)

    def needs_picture(
        self, originals: Sequence[Thing], groups: Sequence[str], named: set[str]
    ) -> bool:
        """Whether the answer depends on the picture, and not only on the steps' text."""
        return bool(members(originals, groups[0]))

    def counted(self, things: Sequence[Thing], groups: Sequence[str]) -> list[list[Thing]]:
        """The sets of objects that the answer counts."""
        return [members(things, group) for group in groups]

    def identity(self, state: State) -> Any:
        """The kinds of step, and the steps in which each object takes part or is counted.

        Names, positions and uninvolved objects do not affect the split.
        """
        history = operations.changes(state)
        parts: dict[int, list[int]] = defaultdict(list)
        for number, change in enumerate(history, 1):
            for thing in change.picked:
                parts[thing.slot].append(number)
            for thing in change.after[len(change.before) :]:
                parts[thing.slot].append(-number)
        involved = sorted(parts.values())
        counted = sorted(
            sorted(parts[thing.slot] for thing in things)
            for things in self.counted(history[-1].after, state["groups"])
        )
        # Swapping the roles of colour and shape turns painting into reshaping, so they are one
        # kind.
        kinds = [change.operation["kind"].replace("swap", "paint") for change in history]
        return [kinds, involved, counted]

    def answer(self, state: State) -> str:
        return self.result(operations.changes(state)[-1].after, state["groups"])

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        level, target = LEVELS[difficulty], rng.randint(*self.targets[difficulty])

        def attempt() -> State | None:
            colours, shapes = rng.sample(COLOUR_NAMES, 4), rng.sample(SHAPES, rng.randint(4, 5))
            count = rng.randint(*level.objects)
            state: State = {
                "objects": [[rng.choice(colours), rng.choice(shapes)] for _ in range(count)]
            }
            state["places"] = picture.random_places(rng)
            state |= {"elevation": rng.randint(*level.elevation), "light": rng.choice([-1, 1])}
            across = picture.positions_across(state)
            for _ in range(TRIES_PER_SCENE):
                history = _random_changes(rng, state, level, colours, shapes, across)
                if history and (questions := self._questions(history, level, target)):
                    state["operations"] = [change.operation for change in history]
                    state["groups"] = rng.choice(questions)
                    if self.belongs(state, split):
                        return state if _is_visible(state, difficulty) else None
            return None

        return retry(attempt)

    def _questions(self, history: Sequence[Edit], level: Level, target: int) -> list[list[str]]:
        scenes = [history[0].before, *(change.after for change in history)]
        originals = [thing for thing in scenes[-1] if thing.slot < len(scenes[0])]
        named = {str(word) for change in history for word in change.operation.values()}
        questions = []
        for groups in self.valid_groups(scenes[-1], target):
            results = [self.result(scene, groups) for scene in scenes]
            turns = sum(before != after for before, after in pairwise(results))
            # Neither ignoring the steps nor stopping early may give the right answer.
            is_late = results[-1] not in results[:-1]
            if is_late and turns >= level.turns and self.needs_picture(originals, groups, named):
                questions.append(groups)
        return questions

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        painter, groups = picture.CountingPainter(state, style), state["groups"]
        things, history = operations.initial(state), operations.changes(state)
        hidden = picture.occlusions(things, state, picture.low_camera(state))
        view = banner(painter.raised(things), "Raised view")
        steps = StepRecorder(rng, commentary.why_raise(rng, hidden))
        steps.show(encode(view))
        steps.say(commentary.survey(rng, things, self.progress(things, groups)))
        for number, change in enumerate(history, 1):
            view = painter.raised(change.after, change.new, change.removed)
            banner(view, f"{number}. {operations.instruction(change.operation)}")
            is_last = number == len(history)
            steps.say(commentary.intent(rng, history[:number]))
            steps.show(encode(view), reveals=is_last)
            before, after = (self.progress(t, groups) for t in (change.before, change.after))
            steps.say(commentary.outcome(rng, change))
            steps.say(
                "That was the last step." if is_last else commentary.effect(rng, before, after)
            )
        final = history[-1].after
        for group in groups:
            counted = members(final, group)
            steps.say(commentary.why_number(rng, group))
            steps.show(painter.numbered(view, counted, f"The {noun(group)} at the end"))
            steps.say(commentary.numbered(counted, group))
        steps.say(self.conclude(rng, final, groups))
        return steps.explanation(painter.question(things), self._question(rng, state))

    def _question(self, rng: Random, state: State) -> str:
        steps = state["operations"]
        lines = [f"{n}. {operations.instruction(step)}." for n, step in enumerate(steps, 1)]
        what = "these steps in order" if len(steps) > 1 else "this step"
        opening = pick(
            rng,
            f"Start from the objects in the picture and carry out {what}:",
            f"Apply {what} to the scene in the picture:",
        )
        closing = sentences(operations.rules(steps), self.ask(rng, state["groups"]))
        return "\n".join([opening, *lines, closing])


def _random_changes(
    rng: Random,
    state: State,
    level: Level,
    colours: Sequence[str],
    shapes: Sequence[str],
    across: Sequence[Sequence[float]],
) -> list[Edit] | None:
    things, originals = operations.initial(state), len(state["objects"])
    history, used = [], originals
    for kind in rng.sample(operations.KINDS, rng.randint(*level.steps)):
        for _ in range(TRIES_PER_STEP):
            operation = operations.random_operation(rng, kind, things, colours, shapes)
            change = operations.apply(operation, things, state["places"], used)
            added = max(0, len(change.after) - len(things))
            fits = len(change.after) >= 3 and used + added <= picture.PLACES
            if fits and operations.is_unambiguous(change, originals, across):
                break
        else:
            return None
        history.append(change)
        things, used = change.after, used + added
    return history


def _is_visible(state: State, difficulty: str) -> bool:
    """Whether every object is visible enough and, except on easy, one is partly occluded."""
    hidden = picture.occlusions(operations.initial(state), state, picture.low_camera(state))
    least = hidden[0][0] if hidden else 1
    return least >= picture.MIN_VISIBLE and (difficulty == "easy" or least < commentary.OCCLUDED)
