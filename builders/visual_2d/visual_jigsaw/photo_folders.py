"""The photographs in a folder, at any depth."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from zebra_cot.builders.visual_2d.photos import inside, read_file
from zebra_cot.hashing import digest
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import (
    HELD_OUT_FIRST,
    hints_around,
    is_presplit,
    split_of_image,
)

SUFFIXES = {".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


@dataclass(frozen=True)
class PhotoFile:
    """`split` is set where the source states one. `read` may raise UnusableError."""

    where: str
    split: str | None
    read: Callable[[], bytes]


def visible_files(path: Path) -> Iterator[Path]:
    """Links to folders are listed too, and not followed. A file lists itself."""
    if path.is_file():
        yield path
    for parent, folders, files in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        yield from (Path(parent, name) for name in files if not name.startswith("."))
        yield from (link for name in folders if (link := Path(parent, name)).is_symlink())


def folder_photos(path: Path) -> Iterator[PhotoFile]:
    if path.is_file():
        yield PhotoFile(path.name, stated_splits(path, [path])[path], partial(read_file, path))
        return
    files = list(visible_files(path))
    splits = stated_splits(path, [file for file in files if file.suffix.lower() in SUFFIXES])
    names = {file.relative_to(path): splits.get(file) for file in files}
    # Shuffled, or --rows would take only the first classes of a folder like ImageNet's.
    for name in sorted(names, key=lambda n: (HELD_OUT_FIRST.index(names[n]), digest(n.as_posix()))):
        yield PhotoFile(name.as_posix(), names[name], partial(_read, path, name))


def stated_splits(path: Path, files: Sequence[Path]) -> dict[Path, str | None]:
    """By the names of the source and of what is in it."""
    folder, outer = path if path.is_dir() else path.parent, hints_around(path)
    splits = {file: split_of_image(file.relative_to(folder), outer) for file in files}
    return splits if is_presplit(splits.values(), path) else dict.fromkeys(files)


def _read(folder: Path, name: Path) -> bytes:
    path = inside(folder, name)
    if name.suffix.lower() not in SUFFIXES:
        raise UnusableError(
            "not an image", f"its name ends in none of {', '.join(sorted(SUFFIXES))}"
        )
    return read_file(path)
