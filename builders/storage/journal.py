"""The write-ahead journal that makes a change to a dataset folder safe against a kill.

The whole change is staged first: the shards, the manifest before and after, and the rejects. One
rename commits it. Every later step is idempotent, so the next holder of the lock can replay it.

Unlike `OutputFolder.swap`, this keeps the folder loadable throughout: at each step the card and
the manifest name files that are all old or all new for any one config.
"""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from zebra_cot.builders.storage.rejects import REJECTS_NAME
from zebra_cot.dataset_card.card import write_card
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.atomic import atomic_path, scratch_in
from zebra_cot.io.output_folders.work_area import WORK_AREA, discard
from zebra_cot.manifest import ConfigEntry, Manifest

JOURNAL = WORK_AREA / "publishing"
# No config name starts with a dot.
BEFORE, AFTER = ".before", ".after"


def commit(folder: Path, staged: Path, before: Manifest, after: Manifest) -> None:
    before.write(staged / BEFORE)
    after.write(staged / AFTER)
    staged.rename(folder / JOURNAL)


def read(folder: Path) -> list[Manifest]:
    """The manifests before and after the committed change. Empty if there is none."""
    journal = folder / JOURNAL
    return [Manifest.read(journal / name) for name in (BEFORE, AFTER) if journal.exists()]


def names_written(before: Manifest, after: Manifest) -> list[str]:
    return [*after.shards, *Manifest(_interim_entries(before, after)).shards]


def replay(folder: Path, before: Manifest, after: Manifest) -> None:
    journal = folder / JOURNAL
    staged = {name: entry for name, entry in after.configs.items() if (journal / name).is_dir()}
    interim = _interim_entries(before, after)
    with scratch_in(journal):
        for config, entry in staged.items():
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
                _link(journal / config, staged[config], folder / config, staged[config])
        if staged or after != before or (after.configs and not (folder / CARD_NAME).exists()):
            _write_card_and_manifest(folder, after)
    for name in {*before.shards, *Manifest(interim).shards} - {*after.shards}:
        (folder / name).unlink(missing_ok=True)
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
