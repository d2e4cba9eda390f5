"""Rows in the authors' layout as streams, converted and split as `import` would, for training."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import datasets

from zebra_cot.builders.published.conversion import Credit, convert, normalise_columns
from zebra_cot.builders.published.importing import PUBLISHED_LICENSE, choose_files
from zebra_cot.builders.published.names import UNSORTED, find_config, require_config
from zebra_cot.builders.published.readers.base import InputFile
from zebra_cot.builders.published.readers.hub import hub_errors, hub_files
from zebra_cot.builders.published.readers.local import (
    JsonlReader,
    check_not_truncated,
    hub_id,
    local_files,
)
from zebra_cot.builders.published.splitting import Splitter
from zebra_cot.errors import InputError, check_known
from zebra_cot.io.entries import Entry, is_blank
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.rows import row_features
from zebra_cot.splits import SPLIT_METHOD_COLUMNS, SPLITS
from zebra_cot.subdomains import PUBLISHED_DATASET

COLUMNS = ("id", "messages", "images", *SPLIT_METHOD_COLUMNS, "unusable")
# Only this many files are opened to tell the layout, since each costs a request to the Hub.
FILES_TRIED = 3


def is_published(source: str) -> bool:
    if hub_id(source) == PUBLISHED_DATASET or Path(source).is_file():
        return True
    try:
        files = _files(source)
    except InputError:
        return False  # left to `datasets`, which loads it or gives its own error
    with _source_errors(source):
        return any(file.reader.has_layout() for file in files[:FILES_TRIED])


def stream_published(
    source: str, configs: Sequence[str], split: str
) -> dict[str, datasets.IterableDataset]:
    """A stream for each of `configs`, or else for each config that the files' paths name.

    In the train split, a row that cannot be used has only "unusable": where it is, and why.
    """
    check_known("split", split, SPLITS)
    names = {require_config(name): name for name in configs}
    files = _files(source)
    splitter, files = Splitter(files, list(names)), choose_files(source, files, list(names))
    if not hub_id(source):
        check_not_truncated(Path(source), files)
    if split == "train":
        with _source_errors(source):
            _ = splitter.held_out  # cached now, so that each data loader worker need not compute it
    text = datasets.Value("string")
    features = datasets.Features({name: row_features().get(name, text) for name in COLUMNS})
    streams = {}
    wanted: list[str | None] = [*names] or [*dict.fromkeys(file.config for file in files)]
    for config in wanted:
        own = [file for file in files if file.config == config] or files
        with _source_errors(source):
            own = [file for file in own if _may_hold(file, split, splitter)]
        if not own:
            if names:
                raise InputError(f"The files of {source} give {config} no {split} split.")
            continue
        # `datasets` shards the stream over list arguments, so only `files` may be a list.
        settings = {"source": source, "chosen": tuple(names), "config": config, "split": split}
        generate = partial(_rows, splitter)
        streams[names.get(config or "", config or UNSORTED)] = (
            datasets.IterableDataset.from_generator(generate, features, {"files": own, **settings})
        )
    if not streams:
        raise InputError(f"The files of {source} state splits, and {split} is not among them.")
    return streams


def _files(source: str) -> list[InputFile]:
    if repository := hub_id(source):
        with hub_errors(repository):
            return hub_files(repository, None)[0]
    return local_files(Path(source), None)


def _source_errors(source: str) -> AbstractContextManager[None]:
    return hub_errors(source) if hub_id(source) else nullcontext()


def _may_hold(file: InputFile, split: str, splitter: Splitter) -> bool:
    # The lines of an export keep their split, whatever their file is called.
    return isinstance(file.reader, JsonlReader) or splitter.of_file(file) in (None, split)


def _config_of(cells: dict[str, Any], chosen: Sequence[str]) -> str:
    if not is_blank(name := cells.get("config")):
        return find_config(str(name)) or str(name)
    if len(chosen) > 1:
        raise UnusableError("row names no config, and several were chosen")
    return next(iter(chosen), UNSORTED)


def _rows(
    splitter: Splitter,
    files: Sequence[InputFile],
    source: str,
    chosen: Sequence[str],
    config: str | None,
    split: str,
) -> Iterator[dict[str, Any]]:
    credit = Credit(hub_id(source) or PUBLISHED_DATASET, PUBLISHED_LICENSE)
    for file in files:
        # Several streams may read one file. Only the first reports rejects that have no config.
        owner = file.config or next(iter(chosen), None)
        with _source_errors(source):
            for entry in file.reader.read():
                found = owner
                if isinstance(entry, Entry):
                    try:
                        cells = normalise_columns(entry.fields)
                        named = file.config or _config_of(cells, chosen)
                        if config not in (None, named):
                            continue
                        found = config
                        stated = splitter.of_row(file, entry.where, cells)
                        if stated not in (None, split):
                            continue
                        converted = convert(cells, named, file.image_root, credit, stated)
                        if converted.split == split == "train":
                            splitter.check_trainable(file, cells)
                    except UnusableError as error:
                        entry = error.at(entry.where)
                    else:
                        if converted.split == split:
                            yield {name: dict(converted.row).get(name) for name in COLUMNS}
                if isinstance(entry, Reject) and found == config and split == "train":
                    yield dict.fromkeys(COLUMNS) | {"unusable": f"{entry.where}: {entry.reason}"}
