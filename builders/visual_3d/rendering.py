"""Renders a scene's picture and segmentation mask. MuJoCo is imported at the first render."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from zebra_cot.builders.drawing import DESIGN_SIZE, Box, Canvas, Style
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.visual_3d import gl
from zebra_cot.builders.visual_3d.scene import Camera, Scene

SEGMENTATION_SIZE = 128

# An OpenGL context can be current in only one thread at a time.
_context_lock = Lock()


@dataclass(frozen=True)
class Segmentation:
    """A segmentation mask. `pixels` holds indices into `names`; 0 is sky or an unnamed solid."""

    names: list[str]
    pixels: NDArray[np.intp]

    def mask(self, name: str) -> NDArray[np.bool_]:
        return self.pixels == (self.names.index(name) if name in self.names else -1)

    def area(self, name: str) -> float:
        """An object's visible area, in pixels of a 512 px picture (square canvas units)."""
        return float(self.mask(name).mean()) * DESIGN_SIZE**2

    def box(self, name: str) -> Box | None:
        """The bounding box of an object's visible pixels, in canvas units."""
        rows, columns = np.nonzero(self.mask(name))
        if not rows.size:
            return None
        sides = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        left, top, right, bottom = (float(side) * DESIGN_SIZE / len(self.pixels) for side in sides)
        return left, top, right, bottom


def render(scene: Scene, camera: Camera, style: Style) -> Canvas:
    """A picture with shadows, ready to be labelled and passed to `encode`."""
    canvas = Canvas(style)
    canvas.image.paste(Image.fromarray(_draw(scene, camera, style.size, ids=False)))
    return canvas


def segment(scene: Scene, camera: Camera, size: int = SEGMENTATION_SIZE) -> Segmentation:
    """The segmentation mask of the view. Even a transparent solid occludes what is behind it."""
    owners = ["", *(solid.name for solid in scene.solids)]
    names = list(dict.fromkeys(owners))
    ids = _draw(scene, camera, size, ids=True).astype(np.intp)
    indices = np.array([names.index(owner) for owner in owners])
    return Segmentation(names, indices[ids[..., 0] + 256 * ids[..., 1]])


def encode(canvas: Canvas) -> bytes:
    return encode_jpeg(canvas.image, subsampling="4:2:0")


def _draw(scene: Scene, camera: Camera, size: int, *, ids: bool) -> NDArray[np.uint8]:
    with _context_lock, gl.context().as_current():
        from zebra_cot.builders.visual_3d import mujoco_renderer

        return mujoco_renderer.draw(scene, camera, size, ids=ids)
