"""Reads a drawn tetris board, and checks the drop, placement or transformation on it.

Symbols: `#` dark, `.` light, and a digit for a piece's colour.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar

from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template, as_rows
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.tetris.picture import PIECE_COLOURS, BoardPainter, Piece, piece_colour
from zebra_cot.builders.games.tetris.shapes import Shape, at_origin, rotations
from zebra_cot.builders.games.tetris.transforms import stages
from zebra_cot.builders.games.tetris.well import Well
from zebra_cot.builders.picture_reader import (
    COPIES_PROBLEM,
    REPEATS,
    GridPictureReader,
    check_progress,
    reads,
    refuse,
    refuse_any,
)

PIECES = "1234567"[: len(PIECE_COLOURS)]


class BoardReader(GridPictureReader):
    # What the task draws besides dark cells and pieces: "faint", "crosses" or "struck".
    extra: ClassVar[str]
    has_tray: ClassVar[bool] = True

    @property
    def grid(self) -> Sequence[str]:
        return list(self.state["grid"])

    def cell_reader(self) -> CellReader:
        size = len(self.grid), len(self.grid[0])
        return _cell_reader(self.style, size, self.has_tray, self.extra)


class StagedReader(BoardReader):
    """For the tasks whose sequence of pictures is fully determined by the problem."""

    _stage = 0

    @abstractmethod
    def stages(self) -> list[tuple[int, Shape]]:
        """(step number, filled cells) for the start and for each picture."""

    def read(self, picture: Image) -> Reading:
        """Only which cells are filled matters here, so every colour reads as `#`."""
        reading = super().read(picture)
        return replace(
            reading, cells=as_rows(dict.fromkeys(reading.where(PIECES), "#"), reading.cells)
        )

    def check(self, reading: Reading, max_steps: int) -> None:
        filled, path = reading.where("#"), self.stages()
        fits = [stage for stage, (_, cells) in enumerate(path) if cells == filled]
        if not fits:
            _, wanted = path[min(self._stage + 1, len(path) - 1)]
            refuse_any(filled ^ wanted, "The next step does not give these cells at {}.")
        stage = next((stage for stage in fits if stage > self._stage), fits[-1])
        furthest = max(
            n for n, (steps, _) in enumerate(path) if steps <= path[self._stage][0] + max_steps
        )
        check_progress(stage, self._stage, furthest - self._stage)
        self._stage = stage


@reads("drop_pieces")
class WellReader(StagedReader):
    extra = "struck"

    def stages(self) -> list[tuple[int, Shape]]:
        well = Well(len(self.grid), len(self.grid[0]), from_rows(self.grid))
        path = [(0, well.blocks)]
        drops = zip(self.state["pieces"], self.state["columns"], strict=True)
        for number, (rows, left) in enumerate(drops, 1):
            well = well.plus(well.landing(from_rows(rows), left))
            path.append((number, well.blocks))
            if well.full_rows():
                well = well.cleared()
                path.append((number, well.blocks))
        return path


@reads("transform_shape")
class TransformReader(StagedReader):
    extra, has_tray = "faint", False

    def stages(self) -> list[tuple[int, Shape]]:
        return list(enumerate(stages(from_rows(self.grid), self.state["operations"])))


@reads("complete_grid")
class TilingReader(BoardReader):
    extra = "crosses"
    # The symbol of the cells that must be covered.
    gap: ClassVar[str] = "."

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._painter = BoardPainter(self.style, (len(self.grid), len(self.grid[0])))
        # A silhouette's problem picture has no tray, so its grid is not where the steps have it.
        self.problem = self._painter.draw(dark=from_rows(self.grid))

    def sets(self) -> list[list[int]]:
        return [list(range(len(self.state["pieces"])))]

    def read(self, picture: Image) -> Reading:
        """A cross marks a cell that is still uncovered, so it reads as part of the gap."""
        reading = super().read(picture)
        return replace(reading, cells=tuple(line.replace("x", self.gap) for line in reading.cells))

    def check(self, reading: Reading, max_steps: int) -> None:
        changed = [
            (row, column)
            for (row, column), symbol in reading.items()
            if symbol != (was := self.grid[row][column])
            and (was != self.gap or symbol not in PIECES)
        ]
        refuse_any(changed, "The outline is not the problem's, or a piece crosses it, at {}.")
        if not (placed := _placed(reading)):
            refuse(COPIES_PROBLEM)
        numbers = {number for number, _ in placed}
        if not (sets := [one for one in self.sets() if numbers <= set(one)]):
            refuse("The colours are not those of one set of pieces.")
        for number, cells in sorted(placed, key=lambda piece: piece[0]):
            if at_origin(cells) not in rotations(from_rows(self.state["pieces"][number])):
                refuse(f"The {PIECE_COLOURS[number]} cells are no rotation of that piece.")
        repeats = [earlier for earlier in self.accepted if earlier == reading]
        if any(self._set_shown(same, sets) == self._set_shown(reading, sets) for same in repeats):
            refuse(REPEATS)
        earlier = [frozenset(), *map(_placed, self.accepted)]
        if not any(before < placed and len(placed - before) <= max_steps for before in earlier):
            refuse("It adds more than one piece to every earlier board.")

    def _set_shown(self, reading: Reading, sets: list[list[int]]) -> list[int]:
        """The set whose tray best matches. Sets share pieces, so their boards can be equal."""
        placed = dict(_placed(reading))
        board = [Piece(cells, piece_colour(number)) for number, cells in placed.items()]
        shapes = [from_rows(rows) for rows in self.state["pieces"]]

        def error(numbers: list[int], crossed: int | None) -> int:
            tray = [
                None if n in placed else Piece(shapes[n], piece_colour(n), crossed=n == crossed)
                for n in numbers
            ]
            picture = self._painter.draw(dark=from_rows(self.grid), pieces=board, tray=tray)
            gaps = self.cell_reader().thumbnail(picture).astype(int) - reading.thumbnail
            return int((gaps**2).sum())

        def least(numbers: list[int]) -> int:
            return min(error(numbers, n) for n in (None, *numbers) if n not in placed)

        return min(sets, key=least) if sets[1:] else sets[0]


@reads("tile_silhouette")
class SilhouetteReader(TilingReader):
    gap = "#"

    @property
    def grid(self) -> Sequence[str]:
        return list(self.state["silhouette"])

    def sets(self) -> list[list[int]]:
        return list(self.state["sets"])


def _placed(reading: Reading) -> frozenset[tuple[int, Shape]]:
    return frozenset(
        (n, cells) for n, symbol in enumerate(PIECES) if (cells := reading.where(symbol))
    )


@cache
def _cell_reader(style: Style, size: tuple[int, int], has_tray: bool, extra: str) -> CellReader:
    painter = BoardPainter(style, size, has_tray=has_tray)
    top = frozenset((0, column) for column in range(size[1]))
    pieces = {symbol: [Piece(top, piece_colour(number))] for number, symbol in enumerate(PIECES)}
    fills: list[tuple[str, Shape, list[Piece]]] = [(s, frozenset(), p) for s, p in pieces.items()]
    fills += [] if extra == "faint" else [("#", top, [])]
    templates = [Template(".", painter.draw(), (0, 1))]
    for symbol, dark, piece in fills:
        templates.append(Template(symbol, painter.draw(dark=dark, pieces=piece), (0, 1)))
        if extra == "struck":
            picture = painter.draw(dark=dark, pieces=piece, struck_rows=[0])
            templates += [Template(symbol, picture, (0, column)) for column in (0, 1, size[1] - 1)]
    if extra == "faint":
        templates.append(Template(".", painter.draw(faint=top), (0, 1)))
    if extra == "crosses":
        pictures = (painter.draw(dark=dark, crosses=top) for dark in (top, ()))
        templates += [Template("x", picture, (0, 1)) for picture in pictures]
    return CellReader(painter.grid, templates)
