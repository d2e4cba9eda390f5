"""What the search tasks share: a trace of looks, each of which tells where to look next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, StepRecorder, Task
from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, Box, Canvas
from zebra_cot.builders.drawing.marks import View
from zebra_cot.builders.drawing.plane import WHOLE, window_on
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.positions import describe_position

MARKER, FAINT_PRINT = (230, 0, 120), (85, 85, 95)


class SearchTask(Task):
    """A search's `identity` is where it looks and what it finds, whatever else is on the page."""

    config = "visual_search"
    source = "generated (drawn pages and scenes stand in for photographs)"


@dataclass(frozen=True)
class Look:
    """`lead` says why to look at `region`, and `finding` what its close-up shows at `details`.

    `name` is a singular noun phrase, and `side` the close-up's side in the page's units.
    """

    name: str
    region: Box
    side: float
    lead: str
    finding: str
    details: Sequence[Box] = ()


def where(box: Box) -> str:
    return describe_position(box, WHOLE[2:])


def draw_box(canvas: Canvas, box: Box) -> None:
    """A box just outside `box`, with a pale edge so that it shows on any colour."""
    for margin, colour in ((4, COLOURS["white"]), (3, MARKER)):
        left, top = (max(0, side - margin) for side in box[:2])
        right, bottom = (min(DESIGN_SIZE, side + margin) for side in box[2:])
        canvas.rectangle((left, top, right, bottom), outline=colour, width=margin)


def close_up(page: Scene2D, look: Look) -> Image:
    view = page.view(window_on(look.region, look.side))
    for detail in look.details:
        draw_box(view.canvas, view.box(detail))
    return view.canvas.image


def approach(steps: StepRecorder, page: Scene2D, look: Look, whole: Canvas | None = None) -> None:
    """Record the step before a close-up: a box on `whole`, or else a zoom."""
    # The geometric mean makes the two zooms equally strong.
    halfway = window_on(look.region, math.sqrt(DESIGN_SIZE * look.side))
    view = View(whole.copy()) if whole else page.view(halfway)
    shown = view.box(look.region)
    draw_box(view.canvas, shown)
    if whole:
        steps.say_one("I draw a box round it.", "I mark it with a box.", "I box it.")
        steps.show(view.canvas.image)
        steps.say_one(
            f"The box holds {look.name}, but at this size I could misread it, so I enlarge it.",
            f"The detail in the box is too fine to be sure of. I enlarge {look.name}.",
            f"That marks {look.name}. A close-up will settle what is in the box.",
            f"With {look.name} boxed, I magnify it to check the detail.",
        )
    else:
        steps.say_one("I zoom in there.", "I move in on that part.", "I take a closer look.")
        steps.show(view.canvas.image)
        steps.say_one(
            f"Now {look.name} is framed {where(shown)} of the view. I zoom in again to be sure.",
            f"This view has {look.name} {where(shown)}. One more zoom will make it clear.",
            f"The frame {where(shown)} holds {look.name}. I go closer to check the detail.",
        )


def explain_search(page: Scene2D, question: str, looks: Sequence[Look], rng: Random) -> Explanation:
    by_box = rng.random() < 0.5
    whole = page.view().canvas
    steps = StepRecorder(rng)
    for look in looks:
        steps.say(look.lead)
        approach(steps, page, look, whole if by_box else None)
        steps.show(close_up(page, look))
        steps.say(look.finding)
    # Boxing the last region already reveals the answer, though in small print.
    return steps.explanation(whole.image, question, reveal_step=steps.shown - 1)
