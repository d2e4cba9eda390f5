"""The base class of the arm tasks: one kind of action, a greedy planner and a picture a move."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, retry
from zebra_cot.builders.visual_3d.robot_planning.bench import Bench, Grid
from zebra_cot.builders.visual_3d.robot_planning.picture import ArmPainter, camera_for
from zebra_cot.builders.visual_3d.robot_planning.states import AfterMove, action_of
from zebra_cot.builders.visual_3d.robot_planning.world import Layout, Move, World, moved, place_of
from zebra_cot.builders.wording import listed, pick
from zebra_cot.scoring.answer_types.plans import format_plan, parse_plan

SYNONYMS = {"block": "cube", "box": "cube", "sphere": "ball"}


class ArmTask(Task):
    config = "robot_planning"
    answer_type = "plan"
    max_level = None
    source = "generated (rendered scenes in place of robot recordings)"
    # "pad" or "bin".
    place_kind: ClassVar[str]
    # The question's description of what `move` may do.
    rules: ClassVar[str]
    elevations: ClassVar[tuple[int, int]] = (32, 38)

    @abstractmethod
    def arrange(self, rng: Random, parameters: Any) -> State | None:
        """Sample a start and a goal, in the form that `World.from_state` reads, or fail."""

    @abstractmethod
    def grid(self, parameters: Any) -> Grid: ...

    @abstractmethod
    def detour(self, world: World, layout: Layout, earlier: Sequence[Move]) -> Move:
        """The move to make when no object can go straight to its goal."""

    @abstractmethod
    def survey(self, rng: Random, world: World) -> str:
        """Describe how the start and the goal differ, and the rule that chooses the moves."""

    @abstractmethod
    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str: ...

    @abstractmethod
    def why_park(self, rng: Random, world: World, layout: Layout, moves: Sequence[Move]) -> str:
        """The reason for the last of `moves`, which is a detour."""

    @abstractmethod
    def conclude(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        """What follows from the picture of a move."""

    def min_image_size(self, parameters: Any) -> int:
        return self.grid(parameters).min_image_size

    def plan(self, world: World) -> list[Move]:
        """No search, so that a trace can give the whole reason for each move."""
        moves: list[Move] = []
        layout = world.start
        # An object settles after fewer detours than two places hold objects.
        for _ in range(2 * world.capacity * len(world.items)):
            move = next(world.direct_moves(layout), None)
            if move is None and not world.unsettled(layout):
                break
            moves.append(move or self.detour(world, layout, moves))
            layout = moved(layout, moves[-1])
        return moves

    def identity(self, state: State) -> Any:
        """The unnamed objects that must move, with their start and goal, up to reflection."""
        world = World.from_state(state)
        return min(world.signature(), world.mirrored().signature())

    def sample(self, rng: Random, parameters: Any, split: str) -> State:
        state = retry(lambda: self.arrange(rng, parameters))
        return state | {"azimuth": rng.randint(-8, 8), "elevation": rng.randint(*self.elevations)}

    def answer(self, state: State) -> str:
        moves = self.plan(World.from_state(state))
        return format_plan(action_of(move, self.place_kind) for move in moves)

    def accepts(self, state: State, answer: str) -> bool:
        world = World.from_state(state)
        layout = world.start
        for action in parse_plan(answer, {"move": 2}) or ():
            move = self._parse_move(world, layout, *action.arguments)
            if move is None or not world.allows(layout, move):
                return False
            layout = moved(layout, move)
        return not world.unsettled(layout)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        world = World.from_state(state)
        moves, bench = self.plan(world), Bench(world, self.place_kind)
        layouts, spots = world.layouts(moves), bench.spots(moves)
        painter = ArmPainter(bench, camera_for(bench, state), style)
        steps = StepRecorder(rng, self.survey(rng, world))
        for n, move in enumerate(moves, 1):
            if move.makes_way_for:
                steps.say(self.why_park(rng, world, layouts[n - 1], moves[:n]))
            else:
                steps.say(self.why_settle(rng, world, layouts[n - 1], move))
            result = self.answer(state) if n == len(moves) else None
            shown = AfterMove(bench, n, move, layouts[n], spots[n - 1][move.item], spots[n], result)
            steps.show(shown.draw(painter), shown)
            steps.say(self.conclude(rng, world, layouts[n], move))
        steps.say_one(
            f"Everything now matches the goal picture, after {len(moves)} moves.",
            f"Nothing is out of place any more, so these {len(moves)} moves reach the goal.",
        )
        start, goal = painter.still(spots[0], "Start"), painter.still(spots[-1], "Goal")
        return steps.explanation(start, goal, self._question(rng, world))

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
        shape = f"its shape ({listed(shapes, 'or')})"
        rest = f", {shape} and its letter" if world.items[0].split()[2:] else f" and then {shape}"
        return (
            f"{ask}\nThe only action is move(object, {self.place_kind} N). {self.rules}\n"
            f"Each {self.place_kind} has its number in front of it. "
            f"Name an object by its colour ({listed(colours, 'or')}){rest}. "
            "Give the actions in order, separated by semicolons. "
            "Any legal plan that reaches the goal is right."
        )


def _item(items: Sequence[str], name: str) -> str | None:
    """The one object that `name` matches, or None. "red" is enough if only one object is red."""
    words = {SYNONYMS.get(word, word) for word in name.split()}
    fitting = [item for item in items if words and words <= set(item.lower().split())]
    return fitting[0] if len(fitting) == 1 else None
