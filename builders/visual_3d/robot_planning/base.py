"""The base class of the arm tasks: one kind of action, a planner, and a picture of each move."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, retry
from zebra_cot.builders.visual_3d.robot_planning import picture
from zebra_cot.builders.visual_3d.robot_planning.bench import Bench
from zebra_cot.builders.visual_3d.robot_planning.world import (
    Layout,
    Move,
    World,
    moved,
    place_of,
    plan,
)
from zebra_cot.builders.wording import listed, pick
from zebra_cot.errors import InputError
from zebra_cot.scoring.answer_types.plans import Action, format_plan, parse_plan

SYNONYMS = {"block": "cube", "box": "cube", "sphere": "ball"}


class ArmTask(Task):
    config = "robot_planning"
    answer_type = "plan"
    source = "generated (rendered scenes in place of robot recordings)"
    # "pad" or "bin".
    place_kind: ClassVar[str]
    # The question's description of what `move` may do.
    rules: ClassVar[str]
    # By difficulty: the minimum and maximum plan length, and the minimum number of detours.
    lengths: ClassVar[dict[str, tuple[int, int, int]]]
    elevations: ClassVar[tuple[int, int]] = (30, 38)

    @abstractmethod
    def arrange(self, rng: Random, difficulty: str) -> State:
        """Sample a start and a goal, in the form that `World.from_state` reads."""

    @abstractmethod
    def survey(self, rng: Random, world: World) -> str:
        """Describe how the start and the goal differ."""

    @abstractmethod
    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str: ...

    @abstractmethod
    def why_park(self, rng: Random, world: World, layout: Layout, move: Move, awaited: Move) -> str:
        """The reason for a detour. `awaited` is the next move that takes an object to its goal."""

    @abstractmethod
    def outcome(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        """Describe what the picture of a move shows."""

    def identity(self, state: State) -> Any:
        """The unnamed objects that must move, with their start and goal, up to reflection."""
        world = World.from_state(state)
        return min(world.signature(), world.mirrored().signature())

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        fewest, most, detours = self.lengths[difficulty]

        def attempt() -> State | None:
            state = self.arrange(rng, difficulty)
            world = World.from_state(state)
            least = len(world.unsettled(world.start)) + detours
            if least > most or not self.belongs(state, split):
                return None
            moves = plan(world) or ()
            if not max(fewest, least) <= len(moves) <= most:
                return None
            state |= {"azimuth": rng.randint(-12, 12), "elevation": rng.randint(*self.elevations)}
            bench = Bench(world, self.place_kind)
            spots, camera = bench.spots(moves), picture.camera_for(bench, state)
            return state if picture.shows_everything(bench, camera, [spots[0], spots[-1]]) else None

        return retry(attempt)

    def answer(self, state: State) -> str:
        return format_plan(map(self._action, _plan(World.from_state(state))))

    def accepts(self, state: State, answer: str) -> bool:
        world = World.from_state(state)
        layout = world.start
        for action in parse_plan(answer, {"move": 2}) or ():
            move = self._parse_move(world, layout, *action.arguments)
            if move is None or move not in world.legal_moves(layout):
                return False
            layout = moved(layout, move)
        return not world.unsettled(layout)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        world = World.from_state(state)
        moves, bench = _plan(world), Bench(world, self.place_kind)
        layouts, spots = world.layouts(moves), bench.spots(moves)
        painter = picture.ArmPainter(bench, picture.camera_for(bench, state), style)
        settles = [world.settles(*step) for step in zip(layouts, moves, strict=False)]
        steps = StepRecorder(rng, self.survey(rng, world))
        for n, move in enumerate(moves):
            if settles[n]:
                steps.say(self.why_settle(rng, world, layouts[n], move))
            else:
                awaited = moves[settles.index(True, n)]
                steps.say(self.why_park(rng, world, layouts[n], move, awaited))
            caption = f"{n + 1}. {self._action(move)}"
            steps.show(painter.move(move.item, spots[n], spots[n + 1], caption))
            steps.say(self.outcome(rng, world, layouts[n + 1], move))
        steps.say_one(
            f"Everything now matches the goal picture, after {len(moves)} moves.",
            f"Nothing is out of place any more, so these {len(moves)} moves reach the goal.",
        )
        start, goal = painter.still(spots[0], "Start"), painter.still(spots[-1], "Goal")
        return steps.explanation(start, goal, self._question(rng, world))

    def _action(self, move: Move) -> Action:
        return Action("move", (move.item, f"{self.place_kind} {move.target}"))

    def _parse_move(self, world: World, layout: Layout, what: str, where: str) -> Move | None:
        places = {name: n for n in world.places for name in (f"{self.place_kind} {n}", str(n))}
        if world.stacked:
            places |= {layout[n][-1]: n for n in world.places if layout[n]}
        item, target = _item(world.items, what), places.get(_item(world.items, where) or where)
        return Move(item, place_of(layout, item), target) if item and target else None

    def _question(self, rng: Random, world: World) -> str:
        ask = pick(
            rng,
            "Plan how the robot arm gets from the start (first picture) to the goal (second).",
            "The first picture shows the start and the second the goal. What should the arm do?",
        )
        colours, shapes = (sorted({item.split()[n] for item in world.items}) for n in (0, 1))
        return (
            f"{ask}\nThe only action is move(object, {self.place_kind} N). {self.rules}\n"
            f"Name an object by its colour ({listed(colours, 'or')}) and then its shape "
            f"({listed(shapes, 'or')}). Give the actions in order, separated by semicolons. "
            "Any legal plan that reaches the goal is right."
        )


def _plan(world: World) -> Sequence[Move]:
    if (moves := plan(world)) is None:
        raise InputError("This state's goal is too many moves from its start to be planned.")
    return moves


def _item(items: Sequence[str], name: str) -> str | None:
    """The one object that `name` matches, or None. "red" is enough if only one object is red."""
    words = {SYNONYMS.get(word, word) for word in name.split()}
    fitting = [item for item in items if words and words <= set(item.split())]
    return fitting[0] if len(fitting) == 1 else None
