"""A picture kept as a list of vector marks, to render frame by frame and at any zoom."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from zebra_cot.builders.drawing.canvas import Box, Canvas, text_size
from zebra_cot.builders.drawing.colours import INK, PRINT, Colour
from zebra_cot.builders.drawing.labels import LabelPlacer, Placement
from zebra_cot.builders.drawing.marks import Mark, View
from zebra_cot.builders.drawing.plane import WHOLE
from zebra_cot.builders.drawing.style import Style


@dataclass
class Scene2D:
    """Points are complex numbers in canvas units. New marks appear from the current `frame` on."""

    style: Style
    background: Colour | None = None
    marks: list[Mark] = field(default_factory=list)
    frame: int = 0

    def add(self, mark: Mark) -> None:
        mark.first = self.frame
        self.marks.append(mark)

    def line(self, *points: complex, colour: Colour | str = INK, width: float = 2) -> None:
        self.add(Mark("line", points, colour, width))

    def dot(self, at: complex, colour: Colour | str = INK, radius: float = 3.5) -> None:
        self.add(Mark("circle", [at], colour, 2 * radius))

    def rectangle(
        self, box: Box, fill: Colour | None = None, outline: Colour | None = None
    ) -> None:
        """The outline is one unit wide."""
        for kind, colour in (("rectangle", fill), ("border", outline)):
            if colour:
                self.add(Mark(kind, [complex(*box[:2]), complex(*box[2:])], colour, 1))

    def text(
        self, at: complex, text: str, size: float, colour: Colour = PRINT, **font: Any
    ) -> None:
        """`font` may hold `bold` and `anchor`, which by default is the middle of the left side."""
        self.add(Mark("text", [at], colour, size, text=text, **{"anchor": "lm", **font}))

    @contextmanager
    def layer(self) -> Iterator[list[Mark]]:
        """Collect the marks added inside the block, to `erase` later."""
        start, added = len(self.marks), list[Mark]()
        yield added
        added += self.marks[start:]

    @contextmanager
    def this_frame_only(self) -> Iterator[None]:
        with self.layer() as added:
            yield
        for mark in added:
            mark.last = self.frame

    def erase(self, marks: Sequence[Mark]) -> None:
        for mark in marks:
            mark.last = min(mark.last, self.frame - 1)

    def view(self, window: Box = WHOLE) -> View:
        """The current frame, on a canvas of its own."""
        return self.render(range(self.frame, self.frame + 1), window)[0]

    def render(self, frames: range, window: Box = WHOLE) -> list[View]:
        """From frame to frame, a label moves only when a new line runs through it."""
        fixed = [mark for mark in self.marks if not mark.candidates]
        labels = [mark for mark in self.marks if mark.candidates]
        obstacles = {mark: np.array(mark.obstacles(), complex) for mark in fixed if labels}
        lasting = View(Canvas(self.style, self.background), window)
        placements, views = dict[Mark, Placement](), []
        side = self.style.size / self.style.scale
        for frame in frames:
            shown = [mark for mark in fixed if mark.shown_in(frame)]
            # Marks that stay to the end are painted only once, on the background of later frames.
            new = [mark for mark in shown if frame == max(mark.first, frames[0])]
            lasting.paint(mark for mark in new if mark.last >= frames[-1])
            views.append(View(lasting.canvas.copy(), window))
            views[-1].paint(mark for mark in shown if mark.last < frames[-1])
            if labels:
                points = np.concatenate([[], *(obstacles[mark] for mark in shown)])
                placer = LabelPlacer(points, area=(4, 4, side - 4, side - 4))
                placements = _place([it for it in labels if it.shown_in(frame)], placements, placer)
                views[-1].paint(_label_marks(placements))
        return views


def _place(
    labels: list[Mark], old: dict[Mark, Placement], placer: LabelPlacer
) -> dict[Mark, Placement]:
    placements: dict[Mark, Placement] = {}
    for group in ([it for it in labels if it.urgent], [it for it in labels if not it.urgent]):
        placements |= {it: old[it] for it in group if it in old and placer.keep(old[it])}
        for label in group:
            if label not in placements:
                half = complex(*text_size(label.text, label.width)) / 2
                placements[label] = placer.place(half, label.candidates)
    return placements


def _label_marks(placements: dict[Mark, Placement]) -> Iterator[Mark]:
    for label, placed in placements.items():
        yield replace(label, points=[placed.centre - 1j * placed.half.imag], anchor="mt")
        if placed.leader:
            yield Mark("line", placed.leader, label.colour, 0.8)
