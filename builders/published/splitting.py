"""Whether a row in the authors' layout keeps the split that its files state."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from zebra_cot.builders.published import provenance
from zebra_cot.builders.published.records import InputFile, Record
from zebra_cot.builders.stated_splits import stated_split
from zebra_cot.errors import InputError


class Splitter:
    """Stated splits are kept, unless the whole input says only "train", as the authors' does.

    `files` are all of the input's, so that no choice of configs moves a row.
    """

    def __init__(self, files: Sequence[InputFile]) -> None:
        self._files = files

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

    @cached_property
    def keeps_train(self) -> bool:
        placed = [file for file in self._files if len(file.named) == 1]
        if any(file.has_held_out_sibling or "train" not in file.named for file in placed):
            return True
        return any(
            stated_split(record.where, record.cells, file.named) not in (None, "train")
            for file in self._files
            if len(file.named) != 1
            for record in file.reader.read(only_splits=True)
            if isinstance(record, Record)
        )

    def _kept(self, split: str | None) -> str | None:
        return None if split == "train" and not self.keeps_train else split
