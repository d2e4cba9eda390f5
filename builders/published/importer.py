"""The import's main loop: converting rows, applying --limit, and checkpointing to resume."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from zebra_cot.builders.published import provenance
from zebra_cot.builders.published.conversion import ConvertedRow, Credit, convert, read_rows
from zebra_cot.builders.published.input import PublishedInput
from zebra_cot.builders.published.names import find_config
from zebra_cot.builders.published.readers.base import InputFile
from zebra_cot.builders.storage.resuming import ResumableUpdate
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.entries import Entry
from zebra_cot.io.on_disk import DiskDict
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.manifest import check_config_name
from zebra_cot.splits import SPLITS


class Importer:
    """`notes` counts rows by irregularity. `limit` caps each stated split of a config."""

    def __init__(
        self,
        update: ResumableUpdate,
        inputs: PublishedInput,
        limit: int | None,
        credit: Credit,
        seen: DiskDict,
    ) -> None:
        self._update, self._inputs, self._seen = update, inputs, seen
        self._limit, self._credit = limit, credit
        # Held-out files first, so that of two duplicate rows the held-out one is kept.
        self._files = sorted(inputs.files, key=lambda file: file.split_hints.keys() <= {"train"})
        # While these files are unchanged, a resumed import need not look for held-out rows again.
        others = [file for file in self._files if list(file.split_hints) != ["train"]]
        self._held_out_files = digest([(file.name, file.version) for file in others])
        self._row_counts: Counter[str] = Counter()
        self._skipped_configs: set[str] = set()
        self._first_reject: Reject | None = None
        self.notes: Counter[str] = Counter()
        self.answer_types: Counter[str] = Counter()

    def run(self, bar: "tqdm[Any]") -> None:
        """A checkpoint follows each file and each full shard."""
        first, skip = self._resume()
        for index, file in enumerate(self._files[first:], first):
            if not self._has_enough(file):
                for done, entry in enumerate(read_rows(file, skip), skip + 1):
                    self._import_row(entry, file)
                    bar.update()
                    if self._has_enough(file):
                        break
                    if self._update.has_filled_a_shard:
                        self._checkpoint(index, done)
            if index + 1 < len(self._files):
                self._checkpoint(index + 1, 0)
            skip = 0

    def explain_no_rows(self, folder: Path) -> str:
        if first := self._first_reject:
            detail = f" ({first.detail})" if first.detail else ""
            counts = self._update.report.describe(folder)
            return f"First, {first.where}: {first.reason}{detail}. {counts}"
        if self._skipped_configs:
            return f"For --config, choose from: {', '.join(sorted(self._skipped_configs))}."
        return "It is empty."

    def _checkpoint(self, index: int, done: int) -> None:
        counts = [self._row_counts, self.notes, self.answer_types]
        fingerprint = self._fingerprint(index, done)
        progress = {"place": [index, done], "basis": fingerprint, "counts": counts}
        self._update.checkpoint(
            progress | {"held_out": self._inputs.held_out, "inputs": self._held_out_files}
        )

    def _resume(self) -> tuple[int, int]:
        """The index of the file to resume at, and how many of its rows are done."""
        saved = self._update.restore(
            lambda old: (
                old["basis"] == self._fingerprint(*old["place"])
                and (
                    old["inputs"] == self._held_out_files
                    or old["held_out"] == self._inputs.held_out
                )
            )
        )
        if saved is None:
            return 0, 0
        self._inputs.held_out = saved["held_out"]
        self._row_counts, self.notes, self.answer_types = map(Counter, saved["counts"])
        with self._update.log.open(encoding="utf-8") as lines:
            for line in lines:
                self._remember(*json.loads(line))
        index, done = saved["place"]
        return index, done

    def _fingerprint(self, index: int, done: int) -> str:
        """A hash of all that the rows so far depend on. Later files may change before a resume."""
        read = [(file.name, file.version) for file in self._files[: index + bool(done)]]
        credit = self._credit.source, self._credit.license
        return digest(read, credit, str(self._files[0].image_root), self._inputs.is_presplit)

    def _import_row(self, entry: Entry | Reject, file: InputFile) -> None:
        if isinstance(entry, Reject):
            self._reject(file.config, entry)
            return
        config, cells = file.config, entry.fields
        try:
            config = _checked_config(self._inputs.config_of(file, cells), cells)
            if self._inputs.chosen and config not in self._inputs.chosen:
                self._skipped_configs.add(config)
                return
            stated = self._inputs.split_of_row(file, entry)
            if self._is_full(config, stated):
                return
            converted = convert(cells, config, file.image_root, self._credit, stated)
            if converted.split == "train":
                self._inputs.check_trainable(file, cells)
            self._check_and_log(converted, entry.where)
        except UnusableError as error:
            self._reject(config, error.at(entry.where))
            return
        self._update.add(converted.row, converted.split)
        self._row_counts[f"{config} {stated}"] += 1
        self.notes.update(converted.notes)
        is_exported = stated is None and provenance.KEY in cells
        if is_exported and file.split_hints.keys() - {converted.split}:
            self.notes["keep the split of their export, though their file names another"] += 1
        self.answer_types[converted.row["answer_type"]] += 1

    def _check_and_log(self, converted: ConvertedRow, where: str) -> None:
        row_id, problem = converted.row["id"], converted.row["group"].rpartition(":")[2]
        if earlier := self._seen.get(row_id):
            raise UnusableError("duplicate of an earlier row", earlier)
        if self._seen.get(("splits", problem), set()) - {converted.split}:
            self.notes["pose the problem of a row that the files put in another split"] += 1
        logged = [row_id, where.encode(errors="replace").decode(), problem, converted.split]
        self._remember(*logged)
        with self._update.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(logged) + "\n")

    def _remember(self, row_id: str, where: str, problem: str, split: str) -> None:
        self._seen[row_id] = where
        self._seen["splits", problem] = self._seen.get(("splits", problem), set()) | {split}

    def _has_enough(self, file: InputFile) -> bool:
        """Whether the limit leaves no room for any further row of the file."""
        configs = [file.config] if file.config else self._inputs.chosen
        if self._limit is None or not configs:
            return False
        splits: Sequence[str | None] = [self._inputs.split_of_file(file)]
        if splits == [None] and any(self._row_counts[f"{c} {s}"] for c in configs for s in SPLITS):
            splits = SPLITS
        return all(self._is_full(config, split) for config in configs for split in splits)

    def _is_full(self, config: str, stated: str | None) -> bool:
        return self._row_counts[f"{config} {stated}"] == self._limit

    def _reject(self, config: str | None, reject: Reject) -> None:
        self._first_reject = self._first_reject or reject
        self._update.reject(config, reject)


def _checked_config(config: str, cells: Mapping[str, Any]) -> str:
    """Only exported rows may have a custom config."""
    with suppress(InputError):
        check_config_name(config)
        if find_config(config) or provenance.KEY in cells:
            return config
    raise UnusableError("config is none of the 18 subdomains", f"{config!r:.80}")
