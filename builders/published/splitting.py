"""Whether a row in the authors' layout keeps the split that its files state."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from zebra_cot.builders.published import provenance
from zebra_cot.builders.published.conversion import question_key, tidy_columns
from zebra_cot.builders.published.names import UNSORTED, find_config
from zebra_cot.builders.published.readers.base import InputFile, Record
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import is_presplit, stated_split

HELD_OUT = ("validation", "test")


class Splitter:
    """Stated splits are kept, unless the whole input says only "train", as the authors' does.

    `files` are all of the input's, so that no choice of configs moves a row.
    """

    def __init__(self, files: Sequence[InputFile], chosen: Sequence[str]) -> None:
        self._files, self._chosen = files, chosen

    def of_row(self, file: InputFile, where: str, cells: Mapping[str, Any]) -> str | None:
        """None leaves it to the row's hash, or to its export."""
        if (exported := cells.get(provenance.KEY)) is None:
            return self._kept(stated_split(where, cells, file.named))
        stored = provenance.check(exported)["split"]
        if (written := stated_split(where, {"split": cells.get("split")}, {})) not in (
            None,
            stored,
        ):
            raise InputError(
                f"The split of {where} is {written} by its column 'split' and {stored} by its "
                f"{provenance.KEY!r} key. Correct one of them."
            )
        return None

    def of_file(self, file: InputFile) -> str | None:
        """The split of all its rows but exported ones, if its place settles that."""
        return self._kept(next(iter(file.named))) if len(file.named) == 1 else None

    def check_trainable(self, file: InputFile, cells: Mapping[str, Any]) -> None:
        """Refuse a row that is bound for train, if the files hold its question out."""
        if self.held_out and (where := self.held_out.get(self._key(file, cells))):
            raise UnusableError("repeats the question of a held-out row", where)

    @cached_property
    def held_out(self) -> dict[str, str]:
        """The place of each question that the chosen configs' files hold out, by its key."""
        places: dict[str, str] = {}
        for file in self._files:
            is_chosen = not self._chosen or file.config in (None, *self._chosen)
            if is_chosen and any(split in HELD_OUT for split in _stated_in(file)):
                for record in file.reader.read():
                    if isinstance(record, Record):
                        with suppress(UnusableError):  # it is counted when its turn comes
                            cells = tidy_columns(record.cells)
                            if self.of_row(file, record.where, cells) in HELD_OUT:
                                places.setdefault(self._key(file, cells), record.where)
        return places

    @cached_property
    def is_presplit(self) -> bool:
        # Files whose place settles their split come first, as they need not be opened.
        files = sorted(self._files, key=lambda file: len(file.named) != 1)
        places = {place for file in files for place in file.places}
        return is_presplit((split for file in files for split in _stated_in(file)), *places)

    def _key(self, file: InputFile, cells: Mapping[str, Any]) -> str:
        config = file.config or find_config(str(cells.get("config") or ""))
        return question_key(cells, config or next(iter(self._chosen), UNSORTED), file.image_root)

    def _kept(self, split: str | None) -> str | None:
        return None if split == "train" and not self.is_presplit else split


def _stated_in(file: InputFile) -> Iterator[str | None]:
    if len(file.named) == 1:
        yield from file.named
        return
    for record in file.reader.read(only_splits=True):
        if isinstance(record, Record):
            yield stated_split(record.where, record.cells, file.named)
