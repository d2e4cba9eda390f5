"""Moving finished shards into a dataset folder, so that a kill at any moment does no harm.

The whole change is first laid out in a staged folder: the shards, the manifest before and after,
and the rejects. One rename makes that the journal. Every later step can be done twice, so whoever
takes the folder's lock next finishes a change that was cut short.

At each step the card and the manifest name files that are all old or all new for any one config.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from zebra_cot.builders.storage.ownership import (
    DatasetFolder,
    check_ours,
    is_deleted,
    read_folder,
    shard_paths,
)
from zebra_cot.builders.storage.rejects import REJECTS_NAME, RejectLog
from zebra_cot.builders.storage.report import UpdateReport
from zebra_cot.dataset_card import CARD_NAME, write_card
from zebra_cot.io.atomic import atomic_path, scratch_in
from zebra_cot.io.output.work_area import WORK_AREA, discard
from zebra_cot.manifest import ConfigEntry, Manifest

JOURNAL = WORK_AREA / "publishing"
# The dots keep these apart from the configs' folders.
BEFORE, AFTER = ".before", ".after"


@contextmanager
def settled(folder: Path) -> Iterator[Manifest]:
    """Lock the folder, finish any change that was cut short, and yield its manifest."""
    with DatasetFolder(folder).locked():
        if (folder / JOURNAL).exists():
            read_folder(folder)
            _apply_journal(folder)
        yield read_folder(folder)


def publish(
    folder: Path,
    before: Manifest,
    staged: Path,
    entries: Mapping[str, ConfigEntry],
    rejects: RejectLog | None = None,
) -> UpdateReport:
    """Replace configs by `entries`, whose shards are in `staged`/CONFIG. Call it in `settled`."""
    # One missing file that the card names keeps `datasets` from loading any config.
    present = {n: held for n, held in before.configs.items() if not is_deleted(folder, n, held)}
    # An update that failed to give a row changes nothing but the rejects.
    after = before if rejects and not entries else Manifest({**present, **entries})
    report = UpdateReport(
        configs=dict(entries),
        replaced={name: sum(present[name].splits.values()) for name in entries if name in present},
        forgotten=[name for name in before.configs if name not in after.configs],
    )
    _check_targets(folder, before, after)
    (rejects or RejectLog(staged, None)).merge(
        folder / REJECTS_NAME, [*entries, *report.forgotten], staged / REJECTS_NAME
    )
    before.write(staged / BEFORE)
    after.write(staged / AFTER)
    staged.rename(folder / JOURNAL)
    _apply_journal(folder)
    return report


def _apply_journal(folder: Path) -> None:
    journal = folder / JOURNAL
    before, after = Manifest.read(journal / BEFORE), Manifest.read(journal / AFTER)
    _check_targets(folder, before, after)
    fresh = {name: entry for name, entry in after.configs.items() if (journal / name).is_dir()}
    detours = _detours(before, after)
    with scratch_in(journal):
        for config, entry in fresh.items():
            (folder / config).mkdir(exist_ok=True)
            if config in detours:
                _link(journal / config, entry, folder / config, detours[config])
            else:
                for shard in entry.shards:
                    if (path := journal / config / shard.file).exists():
                        path.replace(folder / config / shard.file)
        if detours:
            _describe(folder, Manifest({**after.configs, **detours}))
            for config in detours:
                _link(journal / config, fresh[config], folder / config, fresh[config])
        if fresh or after != before or (after.configs and not (folder / CARD_NAME).exists()):
            _describe(folder, after)
    outdated = shard_paths(folder, before.configs) | shard_paths(folder, detours)
    for path in outdated - shard_paths(folder, after.configs):
        path.unlink(missing_ok=True)
    if (rejects := journal / REJECTS_NAME).exists():
        if rejects.stat().st_size:
            rejects.replace(folder / REJECTS_NAME)
        else:
            (folder / REJECTS_NAME).unlink(missing_ok=True)
    discard(journal)


def _detours(before: Manifest, after: Manifest) -> dict[str, ConfigEntry]:
    """Configs whose new shards take the names of old ones, under the names they have meanwhile.

    Several files cannot be replaced at once, but the card can turn to other files at once.
    """
    detours = {}
    for config in after.configs.keys() & before.configs.keys():
        old = {shard.file: shard.sha256 for shard in before.configs[config].shards}
        entry = after.configs[config]
        if any(old.get(shard.file, shard.sha256) != shard.sha256 for shard in entry.shards):
            shards = [replace(s, file=f"{Path(s.file).stem}-new.parquet") for s in entry.shards]
            detours[config] = replace(entry, shards=shards)
    return detours


def _check_targets(folder: Path, before: Manifest, after: Manifest) -> None:
    targets = shard_paths(folder, after.configs) | shard_paths(folder, _detours(before, after))
    check_ours(folder, before, targets)


def _link(staged: Path, entry: ConfigEntry, target: Path, named_as: ConfigEntry) -> None:
    for shard, name in zip(entry.shards, named_as.shards, strict=True):
        with atomic_path(target / name.file) as scratch:
            try:
                os.link(staged / shard.file, scratch)
            except OSError:  # exFAT and mounted cloud drives have no hard links
                shutil.copyfile(staged / shard.file, scratch)


def _describe(folder: Path, manifest: Manifest) -> None:
    write_card(folder, manifest)
    manifest.write(folder)
