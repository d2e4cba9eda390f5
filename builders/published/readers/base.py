"""What the readers of the authors' layout share: its columns, and one input file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from zebra_cot.io.entries import Entry
from zebra_cot.io.files import path_inside, read_file, too_large
from zebra_cot.io.limits import MAX_FILE_BYTES
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import SplitHints

QUESTION, TRACE, ANSWER = TEXT_COLUMNS = ("Question", "Text Reasoning Trace", "Final Answer")
SUFFIXES = (".jsonl", ".json", ".parquet")


class FileReader(Protocol):
    def has_layout(self) -> bool:
        """A quick check of whether the file is in the authors' layout."""

    def read(self, skip: int = 0, only_splits: bool = False) -> Iterator[Entry | Reject]:
        """All but the first `skip` rows. With `only_splits`, other columns may be left out."""


@dataclass(frozen=True)
class InputFile:
    """`config` and `split_hints` come from the file's path. `version` changes when the file does.

    Image paths are relative to `image_root`. Other splits are looked for beside the `anchors`.
    """

    name: str
    config: str | None
    split_hints: SplitHints
    reader: FileReader
    version: str
    image_root: Path | None = None
    anchors: tuple[Path, ...] = ()


def image_bytes(cell: Any, root: Path | None) -> bytes:
    """The image in a cell: a path, its bytes, or the `{bytes, path}` of `datasets`."""
    if isinstance(cell, dict):
        cell = cell.get("bytes") or cell.get("path")
    if isinstance(cell, str) and root is not None:
        try:
            return read_file(path_inside(root, cell))
        except UnusableError as error:
            detail = f"{error.detail}; paths start at {root.name}/, or at --images"
            raise UnusableError(error.reason, detail) from error
    if not isinstance(cell, bytes):
        raise UnusableError("image cell holds no picture", f"{cell!r:.80}")
    if len(cell) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    return cell
