"""The input of an import or a training stream: its files, and each row's config and split."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from zebra_cot.builders.published import provenance
from zebra_cot.builders.published.conversion import question_key, read_rows
from zebra_cot.builders.published.names import UNSORTED, find_config
from zebra_cot.builders.published.readers.base import InputFile
from zebra_cot.builders.published.readers.hub import hub_errors, hub_files, hub_id
from zebra_cot.builders.published.readers.local import JSONL_NAME, JsonlReader, local_files
from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, is_blank
from zebra_cot.io.parquet import check_complete
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import is_presplit, stated_split

HELD_OUT = ("validation", "test")


class PublishedInput:
    """Files in the authors' layout, on a disk or on the Hub. `chosen` selects configs.

    Stated splits are kept, unless the whole input says only "train", as the authors' does. That
    is judged on `all_files`, so that choosing other configs changes no row's split.
    """

    def __init__(
        self,
        source: str,
        chosen: Sequence[str] = (),
        revision: str | None = None,
        images: Path | None = None,
    ) -> None:
        self.source, self.chosen, self.repository = source, chosen, hub_id(source)
        if self.repository and images is not None:
            raise InputError(f"--images is for files on a disk, and {source} is not a path.")
        if not self.repository and revision is not None:
            raise InputError(f"--revision is for a Hub id, and {source} is a path.")
        with self.errors():
            repository = self.repository
            files = (
                hub_files(repository, revision) if repository else local_files(Path(source), images)
            )
        if not files:
            raise InputError(
                f"{source} holds no Parquet file, no {JSONL_NAME} and no file such as train.jsonl. "
                "For a JSONL file of another name, give the file itself."
            )
        self.all_files = self.files = files
        if chosen and (available := sorted({file.config for file in files if file.config})):
            if missing := [config for config in chosen if config not in available]:
                raise InputError(
                    f"{source} has no {missing[0]}. Choose from: {', '.join(available)}."
                )
            self.files = [file for file in files if file.config in chosen]

    def errors(self) -> AbstractContextManager[None]:
        """Wrap all reading in this, to explain the Hub's errors."""
        return hub_errors(self.repository) if self.repository else nullcontext()

    def check_not_truncated(self, *, read_json: bool = True) -> None:
        """Find missing or truncated local files early. JSON must be read to its end for that."""
        if Path(self.source).is_dir():
            check_complete(Path(self.source, file.name) for file in self.files)
        for file in () if self.repository else self.files:
            if not isinstance(file.reader, JsonlReader):
                file.reader.has_layout()
            elif read_json and not sum(1 for _ in file.reader.read()) and len(self.files) > 1:
                raise InputError(f"{file.name} is empty. Download it again, or move it away.")

    def config_of(self, file: InputFile, cells: Mapping[str, Any]) -> str:
        """By the file's path, or else the row's `config` column, or else the one chosen."""
        if name := file.config or ("" if is_blank(cells.get("config")) else str(cells["config"])):
            return find_config(name) or name
        if len(self.chosen) > 1:
            raise UnusableError("row names no config", "give one --config, not several")
        return next(iter(self.chosen), UNSORTED)

    def split_of_row(self, file: InputFile, entry: Entry) -> str | None:
        """The stated split. None means by hash, or for an exported row the split stored in it."""
        where, cells = entry.where, entry.fields
        if (exported := cells.get(provenance.KEY)) is None:
            return self._kept(stated_split(where, cells, file.split_hints))
        stored = provenance.check(exported)["split"]
        written = stated_split(where, {"split": cells.get("split")}, {})
        if written not in (None, stored):
            raise InputError(
                f"The split of {where} is {written} by its column 'split' and {stored} by its "
                f"{provenance.KEY!r} key. Correct one of them."
            )
        return None

    def split_of_file(self, file: InputFile) -> str | None:
        """The split that the file's path gives its rows, if any. Exported rows keep their own."""
        return self._kept(next(iter(file.split_hints))) if len(file.split_hints) == 1 else None

    def check_trainable(self, file: InputFile, cells: Mapping[str, Any]) -> None:
        """Reject a training row whose question is also in a held-out split."""
        if self.held_out and (where := self.held_out.get(self._key(file, cells))):
            raise UnusableError("repeats the question of a held-out row", where)

    @cached_property
    def held_out(self) -> dict[str, str]:
        """For each held-out question of the chosen configs, its hash and where it is."""
        locations: dict[str, str] = {}
        for file in self.all_files:
            is_chosen = not self.chosen or file.config in (None, *self.chosen)
            if is_chosen and any(split in HELD_OUT for split in _stated_splits(file)):
                for entry in read_rows(file):
                    if isinstance(entry, Entry):
                        with suppress(UnusableError):  # it is counted later, when imported
                            if self.split_of_row(file, entry) in HELD_OUT:
                                locations.setdefault(self._key(file, entry.fields), entry.where)
        return locations

    @cached_property
    def is_presplit(self) -> bool:
        # Files whose path gives their split come first, as they need not be opened.
        files = sorted(self.all_files, key=lambda file: len(file.split_hints) != 1)
        anchors = {anchor for file in files for anchor in file.anchors}
        return is_presplit((split for file in files for split in _stated_splits(file)), *anchors)

    def _key(self, file: InputFile, cells: Mapping[str, Any]) -> str:
        # Not `config_of`, which may raise: a held-out row counts even if it cannot be imported.
        config = file.config or find_config(str(cells.get("config") or ""))
        return question_key(cells, config or next(iter(self.chosen), UNSORTED), file.image_root)

    def _kept(self, split: str | None) -> str | None:
        return None if split == "train" and not self.is_presplit else split


def _stated_splits(file: InputFile) -> Iterator[str | None]:
    if len(file.split_hints) == 1:
        yield from file.split_hints
        return
    for entry in file.reader.read(only_splits=True):
        if isinstance(entry, Entry):
            yield stated_split(entry.where, entry.fields, file.split_hints)
