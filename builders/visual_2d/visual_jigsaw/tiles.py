"""A picture cut into a grid of tiles, and the seams between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from zebra_cot.builders.drawing import Box, Canvas, Point, Style
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.visual_2d.visual_jigsaw.picture import ORIGIN, badge, paste
from zebra_cot.builders.visual_2d.visual_jigsaw.scenery import SIDE
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import SEGMENT, Pixels, Rim, Seam

# Not A to I, which a sentence would confuse with the article and the pronoun.
TILE_LETTERS = "PQRSTUVWX"
STEPS = {"left": (0, -1), "top": (-1, 0), "right": (0, 1), "bottom": (1, 0)}
OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
GAP = 10


def rim_of(tile: Pixels, side: str) -> Rim:
    """Segments run left to right or top to bottom, so that facing rims line up."""
    lines = tile if side in ("top", "bottom") else tile.swapaxes(0, 1)
    outermost = lines[:2] if side in ("top", "left") else lines[:-3:-1]
    return np.asarray(outermost.reshape(2, -1, SEGMENT, 3).mean(2, dtype=np.float32))


def seam_of(tile: Pixels, side: str, neighbour: Pixels, corner: Point) -> Seam:
    """The seam on one side of a tile that lies at `corner`. Its dots go just inside the tile."""
    height, width = tile.shape[:2]
    is_level = side in ("top", "bottom")
    along = np.arange(SEGMENT / 2, width if is_level else height, SEGMENT)
    across = np.full_like(along, {"bottom": height - 6, "right": width - 6}.get(side, 6))
    points = np.stack((along, across) if is_level else (across, along), 1) + corner
    return Seam(rim_of(tile, side), rim_of(neighbour, OPPOSITE[side]), points)


@dataclass(frozen=True)
class Tiling:
    """Tiles are indexed from 0 in reading order."""

    rows: int
    columns: int
    tiles: list[Pixels]

    @classmethod
    def of(cls, picture: Pixels, rows: int, columns: int) -> Self:
        strips = np.vsplit(picture, rows)
        return cls(rows, columns, [tile for strip in strips for tile in np.hsplit(strip, columns)])

    def box(self, index: int) -> Box:
        row, column = divmod(index, self.columns)
        width, height = SIDE // self.columns, SIDE // self.rows
        return column * width, row * height, (column + 1) * width, (row + 1) * height

    def neighbours(self, index: int) -> dict[str, int]:
        row, column = divmod(index, self.columns)
        return {
            side: index + down * self.columns + right
            for side, (down, right) in STEPS.items()
            if 0 <= row + down < self.rows and 0 <= column + right < self.columns
        }

    def draw(
        self, placed: Mapping[int, tuple[str, Pixels]], caption: str, style: Style, gap: int = 0
    ) -> Canvas:
        """`placed` has a letter and a tile for some indices. The others stay empty."""
        canvas = Canvas(style)
        canvas.caption(caption)
        for index in range(len(self.tiles)):
            row, column = divmod(index, self.columns)
            left, top, right, bottom = self.box(index)
            x = ORIGIN[0] + left + gap * (2 * column + 1 - self.columns) // 2
            y = ORIGIN[1] + top + gap * (2 * row + 1 - self.rows) // 2
            if index in placed:
                letter, tile = placed[index]
                paste(canvas, tile, (x, y))
                badge(canvas, (x + 26, y + 26), letter)
            else:
                slot = (x + 3, y + 3, x + right - left - 3, y + bottom - top - 3)
                canvas.rectangle(slot, outline=style.theme.line)
        return canvas

    def spread_out(self, tiles: list[Pixels], caption: str, style: Style) -> bytes:
        """The question's picture: the tiles apart, lettered in reading order."""
        placed = dict(enumerate(zip(TILE_LETTERS, tiles, strict=False)))
        return encode_jpeg(self.draw(placed, caption, style, GAP).image)
