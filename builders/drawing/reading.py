"""Reads a grid from a picture by template matching, with templates from the task's painter.

A patch is a cell's downsampled pixels, as [channel, pixel]. Each pixel's error is capped, so that
an arrow or a number across a cell adds about the same error to every template.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PIL import Image

from zebra_cot.builders.drawing.canvas import Box
from zebra_cot.builders.drawing.framing import frames
from zebra_cot.builders.drawing.grid import Cell, Grid
from zebra_cot.builders.drawing.style import DESIGN_SIZE, THEMES, TINY_BELOW, Style
from zebra_cot.builders.wording import cell_name
from zebra_cot.io.images import to_rgb
from zebra_cot.registry import IllegalStepError

# Errors are summed over the three channels.
ERROR_CAP = 180
TOLERANCE = 0.7
# Colour drift is fitted on pixels with less error than this, and corrected within these limits.
DRIFT_INLIER, DRIFT_ROUNDS = 110, 4
GAINS, LARGEST_SHIFT = (0.7, 1.45), 40
# Two pictures look alike if no level of their thumbnails differs by more than this.
ALIKE_WITHIN = 8
THUMBNAIL = 16


class Template(NamedTuple):
    """The `cell` of `picture` is one way to draw `symbol`.

    `penalty` is added to its error, as a fraction of `ERROR_CAP`.
    """

    symbol: str
    picture: Image.Image
    cell: Cell
    penalty: float = 0


@dataclass(frozen=True)
class Reading:
    """`cells` has a symbol for each cell. The arrays are corrected for colour drift.

    `patches` is [row, column, channel, pixel], and `matches` has each cell's template index.
    """

    cells: tuple[str, ...]
    patches: np.ndarray = field(repr=False, compare=False)
    matches: np.ndarray = field(repr=False, compare=False)
    thumbnail: np.ndarray = field(repr=False, compare=False)

    def items(self) -> Iterator[tuple[Cell, str]]:
        for row, symbols in enumerate(self.cells):
            yield from (((row, column), symbol) for column, symbol in enumerate(symbols))

    def where(self, symbols: Collection[str]) -> frozenset[Cell]:
        return frozenset(cell for cell, symbol in self.items() if symbol in symbols)

    def looks_like(self, other: "Reading") -> bool:
        """Compares thumbnails too, since a step may change marks and leave the cells alone."""
        gap = np.abs(self.thumbnail - other.thumbnail).max()
        return self.cells == other.cells and bool(gap <= ALIKE_WITHIN)


class _Drift(NamedTuple):
    """For each channel, the linear map from a drawn colour level back to the true one."""

    gain: np.ndarray
    shift: np.ndarray

    def undo(self, levels: np.ndarray) -> np.ndarray:
        return ((levels - 128) * self.gain + (128.5 + self.shift)).clip(0, 255).astype(np.int16)

    def is_near(self, other: "_Drift") -> bool:
        """Within two levels anywhere, which is not worth another pass over the cells."""
        return bool((128 * abs(self.gain - other.gain) + abs(self.shift - other.shift)).max() < 2)


NO_DRIFT = _Drift(np.ones((3, 1), np.float32), np.zeros((3, 1), np.float32))


class _Fit(NamedTuple):
    matches: np.ndarray
    errors: np.ndarray
    drift: _Drift


class CellReader:
    """Downsamples each cell to at most `detail` pixels a side, and drops its blurred `rim`.

    A cell is unreadable if its mean error, as a fraction of `ERROR_CAP`, exceeds `tolerance`.
    """

    def __init__(
        self,
        grid: Grid,
        templates: Iterable[Template],
        *,
        detail: int = 8,
        rim: float = 0.15,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.grid, self._tolerance = grid, tolerance
        self.detail = min(detail, round(grid.pitch * grid.style.scale))
        self._rim = min(int(np.ceil(self.detail * rim - 0.25)), (self.detail - 1) // 2)
        self.symbols, pictures, cells, penalties = zip(*templates, strict=True)
        self._penalties = np.array(penalties)
        cut = {id(picture): picture for picture in pictures}
        patches = {key: self.patches(picture) for key, picture in cut.items()}
        self.templates = np.array(
            [
                patches[id(picture)][row * grid.columns + column]
                for picture, (row, column) in zip(pictures, cells, strict=True)
            ]
        )

    def patches(self, picture: Image.Image, frame: Box | None = None) -> np.ndarray:
        """[cell, channel, pixel], in reading order."""
        grid, n, inner = self.grid, self.detail, slice(self._rim, self.detail - self._rim)
        size = (grid.columns * n, grid.rows * n)
        small = picture.resize(size, Image.Resampling.BOX, _in_pixels(picture, frame, grid.bounds))
        cells = np.asarray(small, np.int16).reshape(grid.rows, n, grid.columns, n, 3)
        kept = cells[:, inner, :, inner].transpose(0, 2, 4, 1, 3)
        return np.ascontiguousarray(kept).reshape(grid.rows * grid.columns, 3, -1)

    def read(self, picture: Image.Image, problem: Image.Image) -> Reading:
        picture, start = to_rgb(picture), self.patches(problem)
        tries = [(frame, self.patches(picture, frame)) for frame in frames(picture, problem)]
        fits = [self._match(patches, start) for _, patches in tries]
        best = min(range(len(tries)), key=lambda index: fits[index].errors.mean())
        (frame, patches), (matches, errors, drift) = tries[best], fits[best]
        rows, columns = self.grid.rows, self.grid.columns
        if unclear := np.flatnonzero(errors > self._tolerance).tolist():
            where = name_cells([divmod(index, columns) for index in unclear])
            raise IllegalStepError(f"Unreadable: nothing that the task draws is like {where}.")
        matches = matches.reshape(rows, columns)
        return Reading(
            tuple("".join(self.symbols[index] for index in line) for line in matches),
            drift.undo(patches).reshape(rows, columns, 3, -1),
            matches,
            drift.undo(self.thumbnail(picture, frame)),
        )

    def _match(self, patches: np.ndarray, start: np.ndarray) -> _Fit:
        """Try no drift and the drift from the problem's picture, then refit on the best match."""
        found = [self._nearest(patches, NO_DRIFT)]
        drift = _fit_drift(patches, start, _fit_drift(patches, start, NO_DRIFT))
        for _ in range(DRIFT_ROUNDS):
            if not any(drift.is_near(fit.drift) for fit in found):
                found.append(self._nearest(patches, drift))
            best = min(found, key=lambda fit: fit.errors.mean())
            drift = _fit_drift(patches, self.templates[best.matches], best.drift)
            if any(drift.is_near(fit.drift) for fit in found):
                break
        return best

    def _nearest(self, patches: np.ndarray, drift: _Drift) -> _Fit:
        gaps = np.abs(drift.undo(patches)[:, None] - self.templates)
        capped = np.minimum(gaps[:, :, 0] + gaps[:, :, 1] + gaps[:, :, 2], ERROR_CAP)
        errors = capped.sum(-1, np.int32) / (ERROR_CAP * capped.shape[-1])
        matches = (errors + self._penalties).argmin(1)
        return _Fit(matches, errors[np.arange(len(matches)), matches], drift)

    def thumbnail(self, picture: Image.Image, frame: Box | None = None) -> np.ndarray:
        """[channel, pixel], from the grid's top down, since a caption is not a step."""
        box = _in_pixels(picture, frame, (0, self.grid.top, DESIGN_SIZE, DESIGN_SIZE))
        small = picture.resize((THUMBNAIL,) * 2, Image.Resampling.BILINEAR, box, reducing_gap=2)
        return np.asarray(small, np.int16).reshape(-1, 3).T


