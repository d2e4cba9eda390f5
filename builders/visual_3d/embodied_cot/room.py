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
from zebra_cot.builders.visual_3d.embodied_cot.world import CONTAINERS, HAND, World
from zebra_cot.builders.visual_3d.scene import Camera, Scene, Solid, Vector, placed

# The (x, y) of the six pieces: four along the far wall and two in front.
POSITIONS = [*((x, -0.29) for x in (-1.35, -0.45, 0.45, 1.35)), (-0.58, -1.6), (0.58, -1.6)]
HALF_WIDTH, LENGTH, HEIGHT = 1.92, 3.4, 2.8
# All muted, so that the things are the only strong colours.
WALLS = [(236, 229, 214), (218, 228, 222), (222, 226, 234), (234, 222, 216), (228, 228, 226)]
FLOORS = [(188, 156, 118), (150, 122, 98), (176, 172, 166), (204, 184, 152)]
WOODS = [(205, 170, 125), (178, 140, 104), (218, 196, 160)]
PAINTS = [(150, 170, 160), (140, 156, 176), (222, 214, 196), (176, 168, 160)]
CLOTHS = [(176, 178, 182), (200, 188, 168), (160, 174, 170)]


@dataclass(frozen=True)
class Room:
    """`decor` seeds everything that does not affect the answer: colours, light and viewpoint."""

    places: tuple[str, ...]
    decor: int

    @classmethod
    def of(cls, state: State) -> Self:
        return cls(tuple(state["places"]), state["decor"])

    def top_of(self, place: str) -> Vector:
        """The middle of the surface that things stand on."""
        x, y = POSITIONS[self.places.index(place)]
        return x, y, PIECES[place][1]

    @cached_property
    def doorway(self) -> Camera:
        rng = Random(f"view {self.decor}")
        x = rng.uniform(-0.3, 0.3)
        return Camera((x, -3.15, rng.uniform(1.7, 1.8)), (x * 0.15, -0.6, 0.66), 70)

    def facing(self, place: str) -> Camera:
        x, y, z = self.top_of(place)
        return Camera((x * 0.9, y - 1.25, min(1.6, z + 0.9)), (x, y, z + 0.08), 64)

    def scene(self, world: World, extras: tuple[Solid, ...] = ()) -> Scene:
        # Near solids come first, so that the depth test skips the pixels behind them.
        solids = list(extras)
        for name, (place, condition) in world.things.items():
            if place != HAND:
                x, y, z = self.top_of(place)
                forward = 0.11 if place in CONTAINERS else 0.08 if y > -1 else 0
                at = (x + (0.19 if world.sides[name] else -0.19), y - forward, z)
                solids += placed(model(name, condition), at)
        for place in self.places:
            if place in CONTAINERS:
                x, y, _ = self.top_of(place)
                solids += placed(doors(place, self._palette, place in world.opened), (x, y, 0))
        slant = Random(f"light {self.decor}").choice([-0.35, -0.2, 0.2, 0.35])
        return Scene(
            [*solids, *self._fixtures], light=(slant, 0.55, -1), focus=(0, -1, 0.6), reach=2.5
        )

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
            for place, (x, y) in zip(self.places, POSITIONS, strict=True)
            for solid in PIECES[place][0](self._palette)
        ]
        return [*pieces, *(replace(solid, shadow=False) for solid in self._shell())]

    def _shell(self) -> list[Solid]:
        rng = Random(f"shell {self.decor}")
        wall, floor = rng.choice(WALLS), rng.choice(FLOORS)
        across, along, up = (-HALF_WIDTH, HALF_WIDTH), (-LENGTH, 0.0), (0.0, HEIGHT)
        window, picture = rng.sample([x for x, _ in POSITIONS[:4]], 2)
        panes = [
            block((x, x + 0.36), (-0.03, 0), (1.74, 2.16), (186, 218, 240))
            for x in (window - 0.38, window + 0.02)
        ]
        width = HALF_WIDTH / 6
        return [
            *(replace(pane, glow=0.3) for pane in panes),
            block((window - 0.42, window + 0.42), (-0.02, 0), (1.7, 2.2), WHITE),
            block((picture - 0.2, picture + 0.2), (-0.03, 0), (1.78, 1.9), rng.choice(PAINTS)),
            block((picture - 0.23, picture + 0.23), (-0.025, 0), (1.75, 2.07), WHITE),
            block((picture - 0.26, picture + 0.26), (-0.02, 0), (1.72, 2.1), DARK),
            block((-1.25, 1.25), (-2.15, -1.1), (0, 0.008), mix(rng.choice(PAINTS), DARK, 0.3)),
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
