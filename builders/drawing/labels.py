"""Greedy label placement: a label takes its first candidate that is clear of lines and labels.

Positions are in canvas units. `half` is half a label's size, as width / 2 + height / 2 * 1j.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zebra_cot.builders.drawing.canvas import Box
from zebra_cot.builders.drawing.plane import SPACING, points_along, polar
from zebra_cot.builders.drawing.style import DESIGN_SIZE

Points = NDArray[np.complex128]

LEADER_LENGTHS = (20, 32, 46, 62, 82, 110)


class Candidate(NamedTuple):
    """A position for a label: `gap` away from `anchor` in a unit `direction`, or else on it."""

    anchor: complex
    direction: complex = 0
    gap: float = 0

    def centre(self, half: complex) -> complex:
        way = self.direction
        distance = self.gap + abs(way.real) * half.real + abs(way.imag) * half.imag
        return self.anchor + way * distance


class Placement(NamedTuple):
    """`clearance` is the gap to the nearest obstacle. A `leader` line joins label and anchor."""

    centre: complex
    half: complex
    clearance: float
    leader: tuple[complex, complex] | None = None


class LabelPlacer:
    """Places one picture's labels inside `area`, at least `clearance` from `obstacles`.

    The obstacles are points along the picture's lines, and may be replaced between labels.
    Two labels keep `clearance + padding` apart.
    """

    def __init__(
        self,
        obstacles: ArrayLike = (),
        clearance: float = 3.5,
        padding: float = 1.5,
        area: Box = (4, 4, DESIGN_SIZE - 4, DESIGN_SIZE - 4),
    ) -> None:
        self.obstacles: Points = np.array(obstacles, complex)
        self._clearance, self._padding, self._area = clearance, padding, area
        self._placed: list[Placement] = []

    def keep(self, old: Placement) -> bool:
        """Leave a label where the previous picture had it, if it is still clear there."""
        if not self._is_clear(old.centre, old.half):
            return False
        self._add(old)
        return True

    def place(
        self, half: complex, candidates: Sequence[Candidate], *, leader: bool = True
    ) -> Placement:
        """The first clear candidate, or else a leader line, or without `leader` the least tight."""
        # The first candidate is usually clear, and much cheaper to try alone.
        first = candidates[0].centre(half)
        if self._is_clear(first, half) and not self._obstacles_crossed(candidates[0]):
            return self._add(Placement(complex(first), half, self._clearance))
        centres = np.array([candidate.centre(half) for candidate in candidates])
        gaps = self._gaps(centres, half)
        for index in map(int, np.flatnonzero(gaps == self._clearance)):
            # With a line between it and its anchor, a label would seem to name something else.
            if not self._obstacles_crossed(candidates[index]):
                return self._add(Placement(complex(centres[index]), half, self._clearance))
        if leader:
            return self._add(self._with_leader(half, candidates[0]))
        return self._add(Placement(complex(centres[gaps.argmax()]), half, gaps.max()))

    def _add(self, placement: Placement) -> Placement:
        self._placed.append(placement)
        if placement.leader:
            self.obstacles = np.append(self.obstacles, points_along(placement.leader))
        return placement

    def _with_leader(self, half: complex, first: Candidate) -> Placement:
        candidates = [
            Candidate(first.anchor, (first.direction or 1) * polar(degrees), length)
            for length in LEADER_LENGTHS
            for degrees in sorted(range(-180, 180, 20), key=abs)
        ]
        gaps = self._gaps(np.array([candidate.centre(half) for candidate in candidates]), half)
        clearest = (candidates[index] for index in np.flatnonzero(gaps == gaps.max()))
        best = min(clearest, key=self._leader_cost)
        # The leader points at the label's centre, and stops just short of its box.
        centre, way = best.centre(half), best.direction
        reach = min(half.real / max(abs(way.real), 1e-9), half.imag / max(abs(way.imag), 1e-9))
        end = centre - way * (reach + self._clearance + 1)
        return Placement(centre, half, gaps.max(), (first.anchor, end))

    def _is_clear(self, centre: complex, half: complex) -> bool:
        """What `_gaps` says of one centre, in a fraction of the time."""
        x, y, (left, top, right, bottom) = centre.real, centre.imag, self._area
        apart = self._clearance + self._padding
        return (
            left + half.real < x < right - half.real
            and top + half.imag < y < bottom - half.imag
            and all(
                abs(x - it.centre.real) - (half + it.half).real >= apart
                or abs(y - it.centre.imag) - (half + it.half).imag >= apart
                for it in self._placed
            )
            and _gap_to_box(self.obstacles - centre, half).min(initial=np.inf) >= self._clearance
        )

    def _gaps(self, centres: Points, half: complex) -> NDArray[np.float64]:
        """The clearance of a label at each centre, capped at the clearance that is wanted."""
        reach = np.abs(centres - centres[0]).max() + abs(half) + 2 * self._clearance
        near = self.obstacles[np.abs(self.obstacles - centres[0]) < reach]
        gaps = _gap_to_box(centres[:, None] - near, half).min(axis=1, initial=self._clearance)
        if self._placed:
            others, halves = np.array([(it.centre, it.half) for it in self._placed]).T
            apart = _gap_to_box(centres[:, None] - others, half + halves).min(axis=1)
            gaps = np.minimum(gaps, apart - self._padding)
        low, high = complex(*self._area[:2]), complex(*self._area[2:])
        is_inside = _gap_to_box(centres - (low + high) / 2, (high - low) / 2 - half) < 0
        return np.where(is_inside, gaps, -np.inf)

    def _obstacles_crossed(self, candidate: Candidate) -> int:
        # Turned so that the way from the anchor to the label is the real axis.
        seen = (self.obstacles - candidate.anchor) * candidate.direction.conjugate()
        is_between = (seen.real > 6) & (seen.real < candidate.gap + 2)
        return int((is_between & (abs(seen.imag) < 1.5)).sum())

    def _leader_cost(self, candidate: Candidate) -> float:
        """Its length, with penalties for the lines and the labels that it crosses."""
        way = candidate.anchor + candidate.direction * np.arange(0, candidate.gap + 8, SPACING)
        labels = sum(bool(_gap_to_box(way - it.centre, it.half).min() < 4) for it in self._placed)
        return candidate.gap + 6 * self._obstacles_crossed(candidate) + 500 * labels


def _gap_to_box(offsets: Points, half: complex | Points) -> NDArray[np.float64]:
    """How far outside a box points lie, given from its centre, by the larger of x and y."""
    return np.maximum(abs(offsets.real) - half.real, abs(offsets.imag) - half.imag)
