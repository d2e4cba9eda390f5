"""The photographs in a folder, at any depth."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from zebra_cot.builders.stated_splits import (
    has_held_out_sibling,
    named_by_folder,
    split_called,
    splits_in,
)
from zebra_cot.builders.storage import UnusableError
from zebra_cot.builders.visual_2d.photos import inside, read_file
from zebra_cot.hashing import digest

SUFFIXES = {".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
# Of two copies the first is kept, so held-out photos come first.
READING_ORDER = ("test", "validation", "train", None)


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
    for name in sorted(names, key=lambda n: (READING_ORDER.index(names[n]), digest(n.as_posix()))):
        yield PhotoFile(name.as_posix(), names[name], partial(_read, path, name))


def stated_splits(path: Path, files: Sequence[Path]) -> dict[Path, str | None]:
    """By the names of the source and of what is in it. "Train" alone states no split."""
    folder = path if path.is_dir() else path.parent
    whole = path.resolve() if path.is_dir() else path.absolute()
    outer = next(iter(named_by_folder(folder.resolve())), None)
    splits = {file: _split(file.relative_to(folder), outer) for file in files}
    if set(splits.values()) <= {"train", None} and not has_held_out_sibling(whole):
        return dict.fromkeys(files)
    return splits


def _split(name: Path, outer: str | None) -> str | None:
    """A held-out name counts anywhere, except as part of a class's, as in train/test_tube/."""
    found, in_train = outer, outer == "train"
    for part in (*name.parent.parts, name.stem):
        if len(splits := splits_in(part)) != 1:
            continue
        is_exact = part in name.parent.parts and split_called(part) is not None
        if splits != ["train"] and (is_exact or not in_train):
            return splits[0]
        found = found or "train"
        in_train |= is_exact and found == "train"
    return found


def _read(folder: Path, name: Path) -> bytes:
    path = inside(folder, name)
    if name.suffix.lower() not in SUFFIXES:
        raise UnusableError(
            "not an image", f"its name ends in none of {', '.join(sorted(SUFFIXES))}"
        )
    return read_file(path)
