"""Checks the pictures of the tasks that colour a maze's regions."""

from collections.abc import Sequence
from typing import ClassVar

from PIL.Image import Image

from zebra_cot.builders import State
from zebra_cot.builders.drawing import COLOURS, Cell, mix
from zebra_cot.builders.drawing.reading import Reading
from zebra_cot.builders.games.maze.count_regions import regions_of
from zebra_cot.builders.games.maze.largest_region import CONTENDERS, split_regions
from zebra_cot.builders.games.maze.picture import REGION_COLOURS, region_colour
from zebra_cot.builders.games.maze.reader import MazeReader, Tints
from zebra_cot.builders.picture_reader import check_progress, reads, refuse, refuse_any

FULL = "123456789"[: len(REGION_COLOURS)]
PALE = "abcdefghi"[: max(CONTENDERS["hard"])]


@reads("count_regions")
class RegionReader(MazeReader):
    tints: ClassVar[Tints] = tuple((symbol, region_colour(n)) for n, symbol in enumerate(FULL))

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, *((FULL, "") if self.state["shade"] == "light" else ("", FULL)))
        found = regions_of(self.state)
        colours = [symbol for symbol in _symbols(reading, found) if symbol in FULL]
        if len(set(colours)) < min(len(colours), len(FULL)):
            refuse("Two regions share a colour.")
        before = _symbols(self.accepted[-1], found) if self.accepted else []
        check_progress(len(colours), sum(symbol in FULL for symbol in before), max_steps)
        _check_colours_kept(reading, self.accepted)


@reads("largest_region")
class LargestRegionReader(MazeReader):
    has_crosses = True
    tints: ClassVar[Tints] = (
        *RegionReader.tints[: len(PALE)],
        *((symbol, mix(region_colour(n), COLOURS["white"], 0.45)) for n, symbol in enumerate(PALE)),
    )

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._stage = 0

    def check(self, reading: Reading, max_steps: int) -> None:
        """The stages: pockets crossed out, other regions pale, then each in full colour."""
        self.check_maze(reading, f"x{FULL}{PALE}")
        pockets, contenders = split_regions(self.maze)
        wrong = reading.where("x") ^ frozenset().union(*pockets)
        refuse_any(wrong, "The crosses are not on just the pockets at {}.")
        symbols = _symbols(reading, contenders)
        hues = {FULL[PALE.index(symbol)] if symbol in PALE else symbol for symbol in symbols}
        is_tinted = hues != {"."}
        if is_tinted and len(hues - {"."}) < len(symbols):
            refuse("Not every region has a colour of its own.")
        stage = 1 + is_tinted + sum(symbol in FULL for symbol in symbols)
        check_progress(stage, self._stage, max_steps)
        _check_colours_kept(reading, self.accepted)
        self._stage = stage


def _symbols(reading: Reading, found: Sequence[frozenset[Cell]]) -> list[str]:
    """Each region's symbol. Refuses a region that has more than one."""
    symbols = [{reading.cells[row][column] for row, column in region} for region in found]
    mixed = [min(region) for region, own in zip(found, symbols, strict=True) if len(own) > 1]
    refuse_any(mixed, "A region is not all of one colour, from {}.")
    return [own.pop() for own in symbols]


def _check_colours_kept(reading: Reading, accepted: Sequence[Reading]) -> None:
    for last in accepted[-1:]:
        lost = [(r, c) for r, c in last.where(FULL) if reading.cells[r][c] != last.cells[r][c]]
        refuse_any(lost, "A region has lost its colour at {}.")
