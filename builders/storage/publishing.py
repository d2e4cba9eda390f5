"""Publishing: moving finished shards into a dataset folder, safely against a kill at any moment.

The whole change is staged first: the shards, the manifest before and after, and the rejects. One
rename commits it as a write-ahead journal. Every later step is idempotent, so the next holder of
the lock replays an interrupted change.

Unlike `OutputFolder.swap`, this keeps the folder loadable throughout: at each step the card and
the manifest name files that are all old or all new for any one config.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from zebra_cot.builders.storage.ownership import (
    DatasetFolder,
    check_shards_are_ours,
    is_deleted,
    read_or_new_manifest,
    shard_paths,
)
from zebra_cot.builders.storage.rejects import REJECTS_NAME, RejectLog
from zebra_cot.builders.storage.report import UpdateReport
from zebra_cot.dataset_card import CARD_NAME, write_card
from zebra_cot.dataset_card.assets import list_assets, remove_other_assets
from zebra_cot.io.atomic import atomic_path, scratch_in
from zebra_cot.io.output.work_area import WORK_AREA, discard
from zebra_cot.manifest import ConfigEntry, Manifest

JOURNAL = WORK_AREA / "publishing"
# No config name starts with a dot.
BEFORE, AFTER = ".before", ".after"


@contextmanager
def locked_manifest(folder: Path) -> Iterator[Manifest]:
    """Lock the folder, replay any interrupted change, and yield its manifest."""
    with DatasetFolder(folder).locked():
        if (folder / JOURNAL).exists():
            read_or_new_manifest(folder)  # refuses a newer format
            _replay_journal(folder)
        yield read_or_new_manifest(folder)


def publish(
    folder: Path,
    before: Manifest,
    staged: Path,
    entries: Mapping[str, ConfigEntry],
    rejects: RejectLog | None = None,
) -> UpdateReport:
    """Inside `locked_manifest`: replace configs by `entries`, with shards in `staged`/CONFIG."""
    # One missing file that the card names keeps `datasets` from loading any config.
    present = {
        n: existing for n, existing in before.configs.items() if not is_deleted(folder, n, existing)
    }
    # An update with no rows changes only the rejects.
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
    _replay_journal(folder)
    return report


def rewrite_card(folder: Path, *, redraw: bool = False) -> None:
    """Write the card again for unchanged rows. With `redraw`, no picture is reused."""
    Manifest.read(folder)  # before taking a lock in what may be no dataset at all
    with locked_manifest(folder) as manifest:
        if redraw:
            remove_other_assets(folder, [n for n in list_assets(folder) if n.endswith(".json")])
        if manifest.configs:
            write_card(folder, manifest)


def _replay_journal(folder: Path) -> None:
    journal = folder / JOURNAL
    before, after = Manifest.read(journal / BEFORE), Manifest.read(journal / AFTER)
    _check_targets(folder, before, after)
    staged_configs = {
        name: entry for name, entry in after.configs.items() if (journal / name).is_dir()
    }
    interim = _interim_entries(before, after)
    with scratch_in(journal):
        for config, entry in staged_configs.items():
            (folder / config).mkdir(exist_ok=True)
            if config in interim:
                _link(journal / config, entry, folder / config, interim[config])
            else:
                for shard in entry.shards:
                    if (path := journal / config / shard.file).exists():
                        path.replace(folder / config / shard.file)
        if interim:
            _write_card_and_manifest(folder, Manifest({**after.configs, **interim}))
            for config in interim:
                _link(
                    journal / config,
                    staged_configs[config],
                    folder / config,
                    staged_configs[config],
                )
        if (
            staged_configs
            or after != before
            or (after.configs and not (folder / CARD_NAME).exists())
        ):
            _write_card_and_manifest(folder, after)
    outdated = shard_paths(folder, before.configs) | shard_paths(folder, interim)
    for path in outdated - shard_paths(folder, after.configs):
        path.unlink(missing_ok=True)
    if (rejects := journal / REJECTS_NAME).exists():
        if rejects.stat().st_size:
            rejects.replace(folder / REJECTS_NAME)
        else:
            (folder / REJECTS_NAME).unlink(missing_ok=True)
    discard(journal)


def _interim_entries(before: Manifest, after: Manifest) -> dict[str, ConfigEntry]:
    """Interim entries for the configs whose new shards have the same file names as old ones.

    Several files cannot be replaced atomically, but the card can switch to other names atomically.
    """
    interim = {}
    for config in after.configs.keys() & before.configs.keys():
        old = {shard.file: shard.sha256 for shard in before.configs[config].shards}
        entry = after.configs[config]
        if any(old.get(shard.file, shard.sha256) != shard.sha256 for shard in entry.shards):
            shards = [replace(s, file=f"{Path(s.file).stem}-new.parquet") for s in entry.shards]
            interim[config] = replace(entry, shards=shards)
    return interim


def _check_targets(folder: Path, before: Manifest, after: Manifest) -> None:
    targets = shard_paths(folder, after.configs) | shard_paths(
        folder, _interim_entries(before, after)
    )
    check_shards_are_ours(folder, before, targets)


def _link(staged: Path, entry: ConfigEntry, target: Path, named_as: ConfigEntry) -> None:
    for shard, name in zip(entry.shards, named_as.shards, strict=True):
        with atomic_path(target / name.file) as scratch:
            try:
                os.link(staged / shard.file, scratch)
            except OSError:  # exFAT and mounted cloud drives have no hard links
                shutil.copyfile(staged / shard.file, scratch)


def _write_card_and_manifest(folder: Path, manifest: Manifest) -> None:
    write_card(folder, manifest)
    manifest.write(folder)
