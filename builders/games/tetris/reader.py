"""Reads a drawn tetris board, and checks the drop, placement or transformation on it.

Symbols: `#` dark, `.` light, and a digit for a piece's colour.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar

from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, mix
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template, as_rows
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.tetris.picture import (
    PIECE_COLOURS,
    BoardPainter,
    Piece,
    piece_colour,
    tray_lines,
)
from zebra_cot.builders.games.tetris.shapes import Shape
from zebra_cot.builders.games.tetris.tiling import mask_of, search
from zebra_cot.builders.games.tetris.tiling_task import copies_of
from zebra_cot.builders.games.tetris.transforms import stages
from zebra_cot.builders.games.tetris.well import drops_of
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
# Bounds the search that splits a patch of one colour into copies of its piece.
MAX_NODES = 10_000


class BoardReader(GridPictureReader):
    # What version 0.1.0 drew besides dark cells and pieces: "faint", "crosses" or "struck".
    extra: ClassVar[str]
    has_tray: ClassVar[bool] = True

    @property
    def grid(self) -> Sequence[str]:
        return list(self.state["grid"])

    def cell_reader(self) -> CellReader:
        size, lines = (
            (len(self.grid), len(self.grid[0])),
            tray_lines(len(self.state.get("pieces", ()))),
        )
        return _cell_reader(self.style, size, lines * self.has_tray, self.extra)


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
        drops = [(drop.number, drop.well.blocks) for drop in drops_of(self.state)]
        return [(0, from_rows(self.grid)), *drops]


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
        # In version 0.1.0, a silhouette's problem picture has its grid elsewhere than the steps.
        # Its steps also have a caption, which narrows the margin that padding is measured against.
        caption = "Set A" if "sets" in state else ""
        self.problem = self._painter.draw(caption, dark=from_rows(self.grid))
        self._shapes = [from_rows(rows) for rows in state["pieces"]]
        self._copies = {
            number: count
            for one in self.sets()
            for number, count in zip(one, copies_of(state, len(one)), strict=True)
        }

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
        if not (sets := [one for one in self.sets() if placed.keys() <= set(one)]):
            refuse("The colours are not those of one set of pieces.")
        for number, cells in placed.items():
            if not self._is_tiled(number, cells):
                copies = " or of its copies" * (self._copies[number] > 1)
                refuse(f"The {PIECE_COLOURS[number]} cells are no rotation of that piece{copies}.")
        repeats = [earlier for earlier in self.accepted if earlier == reading]
        if len(repeats) >= len(sets) or any(self._is_same_set(x, reading, sets) for x in repeats):
            refuse(REPEATS)
        earlier = [{}, *map(_placed, self.accepted)]
        if not any(0 < self._added(before, placed) <= max_steps for before in earlier):
            refuse("It adds more than one piece to every earlier board.")

    def _is_tiled(self, number: int, cells: Shape) -> bool:
        """Copies of a piece may touch, and then read as one patch of its colour."""
        shape, copies = self._shapes[number], self._copies[number]
        return (
            len(cells) % len(shape) == 0
            and search(mask_of(cells), [shape], [copies], MAX_NODES)[-1].solved
        )

    def _added(self, before: Mapping[int, Shape], after: Mapping[int, Shape]) -> int:
        """How many pieces lead from one board to the other, or 0 if none do."""
        new = {n: cells - before.get(n, frozenset()) for n, cells in after.items()}
        is_kept = all(cells <= after.get(n, frozenset()) for n, cells in before.items())
        if not is_kept or not all(self._is_tiled(n, cells) for n, cells in new.items()):
            return 0
        return sum(len(cells) // len(self._shapes[n]) for n, cells in new.items())

    def _is_same_set(self, one: Reading, other: Reading, sets: list[list[int]]) -> bool:
        if "copies" not in self.state:
            # Version 0.1.0 crossed out pieces in the tray, which `_set_shown` cannot draw.
            return one.looks_like(other)
        return self._set_shown(one, sets) == self._set_shown(other, sets)

    def _set_shown(self, reading: Reading, sets: list[list[int]]) -> list[int]:
        """The set whose tray best matches. Sets share pieces, so their boards can be equal."""
        placed = _placed(reading)
        board = [Piece(cells, piece_colour(number)) for number, cells in placed.items()]

        def error(numbers: list[int]) -> int:
            tray = [
                Piece(self._shapes[n], piece_colour(n))
                if len(placed.get(n, ())) < self._copies[n] * len(self._shapes[n])
                else None
                for n in numbers
            ]
            picture = self._painter.draw(dark=from_rows(self.grid), pieces=board, tray=tray)
            gaps = self.cell_reader().thumbnail(picture).astype(int) - reading.thumbnail
            return int((gaps**2).sum())

        return min(sets, key=error) if sets[1:] else sets[0]


@reads("tile_silhouette")
class SilhouetteReader(TilingReader):
    gap = "#"

    @property
    def grid(self) -> Sequence[str]:
        return list(self.state["silhouette"])

    def sets(self) -> list[list[int]]:
        return list(self.state["sets"])


def _placed(reading: Reading) -> dict[int, Shape]:
    """The cells of each piece's colour."""
    return {n: cells for n, symbol in enumerate(PIECES) if (cells := reading.where(symbol))}


@cache
def _cell_reader(style: Style, size: tuple[int, int], lines: int, extra: str) -> CellReader:
    """`lines` are the tray's."""
    painter = BoardPainter(style, size, has_tray=lines > 0, lines=max(1, lines))
    grid, top = painter.grid, frozenset((0, column) for column in range(size[1]))
    pieces = {symbol: [Piece(top, piece_colour(number))] for number, symbol in enumerate(PIECES)}
    fills: list[tuple[str, Shape, list[Piece]]] = [(s, frozenset(), p) for s, p in pieces.items()]
    fills += [] if extra == "faint" else [("#", top, [])]
    templates = [Template(".", painter.draw(), (0, 1))]
    for symbol, dark, piece in fills:
        templates.append(Template(symbol, painter.draw(dark=dark, pieces=piece), (0, 1)))
        if extra == "struck":
            canvas, ends = painter.board(dark, piece), [min(top), max(top)]
            canvas.line([grid.centre(cell) for cell in ends], COLOURS["red"], grid.pitch * 0.2)
            templates += [Template(symbol, canvas.image, cell) for cell in [(0, 1), *ends]]
    if extra == "faint":
        faint = Piece(top, mix(style.theme.cell, style.theme.block, 0.2))
        templates.append(Template(".", painter.draw(pieces=[faint]), (0, 1)))
    for dark in (top, frozenset()) if extra == "crosses" else ():
        canvas, bright = painter.board(dark, []), mix(COLOURS["red"], COLOURS["white"], 0.15)
        if style.tiny:
            grid.fill(canvas, (0, 1), COLOURS["red"])
        else:
            canvas.cross(grid.centre((0, 1)), grid.pitch * 0.24, bright, grid.pitch * 0.11)
        templates.append(Template("x", canvas.image, (0, 1)))
    return CellReader(grid, templates)
