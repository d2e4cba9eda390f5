"""Renders the objects from the question's low camera and from a raised one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, Canvas, Point, mix
from zebra_cot.builders.visual_3d.labels import badge, banner
from zebra_cot.builders.visual_3d.multi_hop_counting.things import Thing
from zebra_cot.builders.visual_3d.rendering import encode, render, segment
from zebra_cot.builders.visual_3d.scene import Camera, Scene, Solid, Vector, placed, rotation

ROWS, COLUMNS = 4, 4
PLACES = ROWS * COLUMNS
COLUMN_GAP, ROW_GAP, JITTER = 0.3, 0.31, 0.025
RAISED = Camera.orbiting((0, 0.02, 0.06), 3.6, 0, 52, 23.5)
# The minimum visible fraction of each object in the question's picture.
MIN_VISIBLE = 0.7


def random_places(rng: Random) -> list[list[float]]:
    """(x, y, heading) for each slot. Rows are staggered, so that no object is fully occluded."""
    stagger = rng.choice([-1, 1]) * rng.uniform(0.05, 0.075)
    places = []
    for cell in rng.sample(range(PLACES), PLACES):
        row, column = divmod(cell, COLUMNS)
        x = (column - 1.5) * COLUMN_GAP + stagger * (-1) ** row + rng.uniform(-JITTER, JITTER)
        y = (row - 1.5) * ROW_GAP + rng.uniform(-JITTER, JITTER)
        places.append([round(x, 3), round(y, 3), rng.randint(-20, 20)])
    return places


def low_camera(state: State) -> Camera:
    return Camera.orbiting((0, 0, 0.12), 3.2, 0, state["elevation"], 28)


def positions_across(state: State) -> list[list[float]]:
    """Each slot's x on the floor and in both views, in units of the smallest clear gap."""
    on_floor = [x / 0.08 for x, _, _ in state["places"]]
    in_views = [
        [camera.project((x, y, 0))[0] / 25 for x, y, _ in state["places"]]
        for camera in (low_camera(state), RAISED)
    ]
    return [on_floor, *in_views]


@cache
def _model(shape: str) -> list[Solid]:
    """Flat shapes stand on edge facing the camera, and a pyramid is turned to show two faces."""

    def part(form: str, height: float, size: Vector, x: float = 0) -> Solid:
        return Solid(form, (x, 0, height), size, COLOURS["white"], gloss=0.35)

    on_edge, lying = rotation("x", 90), rotation("y", 90)
    return {
        "bowl": [part("bowl", 0.055, (0.105, 0.105, 0.055))],
        "capsule": [
            replace(part("cylinder", 0.055, (0.055, 0.055, 0.058)), turn=lying),
            *(part("sphere", 0.055, (0.055, 0.055, 0.055), x) for x in (-0.058, 0.058)),
        ],
        "cone": [part("cone", 0.1, (0.085, 0.085, 0.1))],
        "cross": [part("box", 0.095, s) for s in ((0.095, 0.028, 0.03), (0.03, 0.025, 0.095))],
        "cube": [replace(part("box", 0.072, (0.072, 0.072, 0.072)), turn=rotation("z", 25))],
        "cylinder": [part("cylinder", 0.09, (0.068, 0.068, 0.09))],
        "pyramid": [part("pyramid", 0.08, (0.115, 0.115, 0.08))],
        "ring": [replace(part("ring", 0.095, (0.095, 0.095, 0.027)), turn=on_edge)],
        "sphere": [part("sphere", 0.085, (0.085, 0.085, 0.085))],
        "star": [
            replace(part("star", 0.089, (0.11, 0.11, 0.02)), turn=on_edge @ rotation("z", 90))
        ],
    }[shape]


def solids_of(thing: Thing, state: State) -> list[Solid]:
    x, y, heading = state["places"][thing.slot]
    parts = placed(_model(thing.shape), (x, y, 0), heading)
    return [replace(part, colour=COLOURS[thing.colour], name=str(thing.slot)) for part in parts]


def occlusions(
    things: Sequence[Thing], state: State, camera: Camera
) -> list[tuple[float, Thing, Thing]]:
    """(visible fraction, object, main occluder) for each occluded object, least visible first."""
    solids = {thing: solids_of(thing, state) for thing in things}
    mask = segment(Scene([solid for parts in solids.values() for solid in parts]), camera)
    by_name = {str(thing.slot): thing for thing in things}
    found = []
    for thing, parts in solids.items():
        name = str(thing.slot)
        owners = mask.pixels[segment(Scene(parts), camera).mask(name)]
        others = owners[owners != mask.names.index(name)]
        if others.size:
            occluder = by_name[mask.names[np.bincount(others).argmax()]]
            found.append((1 - others.size / owners.size, thing, occluder))
    return sorted(found)


class CountingPainter:
    def __init__(self, state: State, style: Style) -> None:
        self._state, self._style = state, style
        self._floor = mix(style.theme.line, style.theme.cell, 0.3)

    def question(self, things: Sequence[Thing]) -> bytes:
        return encode(self._render(things, [], low_camera(self._state)))

    def raised(
        self, things: Sequence[Thing], new: Sequence[Thing] = (), gone: Sequence[Thing] = ()
    ) -> Canvas:
        """New objects stand on dark mats, and removed ones leave a dashed circle."""
        dark, marks = mix(self._floor, COLOURS["black"], 0.65), []
        for thing in new:
            x, y, _ = self._state["places"][thing.slot]
            marks.append(Solid("cylinder", (x, y, 0), (0.135, 0.135, 0.002), dark, shadow=False))
        dash = Solid("box", (0.09, 0, 0), (0.006, 0.017, 0.002), dark, shadow=False)
        for thing in gone:
            x, y, _ = self._state["places"][thing.slot]
            marks += [placed([dash], (x, y, 0), turn)[0] for turn in range(0, 360, 36)]
        return self._render(things, marks, RAISED)

    def numbered(self, view: Canvas, things: Sequence[Thing], caption: str) -> bytes:
        canvas = view.copy()
        for number, at in enumerate(sorted(map(self._corner, things)), 1):
            badge(canvas, at, str(number))
        return encode(banner(canvas, caption))

    def _corner(self, thing: Thing) -> Point:
        x, y, _ = self._state["places"][thing.slot]
        return RAISED.project((x + 0.07, y - 0.07, 0.02))

    def _render(self, things: Sequence[Thing], marks: list[Solid], camera: Camera) -> Canvas:
        floor = Solid("box", (0, -0.5, -0.01), (4, 2, 0.01), self._floor, gloss=0, shadow=False)
        solids = [solid for thing in things for solid in solids_of(thing, self._state)]
        light = (0.55 * self._state["light"], 0.3, -1.0)
        scene = Scene([*solids, *marks, floor], self._style.theme.paper, light, reach=0.9)
        return render(scene, camera, self._style)
