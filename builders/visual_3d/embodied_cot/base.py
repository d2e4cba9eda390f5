"""The base class of the room tasks. A subclass chooses the fixtures and the treatments."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders.drawing import DESIGN_SIZE, Style
from zebra_cot.builders.task import Explanation, State, Task, retry
from zebra_cot.builders.visual_3d.embodied_cot.errands import Change, Trip, compose
from zebra_cot.builders.visual_3d.embodied_cot.parameters import RoomParameters
from zebra_cot.builders.visual_3d.embodied_cot.pictures import overview, shows_everything
from zebra_cot.builders.visual_3d.embodied_cot.planner import NoSpareRoomError, errands_left, plan
from zebra_cot.builders.visual_3d.embodied_cot.problems import furnish, sample_things
from zebra_cot.builders.visual_3d.embodied_cot.question import instructions
from zebra_cot.builders.visual_3d.embodied_cot.room import Room, zoom_for
from zebra_cot.builders.visual_3d.embodied_cot.thoughts import narrate
from zebra_cot.builders.visual_3d.embodied_cot.world import Status, World, goal_of, reaches_goal
from zebra_cot.scoring.answer_types.plans import format_plan


class RoomTask(Task):
    config = "embodied_cot"
    answer_type = "plan"
    max_level = None
    source = "generated: rendered rooms, standing in for ALFRED's recordings"
    # The possible conditions of the bystanders: the things that do not move.
    conditions: ClassVar[Sequence[str]] = ("plain",)
    # Whether a thing may end where it began, which is an errand only if it is treated.
    round_trips: ClassVar[bool] = False

    @abstractmethod
    def fixtures(self, rng: Random, parameters: Any) -> list[str]:
        """The pieces that the far wall must have."""

    def changes(self, rng: Random, trips: list[Trip], parameters: Any) -> list[Change] | None:
        """Each trip with its thing's conditions, or None if the trips do not suit the task."""
        return [(Status(source, "plain"), Status(target, "plain")) for source, target in trips]

    def min_image_size(self, parameters: RoomParameters) -> int:
        return round(DESIGN_SIZE * zoom_for(parameters.places))

    def sample(self, rng: Random, parameters: RoomParameters, split: str) -> State:
        def attempt() -> State | None:
            places = furnish(rng, parameters.places, self.fixtures(rng, parameters))
            if (errands := compose(rng, places, parameters, self.round_trips)) is None:
                return None
            if (changes := self.changes(rng, errands.trips, parameters)) is None:
                return None
            state: State = {
                "places": places,
                "things": sample_things(rng, changes, errands.bystanders, self.conditions),
                "decor": rng.randrange(10**6),
                "structure": errands.structure,
            }
            if not self.belongs(state, split):
                return None
            try:
                room, steps = Room.of(state), plan(state)
            except NoSpareRoomError:
                return None
            if not parameters.deadlocks and any(step.errand.detour for step in steps):
                return None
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
        recorder = narrate(steps, goal_of(state), rng, lambda shown: shown.draw(room, style))
        return recorder.explanation(start, goal, request)
