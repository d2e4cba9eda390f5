"""rejects.jsonl: every input record that gave no row, and why."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from zebra_cot.io.limits import parse_json
from zebra_cot.io.rejects import Reject

REJECTS_NAME = "rejects.jsonl"


class RejectLog:
    """One update's rejects, kept in a scratch file until they are merged into the folder's."""

    def __init__(self, scratch: Path, input_name: str | None) -> None:
        self._scratch = scratch
        self._input_name = input_name
        self.counts: Counter[tuple[str | None, str]] = Counter()

    def add(self, config: str | None, reject: Reject) -> None:
        self.counts[config, reject.reason] += 1
        line = json.dumps({"config": config, "input": self._input_name, **asdict(reject)})
        with self._scratch.open("a", encoding="utf-8") as file:
            file.write(line + "\n")

    def merge(self, earlier: Path, replaced: Collection[str], merged: Path) -> None:
        """Write the `earlier` lines that this update does not supersede, then its own.

        If that would change nothing, `merged` is not written.
        """
        is_changed = bool(self.counts)
        with merged.open("wb") as out:
            if earlier.exists():
                with earlier.open("rb") as lines:
                    for line in lines:
                        if self._supersedes(line, replaced):
                            is_changed = True
                        else:
                            out.write(line.removesuffix(b"\n") + b"\n")
            if self.counts:
                with self._scratch.open("rb") as fresh:
                    out.writelines(fresh)
        if not is_changed:
            merged.unlink()

    def _supersedes(self, line: bytes, replaced: Collection[str]) -> bool:
        try:
            entry: dict[str, Any] = parse_json(line)
            return entry["config"] in replaced or (
                entry["input"] == self._input_name
                and (entry["config"] is None or (entry["config"], entry["reason"]) in self.counts)
            )
        except (KeyError, TypeError, ValueError):
            return False  # keep lines that we did not write
