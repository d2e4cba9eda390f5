"""Judging a maze whose regions are being coloured."""

from collections.abc import Sequence
from typing import ClassVar

from PIL.Image import Image

from zebra_cot.builders import State
from zebra_cot.builders.drawing import COLOURS, Cell, mix
from zebra_cot.builders.drawing.reading import Reading
from zebra_cot.builders.games.cells import CORNERS, SIDES, connected_components
from zebra_cot.builders.games.maze.largest_region import CONTENDERS, sort_regions
from zebra_cot.builders.games.maze.picture import REGION_COLOURS, region_colour
from zebra_cot.builders.games.maze.reader import MazeReader, Tints
from zebra_cot.builders.picture_reader import check_progress, reads, refuse, refuse_any

FULL = "123456789"[: len(REGION_COLOURS)]
PALE = "abcdefghi"[: max(CONTENDERS["hard"])]


@reads("count_regions")
class RegionReader(MazeReader):
    tints: ClassVar[Tints] = tuple((sign, region_colour(n)) for n, sign in enumerate(FULL))

    def check(self, reading: Reading, max_steps: int) -> None:
        if self.state["shade"] == "light":
            self.check_maze(reading, FULL)
            found = connected_components(self.maze.open_cells)
        else:
            self.check_maze(reading, "", FULL)
            found = connected_components(self.maze.walls, SIDES + CORNERS)
        colours = [sign for sign in _signs(reading, found) if sign in FULL]
        if len(set(colours)) < min(len(colours), len(FULL)):
            refuse("Two regions share a colour.")
        before = _signs(self.accepted[-1], found) if self.accepted else []
        check_progress(len(colours), sum(sign in FULL for sign in before), max_steps)
        _check_kept(reading, self.accepted)


@reads("largest_region")
class LargestRegionReader(MazeReader):
    has_crosses = True
    tints: ClassVar[Tints] = (
        *RegionReader.tints[: len(PALE)],
        *((sign, mix(region_colour(n), COLOURS["white"], 0.45)) for n, sign in enumerate(PALE)),
    )

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._stage = 0

    def check(self, reading: Reading, max_steps: int) -> None:
        """The pockets are crossed out, the rest tinted, then each coloured in as it is counted."""
        self.check_maze(reading, f"x{FULL}{PALE}")
        pockets, contenders = sort_regions(self.maze)
        wrong = reading.where("x") ^ frozenset().union(*pockets)
        refuse_any(wrong, "The crosses are not on just the pockets at {}.")
        signs = _signs(reading, contenders)
        hues = {FULL[PALE.index(sign)] if sign in PALE else sign for sign in signs}
        is_tinted = hues != {"."}
        if is_tinted and len(hues - {"."}) < len(signs):
            refuse("Not every region has a colour of its own.")
        stage = 1 + is_tinted + sum(sign in FULL for sign in signs)
        check_progress(stage, self._stage, max_steps)
        _check_kept(reading, self.accepted)
        self._stage = stage


def _signs(reading: Reading, found: Sequence[frozenset[Cell]]) -> list[str]:
    """The one sign that covers each region."""
    signs = [{reading.cells[row][column] for row, column in region} for region in found]
    patchy = [min(region) for region, own in zip(found, signs, strict=True) if len(own) > 1]
    refuse_any(patchy, "A region is not all of one colour, from {}.")
    return [own.pop() for own in signs]


def _check_kept(reading: Reading, drawn: Sequence[Reading]) -> None:
    for last in drawn[-1:]:
        lost = [(r, c) for r, c in last.where(FULL) if reading.cells[r][c] != last.cells[r][c]]
        refuse_any(lost, "A region has lost its colour at {}.")
