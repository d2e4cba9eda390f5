"""Users' photographs: reading them, and telling which are the same."""

import hashlib
from pathlib import Path

import numpy as np
from PIL import Image

from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.images import MAX_FILE_BYTES, decode_image, to_rgb
from zebra_cot.io.rejects import UnusableError
from zebra_cot.splits import split_of

# The first four cosines of the discrete cosine transform, over 16 samples.
_COSINES = np.cos(np.pi * np.outer(np.arange(4), np.arange(16) + 0.5) / 16)


def inside(folder: Path, name: str | Path) -> Path:
    """The file that `name` stands for, which neither ".." nor a link may take out of `folder`."""
    try:
        root = folder.resolve()
        path = (root / name).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise UnusableError("unusable image path", ascii(str(name)[:200])) from error
    if not path.is_relative_to(root):
        raise UnusableError("image path leaves its folder", f"copy {str(name)[:200]!a} into it")
    return path


def read_file(path: Path) -> bytes:
    try:
        if not path.exists():
            raise UnusableError("missing image", path.name)
        if not path.is_file():
            raise UnusableError("not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnusableError("file too large", f"over {MAX_FILE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise UnusableError("unreadable file", error.strerror or "") from error


def decode_photo(data: bytes) -> Image.Image:
    """Upright and in RGB, whatever the file's mode and EXIF orientation."""
    try:
        return to_rgb(decode_image(data))
    except InputError as error:
        if isinstance(error.__cause__, Image.UnidentifiedImageError):
            raise UnusableError("not an image", str(error)) from error
        raise UnusableError("damaged or oversized image", str(error)) from error


def content_group(photo: Image.Image) -> str:
    """The same for equal pixels, whatever the files' names, formats and metadata."""
    return hashlib.sha256(f"{photo.size}".encode() + photo.tobytes()).hexdigest()[:32]


def split_by_look(photo: Image.Image) -> str:
    """A split from the photo's coarse light and shade, which resizing and recompression keep.

    The hash has few bits, so few can flip. Unrelated photos that share it merely share a split.
    """
    shade = np.asarray(photo.convert("L").resize((16, 16), Image.Resampling.BOX))
    waves = (_COSINES @ shade @ _COSINES.T).ravel()[1:]
    return split_of(digest((waves.round(3) > 0).tolist()))
