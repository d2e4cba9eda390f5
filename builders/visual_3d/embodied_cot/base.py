"""The base class of the room tasks. A subclass chooses the furniture and the things to move."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders.drawing import Style
from zebra_cot.builders.task import Explanation, State, Task, retry
from zebra_cot.builders.visual_3d.embodied_cot.pictures import (
    overview,
    shows_everything,
    step_picture,
)
from zebra_cot.builders.visual_3d.embodied_cot.planner import errands_left, plan
from zebra_cot.builders.visual_3d.embodied_cot.problems import (
    THING_COUNTS,
    Moves,
    sample_things,
    with_side_errand,
)
from zebra_cot.builders.visual_3d.embodied_cot.question import instructions
from zebra_cot.builders.visual_3d.embodied_cot.room import Room
from zebra_cot.builders.visual_3d.embodied_cot.thoughts import narrate
from zebra_cot.builders.visual_3d.embodied_cot.world import World, goal_of, reaches_goal
from zebra_cot.scoring.answer_types.plans import format_plan


class RoomTask(Task):
    config = "embodied_cot"
    answer_type = "plan"
    source = "generated: rendered rooms, standing in for ALFRED's recordings"
    # The possible conditions of the distractors: the things that do not move.
    conditions: ClassVar[Sequence[str]] = ("plain",)

    @abstractmethod
    def places(self, rng: Random) -> list[str]: ...

    @abstractmethod
    def moves(self, rng: Random, places: list[str], difficulty: str) -> Moves: ...

    def side_conditions(self, difficulty: str) -> Sequence[tuple[str, str]]:
        """The (start, goal) conditions allowed for the side errand's thing."""
        return [("plain", "plain")]

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            places = self.places(rng)
            moves = self.moves(rng, places, difficulty)
            moves = with_side_errand(rng, places, moves, self.side_conditions(difficulty))
            things = sample_things(rng, places, moves, THING_COUNTS[difficulty], self.conditions)
            state = {"places": places, "things": things, "decor": rng.randrange(10**6)}
            if things is None or not self.belongs(state, split):
                return None
            room, steps = Room.of(state), plan(state)
            pictured = (steps[0].before, steps[-1].after)
            return state if all(shows_everything(room, world) for world in pictured) else None

        return retry(attempt)

    def identity(self, state: State) -> Any:
        """Each errand's source, destination and treatments.

        The answer states these, so problems that differ only in the things' names share a split.
        """
        errands = errands_left(World.at_start(state), goal_of(state))
        return sorted([errand.source, errand.destination, *errand.treatments] for errand in errands)

    def answer(self, state: State) -> str:
        return format_plan(action for step in plan(state) for action in step.actions)

    def accepts(self, state: State, answer: str) -> bool:
        return reaches_goal(state, answer)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        room, steps = Room.of(state), plan(state)
        start = overview(room, steps[0].before, "Start", style)
        goal = overview(room, steps[-1].after, "Goal", style)
        request = instructions(steps[0].before, rng)
        pictures = [step_picture(room, step, n, style) for n, step in enumerate(steps, 1)]
        return narrate(steps, pictures, goal_of(state), rng).explanation(start, goal, request)
