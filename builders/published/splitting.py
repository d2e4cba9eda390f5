"""Choosing the split of an imported row: the one that its files state, or else by hash."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from zebra_cot.builders.published import provenance
from zebra_cot.builders.published.conversion import normalise_columns, question_key
from zebra_cot.builders.published.names import UNSORTED, find_config
from zebra_cot.builders.published.readers.base import InputFile
from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import is_presplit, stated_split

HELD_OUT = ("validation", "test")


class Splitter:
    """Stated splits are kept, unless the whole input says only "train", as the authors' does.

    `files` are all the input's files, so that choosing other configs changes no row's split.
    """

    def __init__(self, files: Sequence[InputFile], chosen: Sequence[str]) -> None:
        self._files, self._chosen = files, chosen

    def of_row(self, file: InputFile, where: str, cells: Mapping[str, Any]) -> str | None:
        """The stated split. None means by hash, or for an exported row the split stored in it."""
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

    def of_file(self, file: InputFile) -> str | None:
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
        for file in self._files:
            is_chosen = not self._chosen or file.config in (None, *self._chosen)
            if is_chosen and any(split in HELD_OUT for split in _stated_splits(file)):
                for entry in file.reader.read():
                    if isinstance(entry, Entry):
                        with suppress(UnusableError):  # it is counted later, when imported
                            cells = normalise_columns(entry.fields)
                            if self.of_row(file, entry.where, cells) in HELD_OUT:
                                locations.setdefault(self._key(file, cells), entry.where)
        return locations

    @cached_property
    def is_presplit(self) -> bool:
        # Files whose path gives their split come first, as they need not be opened.
        files = sorted(self._files, key=lambda file: len(file.split_hints) != 1)
        anchors = {anchor for file in files for anchor in file.anchors}
        return is_presplit((split for file in files for split in _stated_splits(file)), *anchors)

    def _key(self, file: InputFile, cells: Mapping[str, Any]) -> str:
        config = file.config or find_config(str(cells.get("config") or ""))
        return question_key(cells, config or next(iter(self._chosen), UNSORTED), file.image_root)

    def _kept(self, split: str | None) -> str | None:
        return None if split == "train" and not self.is_presplit else split


def _stated_splits(file: InputFile) -> Iterator[str | None]:
    if len(file.split_hints) == 1:
        yield from file.split_hints
        return
    for entry in file.reader.read(only_splits=True):
        if isinstance(entry, Entry):
            yield stated_split(entry.where, entry.fields, file.split_hints)
