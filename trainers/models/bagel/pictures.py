"""Resize pictures, keeping their aspect ratio, and cut them into patches."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from zebra_cot.io.images import to_rgb

Size = tuple[int, int]


@dataclass(frozen=True)
class Resize:
    """The resize rule of the VAE or the ViT. Sides become multiples of `stride`."""

    max_size: int
    min_size: int
    stride: int
    max_pixels: int = 1_806_336

    def fit(self, size: Size) -> Size:
        """The checkpoints were trained on this rule, so its quirks are kept.

        The area limit takes no square root, and rounding can exceed `max_size` (512 becomes 518).
        """
        size = self._snap(size, max(min(self.max_size / max(size), 1), self.min_size / min(size)))
        if (area := size[0] * size[1]) > self.max_pixels:
            size = self._snap(size, self.max_pixels / area)
        if max(size) > self.max_size:
            size = self._snap(size, self.max_size / max(size))
        return size

    def __call__(self, image: Image.Image) -> "Picture":
        return Picture(image, self.fit(image.size), self.stride)

    def _snap(self, size: Size, scale: float) -> Size:
        width, height = (max(1, round(round(side * scale) / self.stride)) for side in size)
        return width * self.stride, height * self.stride


@dataclass(frozen=True, eq=False)
class Picture:
    """An image with its target size and patch stride. It is resized only when pixels are read."""

    image: Image.Image
    size: Size
    stride: int

    @property
    def rows(self) -> int:
        return self.size[1] // self.stride

    @property
    def columns(self) -> int:
        return self.size[0] // self.stride

    @property
    def tokens(self) -> int:
        return self.rows * self.columns

    def grid_ids(self, grid: int) -> Tensor:
        """Each patch's index in a `grid` by `grid` table of position embeddings."""
        return (torch.arange(self.rows)[:, None] * grid + torch.arange(self.columns)).flatten()

    def resized(self) -> Image.Image:
        return to_rgb(self.image).resize(self.size, Image.Resampling.BICUBIC)

    def pixels(self) -> Tensor:
        """[3, height, width], from -1 to 1."""
        return torch.from_numpy(np.array(self.resized())).permute(2, 0, 1) / 127.5 - 1


def to_patches(maps: Tensor, side: int) -> Tensor:
    """[channels, height, width] to one row for each patch, ordered (y, x, channel) inside."""
    squares = maps.unflatten(2, (-1, side)).unflatten(1, (-1, side))
    return squares.permute(1, 3, 2, 4, 0).flatten(2).flatten(0, 1)


def from_patches(patches: Tensor, side: int, columns: int) -> Tensor:
    squares = patches.unflatten(1, (side, side, -1)).unflatten(0, (-1, columns))
    return squares.permute(4, 0, 2, 1, 3).flatten(3).flatten(1, 2)
