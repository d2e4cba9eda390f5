"""Without --overwrite, refine replaces only rows that it keeps, refines or is told to drop."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zebra_cot.builders.published.provenance import image_hash
from zebra_cot.builders.refine.folder import HISTORY_KEY
from zebra_cot.builders.refine.mode import JobBatch
from zebra_cot.builders.refine.run import RefineRun
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.builders.storage.reading import read_shard
from zebra_cot.builders.storage.shards import is_intact
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest

REMEDY = "Pass --overwrite to replace them, or choose another --out."


def check_nothing_is_lost(folder: Path, mode: str, batch: JobBatch, run: RefineRun) -> None:
    """`run` has a budget of no calls, so it gives the rows that the reply cache alone restores.

    Rows are compared, because no name or setting distinguishes a resumed run from a different one.
    """
    existing = DatasetFolder(folder).manifest().configs
    present = [name for name in batch.configs if name in existing and (folder / name).exists()]
    for config in present:
        if existing[config].settings.get(HISTORY_KEY, [{}])[-1].get("mode") != mode:
            raise InputError(
                f"{folder / config} holds rows that --mode {mode} did not make. {REMEDY}"
            )
    at_risk = {
        row["id"]: _fingerprint(row, shard.split)
        for config in present
        for shard in existing[config].shards
        if is_intact(folder / config / shard.file, shard)  # repeating the run repairs the others
        for row in read_shard(folder / config / shard.file, shard)
    }
    total = len(at_risk)
    for found in run.replay(batch) if at_risk else ():
        if isinstance(found, str):
            at_risk.pop(found, None)
        elif at_risk.get(found[0]["id"]) == _fingerprint(*found):
            del at_risk[found[0]["id"]]
    if at_risk:
        raise InputError(
            f"{len(at_risk):,} of the {total:,} rows in {folder / present[0]} would be lost or "
            f"changed: they come from another input, model or options. {REMEDY}"
        )


def _fingerprint(row: Mapping[str, Any], split: str) -> str:
    images = [image_hash(image["bytes"]) for image in row["images"]]
    return digest(split, row["messages"], images, row["answer"], row["state"])
