"""A picture kept as a list of vector marks, to render frame by frame and at any zoom."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from zebra_cot.builders.drawing.canvas import Box, Canvas, text_size
from zebra_cot.builders.drawing.colours import INK, PRINT, Colour
from zebra_cot.builders.drawing.labels import Candidate, LabelPlacer, Placement
from zebra_cot.builders.drawing.marks import (
    Circle,
    Label,
    Line,
    Mark,
    Rectangle,
    SceneItem,
    Text,
    View,
)
from zebra_cot.builders.drawing.plane import WHOLE
from zebra_cot.builders.drawing.style import DESIGN_SIZE, Style

# `fitted` leaves this much room on each side, for the labels of the outermost points.
MARGIN = 44


@dataclass
class Scene2D:
    """Points are complex numbers in canvas units. New items appear from the current `frame` on."""

    style: Style
    background: Colour | None = None
    items: list[SceneItem] = field(default_factory=list)
    frame: int = 0

    def add(self, item: SceneItem) -> None:
        item.first = self.frame
        self.items.append(item)

    def line(self, *points: complex, colour: Colour | str = INK, width: float = 2) -> None:
        self.add(Line(points, width, colour=colour))

    def dot(self, at: complex, colour: Colour | str = INK, radius: float = 3.5) -> None:
        self.add(Circle([at], 2 * radius, colour=colour))

    def rectangle(
        self, box: Box, fill: Colour | None = None, outline: Colour | None = None
    ) -> None:
        self.add(Rectangle([complex(*box[:2]), complex(*box[2:])], 1, fill=fill, outline=outline))

    def text(
        self,
        at: complex,
        text: str,
        size: float,
        colour: Colour | str = PRINT,
        anchor: str = "lm",
        bold: bool = False,
    ) -> None:
        self.add(Text([at], text=text, size=size, anchor=anchor, bold=bold, colour=colour))

    @contextmanager
    def layer(self) -> Iterator[list[SceneItem]]:
        """Collect the items added inside the block, to `erase` later."""
        start, added = len(self.items), list[SceneItem]()
        yield added
        added += self.items[start:]

    @contextmanager
    def this_frame_only(self) -> Iterator[None]:
        with self.layer() as added:
            yield
        for item in added:
            item.last = self.frame

    def erase(self, items: Sequence[SceneItem]) -> None:
        for item in items:
            item.last = min(item.last, self.frame - 1)

    def fitted(self, frames: range) -> "Scene2D":
        """For a scene in its own units with y upwards: a copy in which `frames` fill the canvas."""
        items = [item for item in self.items if any(map(item.shown_in, frames))]
        points = np.array([at for it in items if isinstance(it, Mark) for at in it.points], complex)
        low = complex(points.real.min(), points.imag.min())
        span = complex(points.real.max(), points.imag.max()) - low
        centre, scale = low + span / 2, (DESIGN_SIZE - 2 * MARGIN) / max(span.real, span.imag)

        def fit(point: complex, offset: complex) -> complex:
            return ((point - centre) * scale + offset).conjugate() + (1 + 1j) * DESIGN_SIZE / 2

        for index, item in enumerate(items):
            if isinstance(item, Mark):
                path = [fit(at, offset) for at in item.points for offset in item.offsets or [0]]
                items[index] = replace(item, points=path, offsets=())
            elif isinstance(item, Label):
                candidates = [
                    Candidate(
                        fit(c.anchor, c.direction * item.inset), c.direction.conjugate(), c.gap
                    )
                    for c in item.candidates
                ]
                items[index] = replace(item, candidates=candidates)
        return Scene2D(self.style, self.background, items)

    def view(self, window: Box = WHOLE) -> View:
        """The current frame, on a canvas of its own."""
        return self.render(range(self.frame, self.frame + 1), window)[0]

    def render(self, frames: range, window: Box = WHOLE) -> list[View]:
        """From frame to frame, a label moves only when a new line runs through it."""
        marks = [item for item in self.items if isinstance(item, Mark)]
        labels = [item for item in self.items if isinstance(item, Label)]
        obstacles = {mark: np.array(mark.obstacles(), complex) for mark in marks if labels}
        lasting = View(Canvas(self.style, self.background), window)
        placements, views = dict[Label, Placement](), []
        for frame in frames:
            shown = [mark for mark in marks if mark.shown_in(frame)]
            # Marks that stay to the end are painted only once, on the background of later frames.
            new = [mark for mark in shown if frame == max(mark.first, frames[0])]
            self._paint(lasting, [mark for mark in new if mark.last >= frames[-1]])
            views.append(View(lasting.canvas.copy(), window))
            self._paint(views[-1], [mark for mark in shown if mark.last < frames[-1]])
            if labels:
                placer = LabelPlacer(np.concatenate([[], *(obstacles[mark] for mark in shown)]))
                placements = _place([it for it in labels if it.shown_in(frame)], placements, placer)
                self._paint(views[-1], list(_label_marks(placements)))
        return views

    def _paint(self, view: View, marks: Sequence[Mark]) -> None:
        for mark in marks:
            if view.window == WHOLE or view.overlaps(mark.bounds):
                mark.paint(view, self.style.theme.colour(mark.colour))


def _place(
    labels: list[Label], old: dict[Label, Placement], placer: LabelPlacer
) -> dict[Label, Placement]:
    placements: dict[Label, Placement] = {}
    # Labels with an inset, which are those of angles, have the least choice and so go first.
    for group in ([it for it in labels if it.inset], [it for it in labels if not it.inset]):
        placements |= {it: old[it] for it in group if it in old and placer.keep(old[it])}
        for label in group:
            if label not in placements:
                half = complex(*text_size(label.text, label.size)) / 2
                placements[label] = placer.place(half, label.candidates)
    return placements


def _label_marks(placements: dict[Label, Placement]) -> Iterator[Mark]:
    for label, placed in placements.items():
        top = placed.centre - 1j * placed.half.imag
        yield Text([top], text=label.text, size=label.size, anchor="mt", colour=label.colour)
        if placed.leader:
            yield Line(placed.leader, 0.8, colour=label.colour)
