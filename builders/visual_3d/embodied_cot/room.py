"""A furnished room as a scene, with its cameras. The far wall is at y = 0."""

from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Self

from zebra_cot.builders.drawing import mix
from zebra_cot.builders.task import State
from zebra_cot.builders.visual_3d.embodied_cot.furniture import (
    DARK,
    PIECES,
    WHITE,
    Palette,
    block,
    doors,
)
from zebra_cot.builders.visual_3d.embodied_cot.things import model
from zebra_cot.builders.visual_3d.embodied_cot.world import HAND, World, has_doors, kind_of
from zebra_cot.builders.visual_3d.scene import Camera, Scene, Solid, Vector, placed

# Sizes of the smallest room, which has four pieces along the far wall. Larger rooms are scaled.
MIN_WALL_PIECES = 4
HALF_WIDTH, LENGTH, HEIGHT = 1.92, 3.4, 2.8
WALL_Y, WALL_PITCH = -0.29, 0.9
# All muted, so that the things are the only strong colours.
WALLS = [(236, 229, 214), (218, 228, 222), (222, 226, 234), (234, 222, 216), (228, 228, 226)]
FLOORS = [(188, 156, 118), (150, 122, 98), (176, 172, 166), (204, 184, 152)]
WOODS = [(205, 170, 125), (178, 140, 104), (218, 196, 160)]
PAINTS = [(150, 170, 160), (140, 156, 176), (222, 214, 196), (176, 168, 160)]
CLOTHS = [(176, 178, 182), (200, 188, 168), (160, 174, 170)]


def wall_pieces(places: int) -> int:
    """How many of a room's places are along the far wall. The others stand in a row in front."""
    return (places + 3) // 2


def zoom_for(places: int) -> float:
    """How many times farther the doorway is than in the smallest room."""
    return max(1, wall_pieces(places) / MIN_WALL_PIECES)


@dataclass(frozen=True)
class Room:
    """`decor` seeds everything that does not affect the answer: colours, light and viewpoint."""

    places: tuple[str, ...]
    decor: int

    @classmethod
    def of(cls, state: State) -> Self:
        return cls(tuple(state["places"]), state["decor"])

    @property
    def zoom(self) -> float:
        return zoom_for(len(self.places))

    def top_of(self, place: str) -> Vector:
        """The middle of the surface that things stand on."""
        return *self._positions[place], PIECES[kind_of(place)][1]

    @cached_property
    def doorway(self) -> Camera:
        rng, zoom = Random(f"view {self.decor}"), self.zoom
        x = rng.uniform(-0.3, 0.3)
        eye = (x, WALL_Y - 2.86 * zoom, 0.66 + (0.1 * zoom + rng.uniform(0.94, 1.04)) * zoom)
        return Camera(eye, (x * 0.15, -0.6, 0.66), 70)

    def facing(self, place: str) -> Camera:
        x, y, z = self.top_of(place)
        eye = (x - 0.1 * x / self.zoom, y - 1.25, min(1.6, z + 0.9))
        return Camera(eye, (x, y, z + 0.08), 64)

    def scene(self, world: World, extras: tuple[Solid, ...] = ()) -> Scene:
        # Near solids come first, so that the depth test skips the pixels behind them.
        solids = list(extras)
        for name, (place, condition) in world.things.items():
            if place != HAND:
                x, y, z = self.top_of(place)
                forward = 0.11 if has_doors(place) else 0.08 if y > -1 else 0
                at = (x + (0.19 if world.sides[name] else -0.19), y - forward, z)
                solids += placed(model(name, condition), at)
        for place in self.places:
            if has_doors(place):
                x, y, _ = self.top_of(place)
                leaves = doors(kind_of(place), self._palette, place in world.opened)
                solids += placed(leaves, (x, y, 0))
        slant = Random(f"light {self.decor}").choice([-0.35, -0.2, 0.2, 0.35])
        solids += self._fixtures
        return Scene(solids, light=(slant, 0.55, -1), focus=(0, -1, 0.6), reach=2.5 * self.zoom)

    @property
    def _front_y(self) -> float:
        """Farther out in a large room, where the flatter view would hide more of the wall."""
        return -1.6 - 0.7 * (self.zoom - 1)

    @cached_property
    def _positions(self) -> dict[str, tuple[float, float]]:
        wall = wall_pieces(len(self.places))
        front = len(self.places) - wall
        rows = [(wall, WALL_PITCH, WALL_Y), (front, 1.16 if front <= 2 else 0.94, self._front_y)]
        spots = [
            ((n - (count - 1) / 2) * pitch, y) for count, pitch, y in rows for n in range(count)
        ]
        return dict(zip(self.places, spots, strict=True))

    @cached_property
    def _palette(self) -> Palette:
        rng = Random(f"finish {self.decor}")
        return Palette(rng.choice(WOODS), rng.choice(PAINTS), rng.choice(CLOTHS))

    @cached_property
    def _fixtures(self) -> list[Solid]:
        pieces = [
            replace(
                solid,
                name=place,
                centre=(solid.centre[0] + x, solid.centre[1] + y, solid.centre[2]),
            )
            for place, (x, y) in self._positions.items()
            for solid in PIECES[kind_of(place)][0](self._palette)
        ]
        return [*pieces, *(replace(solid, shadow=False) for solid in self._shell())]

    def _shell(self) -> list[Solid]:
        rng = Random(f"shell {self.decor}")
        wall, floor = rng.choice(WALLS), rng.choice(FLOORS)
        half, front = HALF_WIDTH * self.zoom, self._front_y
        across, along, up = (-half, half), (-LENGTH * self.zoom, 0.0), (0.0, HEIGHT * self.zoom)
        window, picture = rng.sample([x for x, y in self._positions.values() if y == WALL_Y], 2)
        panes = [
            block((x, x + 0.36), (-0.03, 0), (1.74, 2.16), (186, 218, 240))
            for x in (window - 0.38, window + 0.02)
        ]
        width, rug = half / 6, mix(rng.choice(PAINTS), DARK, 0.3)
        return [
            *(replace(pane, glow=0.3) for pane in panes),
            block((window - 0.42, window + 0.42), (-0.02, 0), (1.7, 2.2), WHITE),
            block((picture - 0.2, picture + 0.2), (-0.03, 0), (1.78, 1.9), rng.choice(PAINTS)),
            block((picture - 0.23, picture + 0.23), (-0.025, 0), (1.75, 2.07), WHITE),
            block((picture - 0.26, picture + 0.26), (-0.02, 0), (1.72, 2.1), DARK),
            block((0.67 - half, half - 0.67), (front - 0.55, front + 0.5), (0, 0.008), rug),
            block(across, (-0.015, 0), (0, 0.1), WHITE),
            block(across, (0, 0.1), up, wall),
            *(block((x, x * 1.05), along, up, wall) for x in across),
            *(
                block(
                    (n * width, (n + 1) * width),
                    along,
                    (-0.1, 0),
                    mix(floor, DARK, rng.uniform(0, 0.14)),
                )
                for n in range(-6, 6)
            ),
        ]
