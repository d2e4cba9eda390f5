"""One import under way: what it has taken, what it still wants, and where it would resume."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from zebra_cot.builders.published import provenance
from zebra_cot.builders.published.conversion import Converted, Credit, convert, tidy_columns
from zebra_cot.builders.published.names import UNSORTED, find_config
from zebra_cot.builders.published.readers.base import InputFile, Record, is_blank
from zebra_cot.builders.published.splitting import Splitter
from zebra_cot.builders.storage.resuming import ResumableUpdate
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.manifest import check_config_name
from zebra_cot.splits import SPLITS


class Import:
    """`notes` count the rows with each oddity. `limit` caps each stated split of a config."""

    def __init__(
        self,
        update: ResumableUpdate,
        splitter: Splitter,
        chosen: list[str],
        limit: int | None,
        credit: Credit,
        ids: sqlite3.Connection,
    ) -> None:
        self._update, self._splitter, self._ids = update, splitter, ids
        self._chosen, self._limit, self._credit = chosen, limit, credit
        ids.execute(
            "CREATE TABLE taken (id TEXT PRIMARY KEY, place TEXT, problem TEXT, split TEXT)"
        )
        ids.execute("CREATE INDEX problems ON taken (problem, split)")
        self._taken: Counter[str] = Counter()
        self._passed_over: set[str] = set()
        self._first_reject: Reject | None = None
        self.notes: Counter[str] = Counter()
        self.answer_types: Counter[str] = Counter()

    def take_all(self, files: Sequence[InputFile], bar: "tqdm[Any]") -> None:
        """A checkpoint follows each file and each full shard."""
        first, skip = self._resume(files)
        for number, file in enumerate(files[first:], first):
            if not self._has_enough(file):
                for done, outcome in enumerate(file.reader.read(skip), skip + 1):
                    self._take(outcome, file)
                    bar.update()
                    if self._has_enough(file):
                        break
                    if self._update.has_filled_a_shard:
                        self._checkpoint(files, number, done)
            if number + 1 < len(files):
                self._checkpoint(files, number + 1, 0)
            skip = 0

    def why_none(self, folder: Path) -> str:
        if first := self._first_reject:
            detail = f" ({first.detail})" if first.detail else ""
            counts = self._update.report.describe(folder)
            return f"First, {first.where}: {first.reason}{detail}. {counts}"
        if self._passed_over:
            return f"For --config, choose from: {', '.join(sorted(self._passed_over))}."
        return "It is empty."

    def _checkpoint(self, files: Sequence[InputFile], number: int, done: int) -> None:
        counts = [self._taken, self.notes, self.answer_types]
        basis = self._basis(files, number, done)
        progress = {"place": [number, done], "basis": basis, "counts": counts}
        self._update.checkpoint(
            progress | {"held_out": self._splitter.held_out, "inputs": _untrained(files)}
        )

    def _resume(self, files: Sequence[InputFile]) -> tuple[int, int]:
        """The number of the file to go on with, and how many of its records are done."""
        saved = self._update.restore(
            lambda it: (
                it["basis"] == self._basis(files, *it["place"])
                and (it["inputs"] == _untrained(files) or it["held_out"] == self._splitter.held_out)
            )
        )
        if saved is None:
            return 0, 0
        self._splitter.held_out = saved["held_out"]
        self._taken, self.notes, self.answer_types = map(Counter, saved["counts"])
        with self._update.log.open(encoding="utf-8") as lines:
            self._ids.executemany("INSERT INTO taken VALUES (?, ?, ?, ?)", map(json.loads, lines))
        number, done = saved["place"]
        return number, done

    def _basis(self, files: Sequence[InputFile], number: int, done: int) -> str:
        """All that the rows so far depend on. A later file may be mended meanwhile."""
        read = [(file.name, file.version) for file in files[: number + bool(done)]]
        credit = self._credit.source, self._credit.license
        return digest(read, credit, str(files[0].image_root), self._splitter.is_presplit)

    def _take(self, outcome: Record | Reject, file: InputFile) -> None:
        if isinstance(outcome, Reject):
            self._reject(file.config, outcome)
            return
        config = file.config
        try:
            cells = tidy_columns(outcome.cells)
            config = file.config or self._config_of(cells)
            if self._chosen and config not in self._chosen:
                self._passed_over.add(config)
                return
            stated = self._splitter.of_row(file, outcome.where, cells)
            if self._is_full(config, stated):
                return
            converted = convert(cells, config, file.image_root, self._credit, stated)
            if converted.split == "train":
                self._splitter.check_trainable(file, cells)
            self._claim(converted, outcome.where)
        except UnusableError as error:
            self._reject(config, error.at(outcome.where))
            return
        self._update.add(converted.row, converted.split)
        self._taken[f"{config} {stated}"] += 1
        self.notes.update(converted.notes)
        if stated is None and provenance.KEY in cells and file.named.keys() - {converted.split}:
            self.notes["keep the split of their export, though their file names another"] += 1
        self.answer_types[converted.row["answer_type"]] += 1

    def _config_of(self, cells: Mapping[str, Any]) -> str:
        if is_blank(name := cells.get("config")):
            if len(self._chosen) > 1:
                raise UnusableError("row names no config", "give one --config, not several")
            return self._chosen[0] if self._chosen else UNSORTED
        if config := find_config(str(name)):
            return config
        if provenance.KEY in cells and isinstance(name, str):
            try:
                check_config_name(name)  # an export may hold a config of the user's own tasks
                return name
            except InputError:
                pass
        raise UnusableError("config is none of the 18 subdomains", f"{name!r:.80}")

    def _claim(self, converted: Converted, where: str) -> None:
        row_id, problem = converted.row["id"], converted.row["group"].rpartition(":")[2]
        earlier = self._ids.execute("SELECT place FROM taken WHERE id = ?", [row_id]).fetchone()
        if earlier:
            raise UnusableError("duplicate of an earlier row", earlier[0])
        elsewhere = "SELECT 1 FROM taken WHERE problem = ? AND split IN (?, ?)"
        others = [split for split in SPLITS if split != converted.split]
        if self._ids.execute(elsewhere, [problem, *others]).fetchone():
            self.notes["pose the problem of a row that the files put in another split"] += 1
        entry = [row_id, where.encode(errors="replace").decode(), problem, converted.split]
        self._ids.execute("INSERT INTO taken VALUES (?, ?, ?, ?)", entry)
        with self._update.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry) + "\n")

    def _has_enough(self, file: InputFile) -> bool:
        """Whether the limit leaves no room for any further row of the file."""
        configs = [file.config] if file.config else self._chosen
        if self._limit is None or not configs:
            return False
        splits: Sequence[str | None] = [self._splitter.of_file(file)]
        if splits == [None] and any(self._taken[f"{c} {s}"] for c in configs for s in SPLITS):
            splits = SPLITS
        return all(self._is_full(config, split) for config in configs for split in splits)

    def _is_full(self, config: str, stated: str | None) -> bool:
        return self._taken[f"{config} {stated}"] == self._limit

    def _reject(self, config: str | None, reject: Reject) -> None:
        self._first_reject = self._first_reject or reject
        self._update.reject(config, reject)


def _untrained(files: Sequence[InputFile]) -> str:
    """The files that may hold rows out. While they stay the same, they need no second reading."""
    return digest([(file.name, file.version) for file in files if list(file.named) != ["train"]])
