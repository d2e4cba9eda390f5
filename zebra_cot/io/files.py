"""Finding users' files, and reading those whose paths come from the data."""

import os
from collections.abc import Iterator
from pathlib import Path

from zebra_cot.errors import InputError
from zebra_cot.io.limits import MAX_FILE_BYTES, LimitError, read_at_most
from zebra_cot.io.rejects import UnusableError

_HIDDEN = (".", "__MACOSX", "lost+found")


def list_folder(folder: Path) -> list[Path]:
    """Its files and subfolders, sorted and without hidden ones. Empty if it is no folder."""
    try:
        names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return [folder / name for name in names if not name.startswith(_HIDDEN)]


def walk(path: Path) -> Iterator[Path]:
    """All but the folders at or under `path`, in order. Links in it are listed, not followed."""
    if path.is_file():
        yield path
    for child in list_folder(path):
        if child.is_dir() and not child.is_symlink():
            yield from walk(child)
        else:
            yield child


def _walk_links(path: Path, root: Path, seen: set[Path]) -> Iterator[Path]:
    """Like `walk`, but follows a link to a folder outside `root`, once."""
    for file in walk(path):
        if not file.is_dir():
            yield file
        elif (target := file.resolve()) not in seen and not target.is_relative_to(root):
            seen.add(target)
            yield from _walk_links(file, root, seen)


def find_files(path: Path, *suffixes: str, follow_links: bool = True) -> list[Path]:
    """The files at or under `path` whose names end in one of `suffixes`, in any case."""
    root = path.resolve()
    files = _walk_links(path, root, set(root.parents)) if follow_links else walk(path)
    matching = (file for file in files if file.name.lower().endswith(suffixes))
    # A broken link stays in, so that it is reported. Opening a pipe could block for ever.
    return [file for file in matching if file.is_file() or not file.exists()]


def input_folder(source: Path) -> Path:
    """The input if it is a folder, or else the folder that holds it."""
    return source if source.is_dir() else source.parent


def relative_name(source: Path, file: Path) -> str:
    """What messages call a file of the input `source`, which may be that file."""
    return file.relative_to(input_folder(source)).as_posix()


def path_inside(folder: Path, name: str | Path, *, trust_links: bool = False) -> Path:
    """The path that `name` stands for, which may not lead out of `folder`.

    `trust_links` allows links in the folder that point elsewhere, as all do in the Hub cache.
    """
    relative = name.replace("\\", "/") if isinstance(name, str) else name  # written on Windows
    try:
        root = folder.resolve()
        path = root / relative if trust_links else (root / relative).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise UnusableError("invalid path", f"{str(name)!a:.200}") from error
    if ".." in path.parts or not path.is_relative_to(root):
        raise UnusableError("path leaves its folder", f"copy {str(name)!a:.200} into {root.name}/")
    return path


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file that holds one record or one image, so that any fault rejects only that."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise UnusableError("missing file", f"{path.parent.name}/{path.name[:200]}")
    if not path.is_file():
        raise UnusableError("not a regular file", path.name)
    try:
        return read_at_most(path, limit)
    except LimitError as error:
        raise too_large(limit) from error
    except OSError as error:
        raise UnusableError("unreadable file", f"{path.name}: {error.strerror}") from error


def too_large(limit: int) -> UnusableError:
    return UnusableError("file too large", f"it is over the limit of {limit:,} bytes")
