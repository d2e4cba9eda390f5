"""What SOURCE names: a JSONL file, Parquet on a disk, or a dataset on the Hub."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

from zebra_cot.builders.published.names import find_config, fold
from zebra_cot.builders.published.readers.base import TRACE, InputFile, Reader
from zebra_cot.builders.published.readers.parquet import ParquetReader, config_of_file
from zebra_cot.errors import InputError
from zebra_cot.io.jsonl import Record, read_jsonl
from zebra_cot.io.parquet import check_complete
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
_SUFFIXES = (".jsonl", ".json", ".parquet")
_HUB_ID = re.compile(
    r"(?:https://(?:huggingface|hf)\.co/datasets/|hf://datasets/)?(\w[\w.-]*/\w[\w.-]*)/?", re.A
)
_HUB_CACHE = re.compile(r"/datasets--[^/]+--([^/]+)/snapshots/[^/]+/data/[^/]+$")


@dataclass(frozen=True)
class JsonReader:
    name: str
    path: Path

    def has_layout(self) -> bool:
        records = (item for item in islice(self.read(), 10) if isinstance(item, Record))
        return any(fold(TRACE) in map(fold, record.cells) for record in records)

    def read(self, skip: int = 0, only_splits: bool = False) -> Iterator[Record | Reject]:
        return islice(read_jsonl(self.path, self.name), skip, None)


def hub_id(source: str) -> str | None:
    """The repository that `source` names, unless it is a path or was meant as one."""
    match = _HUB_ID.fullmatch(source)
    path = Path(source)
    if not match or path.exists() or path.suffix.lower() in _SUFFIXES:
        return None
    return match[1]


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
    folder = source if source.is_dir() else source.parent
    places = source, _split_folder(folder)
    outer, files = _named_by_outer(folder), []
    for path in _files_under(source) if source.is_dir() else [source]:
        relative, status = path.relative_to(folder), path.stat()
        name, root = relative.as_posix(), (images or folder).resolve()
        config, reader = None, cast(Reader, JsonReader(name, path))
        if path.suffix.lower() == ".parquet":
            config, reader = _config_of(path), ParquetReader(name, partial(_open_bytes, path))
        else:
            root = (images or path.parent).resolve()
        named = outer | hints_in_path(relative)
        version = f"{status.st_size} {status.st_mtime_ns}"
        files.append(InputFile(name, config, named, reader, version, root, places))
    return files


def check_whole(source: Path, files: Sequence[InputFile], *, read_json: bool = True) -> None:
    """Find a missing or cut file before any work is done. JSON must be read to its end for that."""
    if source.is_dir():
        check_complete(source / file.name for file in files)
    for file in files:
        if not isinstance(file.reader, JsonReader):
            file.reader.has_layout()
        elif read_json:
            records = sum(1 for _ in file.reader.read())
            if not records and len(files) > 1:
                raise InputError(f"{file.name} is empty. Fetch it again, or move it away.")


def _files_under(folder: Path) -> list[Path]:
    """Its Parquet files, and the JSON files that hold the rest of its splits."""
    visible = {
        path: relative
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES and not path.is_dir()
        if "/." not in f"/{(relative := path.relative_to(folder)).as_posix()}"
    }
    tables = [path for path in visible if path.suffix.lower() == ".parquet"]
    outer = _named_by_outer(folder)
    named = {path: outer | hints_in_path(relative) for path, relative in visible.items()}
    if tables:
        # JSON of the same splits is the same rows in another form.
        held = {split for path in tables for split in named[path]}
        others = [path for path in visible if named[path].keys() - held]
    else:
        tables = [path for path in visible if named[path]]
        others = [p for p in visible if tables and not named[p] and p.suffix.lower() == ".jsonl"]
    return tables + [path for path in others if JsonReader(path.name, path).has_layout()]


def _split_folder(folder: Path) -> Path:
    """The one folder round the input that may name its split, as in test/ or test/chess/."""
    folder = folder.resolve()
    return folder.parent if find_config(folder.name) else folder


def _named_by_outer(folder: Path) -> dict[str, str]:
    outer = _split_folder(folder)
    if find_config(without_split_words(outer.name)):  # as in chess_test
        return dict.fromkeys(splits_in(outer.name), outer.name)
    return hints_from_folder(outer) or hints_around(folder)


def _open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def _config_of(path: Path) -> str | None:
    # The file itself may be a link into the Hub cache's nameless blobs.
    path = path.parent.resolve() / path.name
    cached = _HUB_CACHE.search(path.as_posix())
    return find_config(cached[1]) if cached else config_of_file(path)
