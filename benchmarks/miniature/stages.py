"""A cache of experiment stages on disk, keyed by their inputs, with their CPU times."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zebra_cot.hashing import digest
from zebra_cot.io.atomic import write_json

RECORD = "stage.json"


@dataclass(frozen=True)
class Stage:
    name: str
    folder: Path
    cpu_seconds: float
    result: Any


class Stages:
    """Each stage has a folder in `root`. `used` lists those of this run, whether new or cached."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.used: list[Stage] = []

    def run(self, name: str, work: Callable[..., Any], **inputs: Any) -> Stage:
        """Call `work(folder, **inputs)`, unless it is cached. Inputs are JSON values or stages."""
        settings = {k: v.folder.name if isinstance(v, Stage) else v for k, v in inputs.items()}
        folder = self.root / f"{name}-{digest(settings)[:8]}"
        if not (folder / RECORD).exists():
            print(f"== {name}", flush=True)
            # An interrupted stage restarts from scratch, so that its time is complete.
            shutil.rmtree(folder, ignore_errors=True)
            before = _cpu_seconds()
            result = work(folder, **inputs)
            seconds = round(_cpu_seconds() - before, 1)
            record = {"settings": settings, "cpu_seconds": seconds, "result": result}
            write_json(folder / RECORD, record)
        record = json.loads((folder / RECORD).read_text())
        self.used.append(Stage(name, folder, record["cpu_seconds"], record["result"]))
        return self.used[-1]


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
