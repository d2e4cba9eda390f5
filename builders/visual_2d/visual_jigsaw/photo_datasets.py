"""The photographs in a `datasets` dataset, on disk or on the Hub."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from zebra_cot.builders.visual_2d.visual_jigsaw.photo_folders import (
    PhotoFile,
    stated_splits,
)
from zebra_cot.errors import InputError
from zebra_cot.io.entries import round_robin
from zebra_cot.io.files import find_files, input_folder, path_inside, read_file, too_large
from zebra_cot.io.limits import MAX_FILE_BYTES
from zebra_cot.io.parquet import check_parquet_under
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import (
    HELD_OUT_FIRST,
    is_presplit,
    is_split_column,
    most_held_out,
    splits_in,
    stated_split,
)

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class DatasetSplit(NamedTuple):
    """A split of the `datasets` dataset: its own name, and which of our splits that is, if any."""

    name: str
    split: str | None
    rows: Any


def is_dataset(path: Path) -> bool:
    if not path.exists():
        # "photos/cats" is a mistyped path, not a Hub id, if there is a folder "photos".
        return bool(HUB_ID.fullmatch(path.as_posix())) and not path.parent.exists()
    return bool(_data_files(path))


def _data_files(path: Path) -> list[Path]:
    # An image folder may keep its captions in metadata.parquet.
    return [file for file in find_files(path, ".parquet", ".arrow") if file.stem != "metadata"]


def dataset_splits(path: Path) -> set[str | None]:
    """The stated splits. They include None if some rows state none, or do so in a column."""
    with _dataset_errors(path):
        return {
            None if any(map(is_split_column, part.rows.features or ())) else part.split
            for part in _open(path)
        }


def dataset_photos(path: Path) -> Iterator[PhotoFile]:
    """The splits are interleaved, so that --rows need not stream one whole to reach the next."""
    with _dataset_errors(path):
        parts = sorted(_open(path), key=lambda part: HELD_OUT_FIRST.index(part.split))
        is_split = any(part.split for part in parts) or is_presplit(
            (split for part in parts for split in _column_splits(part)), path
        )
        yield from round_robin(_part_photos(path, part, is_split) for part in parts)


@contextmanager
def _dataset_errors(path: Path) -> Iterator[None]:
    from datasets.exceptions import DatasetsError
    from huggingface_hub.utils import httpx

    try:
        yield
    except InputError:
        raise
    except (DatasetsError, OSError, ValueError, httpx.HTTPError, pa.ArrowException) as error:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        if path.exists():
            raise InputError(f"Cannot read the dataset {path}: {cause}.") from error
        raise InputError(
            f"{path} is not a path here, and reading it from the Hub failed ({cause}). Check the "
            "spelling and `hf auth login`, or download the files you want and give their folder."
        ) from error


def _open(path: Path) -> list[DatasetSplit]:
    import datasets  # slow to import, and not needed for a plain folder

    check_parquet_under(path)
    if (path / "dataset_dict.json").exists():
        return _named_parts(datasets.load_from_disk(str(path)))
    if (path / "state.json").exists():
        split = stated_splits(path, [path / "state.json"])[path / "state.json"]
        return [DatasetSplit(path.resolve().name, split, datasets.load_from_disk(str(path)))]
    if not path.exists() or (path / "README.md").exists():
        # A bare name such as "json" would be taken for one of the library's own builders.
        name = str(path.resolve()) if path.exists() else path.as_posix()
        return _named_parts(datasets.load_dataset(name, streaming=True))
    # The library's own file patterns would miss a Test.parquet beside train.parquet.
    files: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for file, split in stated_splits(path, _data_files(path)).items():
        files[split, file.suffix[1:].lower()].append(glob.escape(str(file)))
    load = partial(datasets.load_dataset, split="train", streaming=True)
    return [
        DatasetSplit(split or "train", split, load(kind, data_files=names))
        for (split, kind), names in files.items()
    ]


def _named_parts(dataset: Mapping[str, Any]) -> list[DatasetSplit]:
    splits = {name: most_held_out(*splits_in(name)) for name in dataset}
    is_split = is_presplit(splits.values())
    return [
        DatasetSplit(name, splits[name] if is_split else None, rows)
        for name, rows in dataset.items()
    ]


def _column_splits(part: DatasetSplit) -> Iterator[str | None]:
    if columns := [*filter(is_split_column, part.rows.features or ())]:
        for number, row in enumerate(part.rows.select_columns(columns)):
            yield _column_split(part, number, row)


def _column_split(part: DatasetSplit, number: int, row: Mapping[str, Any]) -> str | None:
    labels = {name: _label(part.rows.features[name], cell) for name, cell in row.items()}
    return stated_split(f"{part.name} row {number}", labels, {})


def _part_photos(path: Path, part: DatasetSplit, is_split: bool) -> Iterator[PhotoFile]:
    from datasets import Image

    features = part.rows.features or {}
    columns = [name for name, feature in features.items() if isinstance(feature, Image)]
    if "image" in columns:
        columns = ["image"]
    if len(columns) != 1:
        raise InputError(
            f"{path} needs one Image column, or one named 'image', but its columns are "
            f"{list(features)}. Rename the right one, or cast it to datasets.Image()."
        )
    # Decoding is left to us, so that a damaged image is only a reject, and paths are checked.
    kept = [*columns, *filter(is_split_column, features)]
    cells = part.rows.select_columns(kept).cast_column(columns[0], Image(decode=False))
    for number, row in enumerate(cells):
        read = partial(_read, path, row.pop(columns[0]) or {})
        split = most_held_out(_column_split(part, number, row), part.split)
        yield PhotoFile(f"{part.name} row {number}", split if is_split else None, read)


def _label(feature: Any, cell: Any) -> Any:
    from datasets import ClassLabel

    return dict(enumerate(feature.names)).get(cell) if isinstance(feature, ClassLabel) else cell


def _read(path: Path, cell: Mapping[str, Any]) -> bytes:
    if cell.get("bytes"):
        return bytes(cell["bytes"])
    if not cell.get("path"):
        raise UnusableError("missing file", "the cell is empty")
    if path.exists():
        return read_file(path_inside(input_folder(path), cell["path"]))
    # A streamed image folder gives URLs. Allow only those in its own repository, zipped or not.
    own = rf"(zip://[^:]+::)?hf://datasets/{re.escape(path.as_posix())}@\w+/[^:]+"
    if not re.fullmatch(own, cell["path"]) or ".." in cell["path"].split("/"):
        raise UnusableError("path leaves its folder", ascii(cell["path"][:200]))
    import fsspec

    try:
        with fsspec.open(cell["path"]) as file:
            data = bytes(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise UnusableError("unreadable file", str(error)[:200]) from error
    if len(data) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    return data
