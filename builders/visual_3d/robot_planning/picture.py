"""Renders the table and the arm, which holds an object only in the pictures of moves."""

import math
from collections.abc import Sequence

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, Canvas, Theme, mix
from zebra_cot.builders.visual_3d.labels import badge, banner
from zebra_cot.builders.visual_3d.rendering import encode, render, segment
from zebra_cot.builders.visual_3d.robot_planning.arm import arm
from zebra_cot.builders.visual_3d.robot_planning.bench import Bench, Spots
from zebra_cot.builders.visual_3d.scene import Camera, Scene, Solid, Vector

REST = (0.24, 0.3, 0.24)
OPEN = 0.045
# A move is drawn just before the object is set down, at this height.
HOVER = 0.035
# In pixels of a 512 px picture. The smallest object, a cone behind a bin's wall, has about 500.
MIN_AREA = 400
WOOD = (205, 175, 135)


def camera_for(bench: Bench, state: State) -> Camera:
    height, field_of_view = (0.24, 27) if bench.world.stacked else (0.21, 30)
    target = (0.0, 0.03, height)
    return Camera.orbiting(target, 1.8, state["azimuth"], state["elevation"], field_of_view)


def solids_of(bench: Bench, spots: Spots, held: str | None = None) -> list[Solid]:
    robot = arm(REST, OPEN)
    if held is not None:
        x, y, z = spots[held]
        spots = {**spots, held: (x, y, z + HOVER)}
        robot = arm(spots[held], bench.grip_width(held))
    return [*(bench.solid(item, at) for item, at in spots.items()), *robot, *bench.furniture()]


def shows_everything(bench: Bench, camera: Camera, arrangements: Sequence[Spots]) -> bool:
    views = (segment(Scene(solids_of(bench, spots)), camera) for spots in arrangements)
    return all(view.area(item) >= MIN_AREA for view in views for item in bench.world.items)


class ArmPainter:
    def __init__(self, bench: Bench, camera: Camera, style: Style) -> None:
        self._bench, self._camera, self._style = bench, camera, style

    def still(self, spots: Spots, caption: str) -> bytes:
        return self._finish(self._render(spots), caption)

    def move(self, item: str, before: Spots, after: Spots, caption: str) -> bytes:
        canvas = self._render(after, item)
        self._trail(canvas, before[item], after[item])
        return self._finish(canvas, caption)

    def _render(self, spots: Spots, held: str | None = None) -> Canvas:
        theme = self._style.theme
        solids = [*solids_of(self._bench, spots, held), _table(theme)]
        wall = mix(theme.paper, theme.line, 0.6)
        scene = Scene(solids, wall, light=(0.45, 0.5, -1.0), focus=(0, 0.1, 0.1), reach=0.7)
        return render(scene, self._camera, self._style)

    def _trail(self, canvas: Canvas, start: Vector, end: Vector) -> None:
        """An arrow in an arc, from the object's old position to just short of its new one."""
        (x0, y0), (x1, y1) = map(self._camera.project, (start, (*end[:2], end[2] + HOVER)))
        fractions, rise = [n / 24 for n in range(25)], min(260, 2.5 * abs(x1 - x0))
        if y0 - y1 > abs(x1 - x0):
            rise = 0  # from below, an arc would swing past the object before it turned
        arc = [(x0 + (x1 - x0) * s, y0 + (y1 - y0) * s - rise * s * (1 - s)) for s in fractions]
        arc = [point for point in arc if math.dist(point, (x1, y1)) > 32]
        if len(arc) > 4:
            ink = COLOURS["black"]
            canvas.circle(arc[0], 4, ink)
            canvas.line(arc[:-2], ink, 2)
            canvas.arrow(arc[-4], arc[-1], ink, 2)

    def _finish(self, canvas: Canvas, caption: str) -> bytes:
        for place in self._bench.world.places:
            badge(canvas, self._camera.project(self._bench.label(place)), str(place))
        return encode(banner(canvas, caption))


def _table(theme: Theme) -> Solid:
    colour = mix(WOOD, theme.line, 0.55)
    return Solid("box", (0, -0.15, -0.02), (1.2, 0.7, 0.02), colour, gloss=0, shadow=False)
