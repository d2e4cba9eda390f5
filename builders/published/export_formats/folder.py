"""An export's folder, which may also hold the user's own files.

Images are named by their hash. So no text of a row reaches a path, a picture that many rows
share is stored once, and new images can join the old before any JSONL file is replaced.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from zebra_cot.builders.published.provenance import FORMAT_VERSION, image_hash
from zebra_cot.builders.published.readers.local import JSONL_NAME
from zebra_cot.hashing import digest, file_hash
from zebra_cot.io.atomic import write_json
from zebra_cot.io.images import open_image
from zebra_cot.io.output_folders.folder import OutputFolder
from zebra_cot.io.output_folders.formats import read_in_format
from zebra_cot.splits import SPLITS

_HEADER = {"format_version": FORMAT_VERSION}
_IMAGE_NAME = re.compile(r'/([0-9a-f]{2}/[0-9a-f]{32}\.[a-z]{3,4})"')


class ExportFolder(OutputFolder):
    """NAME.export.json holds the hashes of the JSONL files, which show that they are ours."""

    writer = "zebra-cot export (or has been edited since)"

    def __init__(self, jsonl: Path) -> None:
        super().__init__(jsonl.parent)
        # Exports that share a folder have separate locks and image folders.
        self.name = f"export-{digest(jsonl.name)}"
        self._images = "images" if jsonl.name == JSONL_NAME else f"{jsonl.stem}_images"
        self._jsonl = jsonl
        self._checksums = jsonl.with_suffix(".export.json")
        self.split_files = {split: jsonl.with_suffix(f".{split}.jsonl") for split in SPLITS}
        self._files: dict[str, IO[str]] = {}
        self._open = ExitStack()

    def foreign_files(self) -> Iterator[Path]:
        stored = read_in_format(self._checksums, _HEADER) or {}
        ours = stored["sha256"] if isinstance(stored.get("sha256"), list) else []
        for path in self.old_files():
            if not ours or not (path == self._checksums or _has_hash(path, ours)):
                yield path

    def old_files(self) -> Iterable[Path]:
        return filter(os.path.lexists, (self._checksums, self._jsonl, *self.split_files.values()))

    def is_entry_point(self, path: Path) -> bool:
        return path.suffix.lower() == ".jsonl"

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Take lines and images, and publish them if the block ends without an error."""
        with self.locked(), tempfile.TemporaryFile("w+", encoding="utf-8") as outdated:
            with self.replacing() as self._staging:
                with self._open:
                    yield
                hashes = [file_hash(self._staging / name) for name in self._files]
                write_json(self._staging / self._checksums.name, {**_HEADER, "sha256": hashes})
                # There may be millions of images, so they are listed on disk and moved one by one.
                outdated.writelines(f"{path}\n" for path in self._outdated_images())
                self._move_images()
            outdated.seek(0)
            for line in outdated:
                if _is_our_image(path := self.path / line.strip()):
                    path.unlink()

    def add_image(self, data: bytes) -> str:
        """Store a picture, and give its path relative to the JSONL's folder."""
        kind = str(open_image(data).format).lower()
        name, suffix = image_hash(data)[:32], "jpg" if kind in ("jpeg", "mpo") else kind
        relative = f"{self._images}/{name[:2]}/{name}.{suffix}"
        path = self._staging / relative
        if not path.exists():
            if os.path.lexists(target := self.path / relative) and not _is_our_image(target):
                self.refuse([target])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return relative

    def add_line(self, cells: Mapping[str, Any], split: str) -> None:
        line = json.dumps(cells) + "\n"
        for name in (self._jsonl.name, self.split_files[split].name):
            if name not in self._files:
                file = (self._staging / name).open("w", encoding="utf-8", newline="\n")
                self._files[name] = self._open.enter_context(file)
            self._files[name].write(line)

    def _move_images(self) -> None:
        for bucket in (self._staging / self._images).glob("*"):
            (target := self.path / self._images / bucket.name).mkdir(parents=True, exist_ok=True)
            for staged in bucket.iterdir():
                shutil.move(staged, target / staged.name)

    def _outdated_images(self) -> Iterator[str]:
        if not self._jsonl.is_file():
            return
        with self._jsonl.open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                paths = (f"{self._images}/{name}" for name in _IMAGE_NAME.findall(line))
                yield from (path for path in paths if not (self._staging / path).exists())


def _is_our_image(path: Path) -> bool:
    return path.is_file() and file_hash(path)[:32] == path.stem


def _has_hash(path: Path, hashes: list[str]) -> bool:
    return path.is_file() and file_hash(path) in hashes
