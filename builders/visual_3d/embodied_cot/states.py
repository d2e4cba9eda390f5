"""What each first-person picture of a room's trace shows."""

from dataclasses import dataclass

from zebra_cot.builders import StepState, Style
from zebra_cot.builders.visual_3d.embodied_cot.pictures import step_picture
from zebra_cot.builders.visual_3d.embodied_cot.planner import PlanStep
from zebra_cot.builders.visual_3d.embodied_cot.room import Room
from zebra_cot.builders.visual_3d.embodied_cot.world import has_doors
from zebra_cot.builders.wording import the


def located(place: str) -> str:
    return f"{'in' if has_doors(place) else 'on'} the {place}"


@dataclass(frozen=True)
class AfterAction(StepState):
    """The view just after step `number`. The last one completes the `plan`."""

    number: int
    step: PlanStep
    plan: str | None

    def words(self) -> str:
        place, target = self.step.after.at, self.step.target
        others = [name for name in self.step.after.contents(place) if name != target]
        rest = the(others) if others else "nothing"
        company = f"beside {rest}" if others else "alone"
        return {
            "open": f"The {place} stands open, with {rest} inside.",
            "close": f"The {place} is shut, with {rest} inside.",
            "pick_up": f"The {target} is in my hand, which leaves {rest} {located(place)}.",
            "put_down": f"The {target} now stands {company} {located(place)}.",
            "clean": f"Under the tap of the sink, the {target} has lost its blotches.",
            "heat": f"On the hob of the stove, wavy lines rise from the {target}.",
            "cool": f"At the open fridge, a snowflake hangs over the {target}.",
        }[self.step.verb]

    def answer(self) -> str | None:
        return self.plan

    def draw(self, room: Room, style: Style) -> bytes:
        return step_picture(room, self.step, self.number, style)
