"""An export's folder, which may also hold files that are not ours to touch.

Images are named after their bytes. So no text of a row reaches a path, a picture that many rows
share is stored once, and new images can join the old before any JSONL file is replaced.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from zebra_cot.builders.published.provenance import FORMAT_VERSION, image_hash
from zebra_cot.builders.published.readers.local import JSONL_NAME
from zebra_cot.builders.storage.staging import staging_folder
from zebra_cot.errors import InputError
from zebra_cot.hashing import file_hash
from zebra_cot.io.atomic import write_json
from zebra_cot.io.images import open_image
from zebra_cot.splits import SPLITS

_IMAGE_NAME = re.compile(r'/([0-9a-f]{2}/[0-9a-f]{32}\.[a-z]{3,4})"')


class ExportFolder:
    """A receipt beside `jsonl` holds the hashes of the JSONL files, by which we know them again."""

    def __init__(self, jsonl: Path) -> None:
        self._folder = jsonl.parent
        self._jsonl = jsonl
        # Exports that share a folder keep their images apart, so that one cannot outdate another's.
        self._images = "images" if jsonl.name == JSONL_NAME else f"{jsonl.stem}_images"
        self._receipt = jsonl.with_suffix(".export.json")
        self.split_files = {split: jsonl.with_suffix(f".{split}.jsonl") for split in SPLITS}
        self._files: dict[str, IO[str]] = {}
        self._open = ExitStack()

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Take lines and images, and publish them if the block ends without an error."""
        if self._folder.is_file():
            raise InputError(f"{self._folder} is a file. --out takes a folder.")
        self._earlier_files()
        with staging_folder(self._folder) as self._staging:
            with self._open:
                yield
            self._publish()

    def add_image(self, data: bytes) -> str:
        """Store a picture, and give its path from the JSONL's folder."""
        kind = str(open_image(data).format).lower()
        name, suffix = image_hash(data)[:32], "jpg" if kind in ("jpeg", "mpo") else kind
        relative = f"{self._images}/{name[:2]}/{name}.{suffix}"
        path = self._staging / relative
        if not path.exists():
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

    def _earlier_files(self) -> dict[str, str]:
        """The JSONL files of an earlier export, with their hashes. Any other is refused."""
        try:
            receipt = json.loads(self._receipt.read_bytes()) if self._receipt.exists() else None
            is_newer = receipt is not None and receipt["format_version"] > FORMAT_VERSION
            ours = set() if receipt is None or is_newer else set(receipt["sha256"])
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            raise _not_ours(self._receipt) from error
        if is_newer:
            raise InputError(f"A later release wrote {self._receipt}. Upgrade zebra-cot.")
        earlier = {}
        for path in (self._jsonl, *self.split_files.values()):
            if path.exists() or path.is_symlink():
                if not (ours and path.is_file() and (found := file_hash(path)) in ours):
                    raise _not_ours(path)
                earlier[path.name] = found
        return earlier

    def _publish(self) -> None:
        earlier = self._earlier_files()
        for _, target in self._staged_images():
            if (target.exists() or target.is_symlink()) and not _is_our_image(target):
                raise _not_ours(target)
        with tempfile.TemporaryFile("w+", encoding="utf-8") as outdated:
            if self._jsonl.name in earlier:
                outdated.writelines(f"{path}\n" for path in self._outdated_images())
            for staged, target in self._staged_images():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staged, target)
            hashes = [file_hash(self._staging / name) for name in self._files]
            # If we are killed in the next lines, the receipt still covers every file there.
            self._write_receipt([*earlier.values(), *hashes])
            for name in self._files:
                (self._staging / name).replace(self._folder / name)
            for name in earlier.keys() - self._files.keys():
                (self._folder / name).unlink()
            self._write_receipt(hashes)
            outdated.seek(0)
            for line in outdated:
                if _is_our_image(path := self._folder / line.strip()):
                    path.unlink()

    def _staged_images(self) -> Iterator[tuple[Path, Path]]:
        for bucket in (self._staging / self._images).glob("*"):
            for staged in bucket.iterdir():
                yield staged, self._folder / staged.relative_to(self._staging)

    def _outdated_images(self) -> Iterator[str]:
        with self._jsonl.open(encoding="utf-8") as lines:
            for line in lines:
                paths = (f"{self._images}/{name}" for name in _IMAGE_NAME.findall(line))
                yield from (path for path in paths if not (self._staging / path).exists())

    def _write_receipt(self, hashes: list[str]) -> None:
        write_json(self._receipt, {"format_version": FORMAT_VERSION, "sha256": hashes})


def _is_our_image(path: Path) -> bool:
    return path.is_file() and file_hash(path)[:32] == path.stem


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} was not written by `zebra-cot export`, or was changed since. "
        "Move it, or choose another --out."
    )
