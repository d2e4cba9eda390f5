"""What the steps of several geometry tasks add to a figure."""

from dataclasses import dataclass

from zebra_cot.builders.science.geometry.base import Figure
from zebra_cot.builders.science.solution import Annotation


@dataclass(frozen=True)
class Angle(Annotation[Figure]):
    name: str
    degrees: int
    colour: str

    def draw(self, diagram: Figure) -> None:
        diagram.mark_angle(self.name, f"{self.degrees}°", self.colour)

    def words(self) -> str:
        return f"∠{self.name} is marked {self.degrees}°."


@dataclass(frozen=True)
class EqualAngles(Annotation[Figure]):
    one: str
    other: str
    colour: str

    def draw(self, diagram: Figure) -> None:
        for name in (self.one, self.other):
            diagram.mark_angle(name, colour=self.colour)

    def words(self) -> str:
        return f"∠{self.one} and ∠{self.other} are marked as equal."


@dataclass(frozen=True)
class Triangle(Annotation[Figure]):
    name: str
    colour: str

    def draw(self, diagram: Figure) -> None:
        corners = diagram.at(self.name)
        diagram.shade(corners, self.colour)
        diagram.line(*corners, corners[0], colour=self.colour, width=3)

    def words(self) -> str:
        return f"Triangle {self.name} is shaded {self.colour}."
