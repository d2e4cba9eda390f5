"""A row in the authors' layout, as the readers hand it on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from zebra_cot.io.jsonl import Record
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import SplitHints

QUESTION, TRACE, ANSWER = TEXT_COLUMNS = ("Question", "Text Reasoning Trace", "Final Answer")
MAX_IMAGE_BYTES = 64_000_000


class Reader(Protocol):
    def has_layout(self) -> bool:
        """Whether the file is in the authors' layout, by a quick look."""

    def read(self, skip: int = 0, only_splits: bool = False) -> Iterator[Record | Reject]:
        """All but the first `skip`. With `only_splits`, other columns may be left out."""


@dataclass(frozen=True)
class InputFile:
    """`config` and `named` are what the file's place says of its rows' config and split.

    `version` changes when the file does. Image paths start at `image_root`.
    Files of other splits may lie beside the `places`.
    """

    name: str
    config: str | None
    named: SplitHints
    reader: Reader
    version: str
    image_root: Path | None = None
    places: tuple[Path, ...] = ()


def image_bytes(cell: Any, root: Path | None) -> bytes:
    """The picture in a cell: a path, its bytes, or the `{bytes, path}` of `datasets`."""
    if isinstance(cell, dict):
        cell = cell.get("bytes") or cell.get("path")
    if isinstance(cell, str) and root is not None:
        cell = _read_inside(root, cell)
    if not isinstance(cell, bytes):
        raise UnusableError("image cell holds no picture", f"{cell!r:.80}")
    if len(cell) > MAX_IMAGE_BYTES:
        raise UnusableError(f"image is over the limit of {MAX_IMAGE_BYTES:,} bytes")
    return cell


def is_blank(cell: Any) -> bool:
    if isinstance(cell, dict):
        return not (cell.get("bytes") or cell.get("path"))
    return cell in (None, "", b"") or cell != cell  # pandas writes a missing cell as NaN


def _read_inside(root: Path, written: str) -> bytes:
    try:
        path = (root / written.replace("\\", "/")).resolve()
        if not path.is_relative_to(root):
            raise UnusableError("image path leaves the image folder", f"{written:.200}")
        # Opening a pipe or a device could wait for ever.
        if not path.is_file():
            raise UnusableError(
                "image file is missing", f"{written:.200} is not in {root.name}/; see --images"
            )
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_IMAGE_BYTES + 1))
    except UnusableError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        raise UnusableError("image file cannot be read", f"{error!s:.200}") from error
