"""What each picture of an arm's trace shows."""

from dataclasses import dataclass

from zebra_cot.builders import StepState
from zebra_cot.builders.visual_3d.robot_planning.bench import Bench, Spots
from zebra_cot.builders.visual_3d.robot_planning.picture import ArmPainter
from zebra_cot.builders.visual_3d.robot_planning.world import TABLE, Layout, Move
from zebra_cot.builders.visual_3d.scene import Vector
from zebra_cot.builders.wording import the
from zebra_cot.scoring.answer_types.plans import Action


def action_of(move: Move, place_kind: str) -> Action:
    return Action("move", (move.item, f"{place_kind} {move.target}"))


@dataclass(frozen=True)
class AfterMove(StepState):
    """The table after move `number`, whose object came from `origin`. The last has the `plan`."""

    bench: Bench
    number: int
    move: Move
    layout: Layout
    origin: Vector
    spots: Spots
    plan: str | None

    def words(self) -> str:
        item, source, target, _ = self.move
        others, left = self.layout[target][:-1], self.layout[source]
        if self.bench.place_kind == "bin":
            company = f"with {the(others)}" if others else "alone"
            place = "the table" if source == TABLE else f"bin {source}"
            rest = f"keeps {the(left)}" if left else "is empty"
            return f"The {item} is now in bin {target} {company}, and {place} {rest}."
        below = f" on top of the {others[-1]}" if others else ""
        rest = f"has the {left[-1]} on top" if left else "is empty"
        return f"The {item} is now on pad {target}{below}, and pad {source} {rest}."

    def answer(self) -> str | None:
        return self.plan

    def draw(self, painter: ArmPainter) -> bytes:
        caption = f"{self.number}. {action_of(self.move, self.bench.place_kind)}"
        return painter.move(self.move.item, self.origin, self.spots, caption)
