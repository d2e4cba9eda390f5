"""Rows in the authors' layout as streams, converted and split as `import` would, for training."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import datasets

from zebra_cot.builders.published.conversion import Credit, convert, read_rows
from zebra_cot.builders.published.import_command import PUBLISHED_LICENSE
from zebra_cot.builders.published.input import PublishedInput
from zebra_cot.builders.published.names import UNSORTED, require_config
from zebra_cot.builders.published.readers.base import InputFile
from zebra_cot.builders.published.readers.hub import hub_id
from zebra_cot.builders.published.readers.local import (
    JsonlReader,
)
from zebra_cot.errors import InputError, check_known
from zebra_cot.io.entries import Entry
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.rows import row_features
from zebra_cot.splits import SPLIT_METHOD_COLUMNS, SPLITS
from zebra_cot.subdomains import PUBLISHED_DATASET

COLUMNS = ("id", "messages", "images", "steps", *SPLIT_METHOD_COLUMNS, "unusable")
# Only this many files are opened to tell the layout, since each costs a request to the Hub.
FILES_TRIED = 3


def is_published(source: str) -> bool:
    if hub_id(source) == PUBLISHED_DATASET or Path(source).is_file():
        return True
    try:
        inputs = PublishedInput(source)
    except InputError:
        return False  # left to `datasets`, which loads it or gives its own error
    with inputs.errors():
        return any(file.reader.has_layout() for file in inputs.files[:FILES_TRIED])


def stream_published(
    source: str, configs: Sequence[str], split: str
) -> dict[str, datasets.IterableDataset]:
    """A stream for each of `configs`, or else for each config that the files' paths name.

    In the train split, a row that cannot be used has only "unusable": where it is, and why.
    """
    check_known("split", split, SPLITS)
    names = {require_config(name): name for name in configs}
    inputs = PublishedInput(source, list(names))
    inputs.check_not_truncated()
    if split == "train":
        with inputs.errors():
            _ = inputs.held_out  # cached now, so that each data loader worker need not compute it
    text = datasets.Value("string")
    features = datasets.Features({name: row_features().get(name, text) for name in COLUMNS})
    streams = {}
    wanted: list[str | None] = [*names] or [*dict.fromkeys(file.config for file in inputs.files)]
    for config in wanted:
        own = [file for file in inputs.files if file.config == config] or inputs.files
        with inputs.errors():
            own = [file for file in own if _may_hold(file, split, inputs)]
        if not own:
            if names:
                raise InputError(f"The files of {source} give {config} no {split} split.")
            continue
        # `datasets` shards a stream over the lists among these keyword arguments.
        stream = datasets.IterableDataset.from_generator(
            partial(_rows, inputs), features, {"files": own, "config": config, "split": split}
        )
        streams[names.get(config or "", config or UNSORTED)] = stream
    if not streams:
        raise InputError(f"The files of {source} state splits, and {split} is not among them.")
    return streams


def _may_hold(file: InputFile, split: str, inputs: PublishedInput) -> bool:
    # The lines of an export keep their split, whatever their file is called.
    return isinstance(file.reader, JsonlReader) or inputs.split_of_file(file) in (None, split)


def _rows(
    inputs: PublishedInput, files: Sequence[InputFile], config: str | None, split: str
) -> Iterator[dict[str, Any]]:
    credit = Credit(inputs.repository or PUBLISHED_DATASET, PUBLISHED_LICENSE)
    for file in files:
        # Several streams may read one file. Only the first reports rejects that have no config.
        owner = file.config or next(iter(inputs.chosen), None)
        with inputs.errors():
            for entry in read_rows(file):
                found = owner
                if isinstance(entry, Entry):
                    try:
                        cells = entry.fields
                        named = inputs.config_of(file, cells)
                        if config not in (None, named):
                            continue
                        found = config
                        stated = inputs.split_of_row(file, entry)
                        if stated not in (None, split):
                            continue
                        converted = convert(cells, named, file.image_root, credit, stated)
                        if converted.split == split == "train":
                            inputs.check_trainable(file, cells)
                    except UnusableError as error:
                        entry = error.at(entry.where)
                    else:
                        if converted.split == split:
                            yield {name: dict(converted.row).get(name) for name in COLUMNS}
                if isinstance(entry, Reject) and found == config and split == "train":
                    yield dict.fromkeys(COLUMNS) | {"unusable": f"{entry.where}: {entry.reason}"}
