"""Finding the input files on a disk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zebra_cot.builders.published.names import find_config
from zebra_cot.builders.published.readers.base import SUFFIXES, TRACE, FileReader, InputFile
from zebra_cot.builders.published.readers.parquet import ParquetReader, config_of_file
from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, normalise_name
from zebra_cot.io.files import find_files, input_folder
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.rejects import Reject
from zebra_cot.io.split_names import (
    hints_around,
    hints_from_folder,
    hints_in_path,
    splits_in,
    without_split_words,
)
from zebra_cot.manifest import MANIFEST_NAME

JSONL_NAME = "zebra_cot.jsonl"
_HUB_CACHE = re.compile(r"/datasets--[^/]+--([^/]+)/snapshots/[^/]+/data/[^/]+$")


@dataclass(frozen=True)
class JsonlReader:
    name: str
    path: Path

    def has_layout(self) -> bool:
        entries = (item for item in islice(self.read(), 10) if isinstance(item, Entry))
        return any(normalise_name(TRACE) in map(normalise_name, entry.fields) for entry in entries)

    def read(self, skip: int = 0, only_splits: bool = False) -> Iterator[Entry | Reject]:
        return islice(read_jsonl(self.path, self.name), skip, None)


def local_files(source: Path, images: Path | None) -> list[InputFile]:
    if not source.exists():
        raise InputError(
            f"{source} does not exist. Give a JSONL file, a Parquet file or folder, "
            "or a Hub id such as ORG/NAME."
        )
    if images is not None and not images.is_dir():
        raise InputError(f"--images takes the folder where image paths start. {images} is not one.")
    source = source.absolute()
    if (source / JSONL_NAME).is_file():
        source /= JSONL_NAME
    if (source / MANIFEST_NAME).exists():
        raise InputError(
            f"{source} is already a Zebra-CoT dataset folder. Open it with load_dataset, "
            "or write the authors' layout with `zebra-cot export`."
        )
    folder = input_folder(source)
    anchors = source, _split_folder(folder)
    outer, files = _outer_hints(folder), []
    for path in _files_under(source) if source.is_dir() else [source]:
        relative, status = path.relative_to(folder), path.stat()
        name, is_parquet = relative.as_posix(), path.suffix.lower() == ".parquet"
        reader: FileReader = ParquetReader(name, path) if is_parquet else JsonlReader(name, path)
        config = _config_of(path) if is_parquet else None
        root = (images or (folder if is_parquet else path.parent)).resolve()
        hints = outer | hints_in_path(relative)
        version = f"{status.st_size} {status.st_mtime_ns}"
        files.append(InputFile(name, config, hints, reader, version, root, anchors))
    return files


def _files_under(folder: Path) -> list[Path]:
    """Its Parquet files, and JSON files for the splits that those lack."""
    visible = find_files(folder, *SUFFIXES)
    tables = [path for path in visible if path.suffix.lower() == ".parquet"]
    outer = _outer_hints(folder)
    hints = {path: outer | hints_in_path(path.relative_to(folder)) for path in visible}
    if tables:
        # JSON for a split that is also there as Parquet is taken to be a copy.
        covered = {split for path in tables for split in hints[path]}
        others = [path for path in visible if hints[path].keys() - covered]
    else:
        tables = [path for path in visible if hints[path]]
        others = [p for p in visible if tables and not hints[p] and p.suffix.lower() == ".jsonl"]
    return tables + [path for path in others if JsonlReader(path.name, path).has_layout()]


def _split_folder(folder: Path) -> Path:
    """The folder containing the input that may name its split, as in test/ or test/chess/."""
    folder = folder.resolve()
    return folder.parent if find_config(folder.name) else folder


def _outer_hints(folder: Path) -> dict[str, str]:
    outer = _split_folder(folder)
    if find_config(without_split_words(outer.name)):  # as in chess_test
        return dict.fromkeys(splits_in(outer.name), outer.name)
    return hints_from_folder(outer) or hints_around(folder)


def _config_of(path: Path) -> str | None:
    # Resolve only the folder: in the Hub cache, the file is a link to a blob named by its hash.
    path = path.parent.resolve() / path.name
    cached = _HUB_CACHE.search(path.as_posix())
    return find_config(cached[1]) if cached else config_of_file(path)
