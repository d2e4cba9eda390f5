"""What the counting tasks share: a scene, changes to it, and a picture of each change."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, Task, retry
from zebra_cot.builders.visual_3d.labels import banner
from zebra_cot.builders.visual_3d.multi_hop_counting import commentary, operations, picture
from zebra_cot.builders.visual_3d.multi_hop_counting.operations import Change
from zebra_cot.builders.visual_3d.multi_hop_counting.things import (
    COLOUR_NAMES,
    SHAPES,
    Thing,
    members,
    noun,
)
from zebra_cot.builders.visual_3d.rendering import encode
from zebra_cot.builders.wording import pick, sentences
from zebra_cot.rows import StoredPart

TRIES_PER_SCENE = 6
TRIES_PER_STEP = 8


@dataclass(frozen=True)
class Level:
    """`turns` is the least number of steps that must change the answer."""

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
    """A subclass asks about the `groups` of the state, once all the changes are made."""

    config = "multi_hop_counting"

    @abstractmethod
    def target(self, rng: Random, difficulty: str) -> int:
        """Drawn before the problem, so that answers are even."""

    @abstractmethod
    def askable(self, things: Sequence[Thing], target: int) -> list[list[str]]:
        """Every choice of groups whose answer in these things meets the target."""

    @abstractmethod
    def result(self, things: Sequence[Thing], groups: Sequence[str]) -> str: ...

    @abstractmethod
    def ask(self, rng: Random, groups: Sequence[str]) -> str: ...

    @abstractmethod
    def conclude(self, rng: Random, things: Sequence[Thing], groups: Sequence[str]) -> str: ...

    def progress(self, things: Sequence[Thing], groups: Sequence[str]) -> str:
        """Completes "I now have ..."."""
        return commentary.tally(things, groups)

    def needs_picture(
        self, originals: Sequence[Thing], groups: Sequence[str], said: set[str]
    ) -> bool:
        """Whether the answer rests on survivors of the first scene, beyond what the steps say."""
        return bool(members(originals, groups[0]))

    def counted(self, things: Sequence[Thing], groups: Sequence[str]) -> list[list[Thing]]:
        """The sets of objects that the answer is read from."""
        return [members(things, group) for group in groups]

    def identity(self, state: State) -> Any:
        """The kinds of step, and the steps in which each object takes part or is counted.

        That leaves out names, positions, and the objects that play no part.
        """
        history = operations.changes(state)
        parts: dict[int, list[int]] = defaultdict(list)
        for number, change in enumerate(history, 1):
            for thing in change.picked:
                parts[thing.place].append(number)
            for thing in change.after[len(change.before) :]:
                parts[thing.place].append(-number)
        involved = sorted(parts.values())
        counted = sorted(
            sorted(parts[thing.place] for thing in things)
            for things in self.counted(history[-1].after, state["groups"])
        )
        # Colours and shapes can trade roles, which turns painting into reshaping.
        kinds = [change.operation["kind"].replace("swap", "paint") for change in history]
        return [kinds, involved, counted]

    def answer(self, state: State) -> str:
        return self.result(operations.changes(state)[-1].after, state["groups"])

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        level, target = LEVELS[difficulty], self.target(rng, difficulty)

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

    def _questions(self, history: Sequence[Change], level: Level, target: int) -> list[list[str]]:
        scenes = [history[0].before, *(change.after for change in history)]
        originals = [thing for thing in scenes[-1] if thing.place < len(scenes[0])]
        said = {str(word) for change in history for word in change.operation.values()}
        questions = []
        for groups in self.askable(scenes[-1], target):
            results = [self.result(scene, groups) for scene in scenes]
            turns = sum(before != after for before, after in pairwise(results))
            # So neither ignoring the steps nor stopping early gives the answer.
            is_late = results[-1] not in results[:-1]
            if is_late and turns >= level.turns and self.needs_picture(originals, groups, said):
                questions.append(groups)
        return questions

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        painter, groups = picture.Painter(state, style), state["groups"]
        things, history = operations.initial(state), operations.changes(state)
        hidden = picture.occlusions(things, state, picture.low_camera(state))
        view = banner(painter.raised(things), "Raised view")
        steps: list[StoredPart] = [commentary.why_raise(rng, hidden), encode(view)]
        seen = commentary.survey(rng, things, self.progress(things, groups))
        for number, change in enumerate(history, 1):
            view = painter.raised(change.after, change.new, change.removed)
            banner(view, f"{number}. {operations.instruction(change.operation)}")
            steps += [sentences(seen, commentary.intent(rng, history[:number])), encode(view)]
            before, after = (self.progress(t, groups) for t in (change.before, change.after))
            is_last = number == len(history)
            seen = sentences(
                commentary.outcome(rng, change),
                "That was the last step." if is_last else commentary.effect(rng, before, after),
            )
        final, tallied = history[-1].after, ""
        for group in groups:
            counted = members(final, group)
            steps += [
                sentences(tallied or seen, commentary.why_number(rng, group)),
                painter.numbered(view, counted, f"The {noun(group)} at the end"),
            ]
            tallied = commentary.numbered(counted, group)
        steps.append(sentences(tallied, self.conclude(rng, final, groups)))
        question: list[StoredPart] = [painter.question(things), self._question(rng, state)]
        return Explanation(question, steps, reveal_step=1 + len(history))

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
) -> list[Change] | None:
    things, originals = operations.initial(state), len(state["objects"])
    history, used = [], originals
    for kind in rng.sample(operations.KINDS, rng.randint(*level.steps)):
        for _ in range(TRIES_PER_STEP):
            operation = operations.random_operation(rng, kind, things, colours, shapes)
            change = operations.apply(operation, things, state["places"], used)
            added = max(0, len(change.after) - len(things))
            fits = len(change.after) >= 3 and used + added <= picture.PLACES
            if fits and operations.is_clear_cut(change, originals, across):
                break
        else:
            return None
        history.append(change)
        things, used = change.after, used + added
    return history


def _is_visible(state: State, difficulty: str) -> bool:
    """Every object shows well enough to be named, and above easy some object is partly hidden."""
    hidden = picture.occlusions(operations.initial(state), state, picture.low_camera(state))
    least = hidden[0][0] if hidden else 1
    return least >= picture.LEAST_SHOWN and (difficulty == "easy" or least < commentary.NOTICEABLE)
