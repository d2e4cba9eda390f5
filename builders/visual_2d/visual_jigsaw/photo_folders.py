"""The photographs in a folder, at any depth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from zebra_cot.hashing import digest
from zebra_cot.io.files import input_folder, path_inside, read_file, walk
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import (
    HELD_OUT_FIRST,
    hints_around,
    is_presplit,
    split_of_image,
)

SUFFIXES = (".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")


@dataclass(frozen=True)
class PhotoFile:
    """`split` is set where the source states one. `read` may raise UnusableError."""

    where: str
    split: str | None
    read: Callable[[], bytes]


def folder_photos(path: Path) -> Iterator[PhotoFile]:
    if path.is_file():
        yield PhotoFile(path.name, stated_splits(path, [path])[path], partial(read_file, path))
        return
    files = list(walk(path))
    splits = stated_splits(path, [file for file in files if file.suffix.lower() in SUFFIXES])
    names = {file.relative_to(path): splits.get(file) for file in files}
    # Shuffled, or --rows would take only the first classes of a folder like ImageNet's.
    for name in sorted(names, key=lambda n: (HELD_OUT_FIRST.index(names[n]), digest(n.as_posix()))):
        yield PhotoFile(name.as_posix(), names[name], partial(_read, path, name))


def stated_splits(path: Path, files: Sequence[Path]) -> dict[Path, str | None]:
    """The split that each file's path states, if any."""
    folder, outer = input_folder(path), hints_around(path)
    splits = {file: split_of_image(file.relative_to(folder), outer) for file in files}
    return splits if is_presplit(splits.values(), path) else dict.fromkeys(files)


def _read(folder: Path, name: Path) -> bytes:
    path = path_inside(folder, name)
    if name.suffix.lower() not in SUFFIXES:
        raise UnusableError("not an image", f"its name ends in none of {', '.join(SUFFIXES)}")
    return read_file(path)
