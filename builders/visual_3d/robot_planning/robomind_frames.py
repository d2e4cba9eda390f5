"""Reading frames from a RoboMIND recording (HDF5) as RGB."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from zebra_cot.errors import needs_extra
from zebra_cot.io.images import decode_photo
from zebra_cot.io.rejects import UnusableError

CAMERAS = "observations/rgb_images"
# Decoded with OpenCV, these embodiments give BGR arrays, and the others RGB.
BGR_EMBODIMENTS = ("franka_1rgb", "franka_3rgb", "franka_fr3_dual", "ur_1rgb")
# A few frames are stored as raw pixels. Their length gives their width and height.
RAW_SIZES = {1280 * 720 * 3: (1280, 720), 640 * 480 * 3: (640, 480)}
MAX_FRAME_BYTES, MAX_CHUNK_BYTES = 50_000_000, 500_000_000


def read_frames(
    path: Path, embodiment: str, camera: str, numbers: Sequence[int]
) -> list[Image.Image]:
    with needs_extra("build"):
        import h5py

    try:
        # Shared and read-only file systems often cannot lock, and nothing here writes.
        with h5py.File(path, "r", locking=False) as file:
            frames = file.get(f"{CAMERAS}/{camera}")
            if not isinstance(frames, h5py.Dataset):
                raise UnusableError("missing camera", f"the recording has no {CAMERAS}/{camera}")
            if not frames.shape:
                raise UnusableError("unreadable recording", f"{camera} is not a list of frames")
            # A compressed chunk is unpacked whole, however little of it is asked for.
            for shape, limit in (
                (frames.shape[1:], MAX_FRAME_BYTES),
                (frames.chunks, MAX_CHUNK_BYTES),
            ):
                if math.prod(shape or ()) * frames.dtype.itemsize > limit:
                    detail = f"{camera} has frames or chunks over the limit of {limit:,} bytes"
                    raise UnusableError("unreadable recording", detail)
            if max(numbers) >= len(frames):
                raise UnusableError("frame past the end", f"{max(numbers)} of {len(frames)}")
            return [_decode(frames[number], embodiment in BGR_EMBODIMENTS) for number in numbers]
    except OSError as error:
        raise UnusableError("unreadable recording", f"{path}: {error}") from error


def _decode(stored: Any, is_bgr: bool) -> Image.Image:
    data = stored if isinstance(stored, bytes) else np.asarray(stored).tobytes()
    shape = np.shape(stored)
    is_array = len(shape) == 3 and shape[2] == 3 and stored.dtype == np.uint8
    if size := (shape[1], shape[0]) if is_array else RAW_SIZES.get(len(data)):
        image, is_reversed = Image.frombytes("RGB", size, data), is_bgr
    else:
        # Pillow's channel order is the reverse of OpenCV's, so here the RGB ones need reversing.
        image, is_reversed = decode_photo(data), not is_bgr
    return Image.merge("RGB", image.split()[::-1]) if is_reversed else image
