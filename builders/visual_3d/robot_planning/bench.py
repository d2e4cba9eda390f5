"""The geometry of the robot's workbench: its pads or bins, and each object's position."""

from collections.abc import Sequence
from dataclasses import dataclass

from zebra_cot.builders.drawing import COLOURS, Colour
from zebra_cot.builders.visual_3d.robot_planning.world import TABLE, Move, World
from zebra_cot.builders.visual_3d.scene import Solid, Vector, placed

SHAPES = {"ball": "sphere", "cone": "cone", "cube": "box", "cylinder": "cylinder"}
COLOUR_NAMES = ("blue", "cyan", "green", "orange", "pink", "purple", "red", "yellow")
FLOOR = 0.006
WALL = 0.014
FURNITURE: Colour = (96, 100, 110)

# Two at the back, and one in front that occludes neither.
BIN_SLOTS = ((-0.048, 0.048), (0.048, 0.048), (0.0, -0.045))

Spots = dict[str, Vector]


@dataclass(frozen=True)
class Bench:
    """`place_kind` is "pad" or "bin". Objects stand side by side in a bin, and stacked on a pad."""

    world: World
    place_kind: str

    @property
    def radius(self) -> float:
        return 0.04 if self.world.stacked else 0.032 if self.place_kind == "bin" else 0.036

    def centre(self, place: int) -> Vector:
        count = len(self.world.places)
        gap = 0.2 if self.place_kind == "bin" else min(0.19, 0.68 / (count - 1))
        return (place - (count + 1) / 2) * gap, 0.085 if self.place_kind == "bin" else -0.02, 0.0

    def label(self, place: int) -> Vector:
        x, y, _ = self.centre(place)
        return x, y - (0.13 if self.place_kind == "bin" else 0.095), 0.0

    def furniture(self) -> list[Solid]:
        wide, deep = (0.09, 0.095) if self.place_kind == "bin" else (self.radius + 0.008,) * 2
        parts = [((0.0, 0.0, FLOOR / 2), (wide, deep, FLOOR / 2))]
        for side in (-1, 1) if self.place_kind == "bin" else ():
            parts.append(((0, side * deep, WALL), (wide, 0.003, WALL)))
            parts.append(((side * wide, 0, WALL), (0.003, deep, WALL)))
        one = [Solid("box", centre, size, FURNITURE, gloss=0) for centre, size in parts]
        return [solid for place in self.world.places for solid in placed(one, self.centre(place))]

    def solid(self, item: str, at: Vector) -> Solid:
        colour, shape = item.split()
        size = (self.radius, self.radius, self.radius)
        return Solid(SHAPES[shape], at, size, COLOURS[colour], item, gloss=0.3)

    def grip_width(self, item: str) -> float:
        """Half the object's width where the fingertips meet it."""
        return self.radius * (0.72 if item.endswith("cone") else 1)

    def spots(self, moves: Sequence[Move]) -> list[Spots]:
        """Every object's centre before the first move and after each."""
        spots = {
            item: self._slots(place)[number]
            for place, held in enumerate(self.world.start)
            for number, item in enumerate(held)
        }
        history = [spots]
        for move in moves:
            free = next(at for at in self._slots(move.target) if at not in spots.values())
            history.append(spots := {**spots, move.item: free})
        return history

    def _slots(self, place: int) -> list[Vector]:
        if place == TABLE:
            count = len(self.world.start[TABLE])
            return [
                ((n - (count - 1) / 2) * 0.13, -0.185 - 0.02 * (n % 2), self.radius)
                for n in range(count)
            ]
        x, y, _ = self.centre(place)
        height, slots = FLOOR + self.radius, range(self.world.capacity)
        if self.place_kind == "bin":
            return [(x + across, y + back, height) for across, back in BIN_SLOTS]
        return [(x, y, height + 2 * self.radius * n) for n in slots]