def style_of(problem: Image.Image) -> Style:
    """The style in which a problem's picture was drawn. Its corner is always bare paper."""
    if problem.width < TINY_BELOW:
        return Style(problem.width)
    corner = np.asarray(problem.crop((0, 0, 1, 1)), int)
    return Style(problem.width, min(THEMES, key=lambda theme: np.abs(corner - theme.paper).sum()))


def name_cells(cells: Collection[Cell]) -> str:
    """As "(2, 3)" or "(2, 3) and 4 more", by row and column from the top left."""
    return cell_name(min(cells)) + (f" and {len(cells) - 1} more" if len(cells) > 1 else "")


def as_rows(symbols: dict[Cell, str], like: Sequence[str]) -> tuple[str, ...]:
    """The grid `like`, with `symbols` in place of its own."""
    return tuple(
        "".join(symbols.get((row, column), symbol) for column, symbol in enumerate(line))
        for row, line in enumerate(like)
    )


def _in_pixels(picture: Image.Image, frame: Box | None, area: Box) -> Box:
    """Convert `area` from canvas units to the pixels of a picture with the canvas at `frame`."""
    left, top, right, bottom = frame or (0, 0, *picture.size)
    x0, x1 = (min(right, left + x * (right - left) / DESIGN_SIZE) for x in area[::2])
    y0, y1 = (min(bottom, top + y * (bottom - top) / DESIGN_SIZE) for y in area[1::2])
    return x0, y0, x1, y1


def _fit_drift(drawn: np.ndarray, true: np.ndarray, guess: _Drift) -> _Drift:
    """Least squares on the inliers under `guess`, regularised towards a gain of 1."""
    is_near = np.abs(guess.undo(drawn) - true).sum(1) < DRIFT_INLIER
    if not is_near.any():
        return guess
    x, y = (levels.swapaxes(0, 1)[:, is_near].astype(np.float32) - 128 for levels in (drawn, true))
    mean_x, mean_y = x.mean(1, keepdims=True), y.mean(1, keepdims=True)
    variance, covariance = (((x - mean_x) * other).mean(1, keepdims=True) for other in (x, y))
    gain = ((covariance + 50) / (variance + 50)).clip(*GAINS)
    return _Drift(gain, (mean_y - gain * mean_x).clip(-LARGEST_SHIFT, LARGEST_SHIFT))
