"""Which files and configs of a dataset folder an update may replace."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from zebra_cot.builders.storage.shards import is_our_shard
from zebra_cot.dataset_card import CARD_NAME, is_our_card
from zebra_cot.errors import InputError
from zebra_cot.io.output.folder import OutputFolder
from zebra_cot.manifest import MANIFEST_NAME, ConfigEntry, Manifest, Origin, check_config_name

ORIGIN_DESCRIPTIONS = {
    "generated": "generated rows",
    "source": "rows built from a --source",
    "imported": "imported rows",
}


class DatasetFolder(OutputFolder):
    """The lock is held only while the folder's own files change, so other writers wait for it."""

    name = "folder"
    waits = True

    def foreign_files(self) -> Iterator[Path]:
        if (card := self.path / CARD_NAME).exists() and not is_our_card(card):
            yield card


def read_or_new_manifest(folder: Path) -> Manifest:
    """The folder's manifest, which is empty for a new one. Refuses a folder that is not ours."""
    DatasetFolder(folder).check()
    return Manifest.read(folder) if (folder / MANIFEST_NAME).exists() else Manifest()


def check_replaceable(
    folder: Path, manifest: Manifest, config: str, origin: Origin, overwrite: bool
) -> None:
    check_config_name(config)
    if os.path.lexists(folder / config) and not (folder / config).is_dir():
        DatasetFolder(folder).refuse([folder / config])
    existing = manifest.configs.get(config)
    if (
        existing
        and existing.origin != origin
        and not overwrite
        and not is_deleted(folder, config, existing)
    ):
        raise InputError(
            f"{folder / config} holds {ORIGIN_DESCRIPTIONS[existing.origin]}. Pass --overwrite to "
            f"replace them with {ORIGIN_DESCRIPTIONS[origin]}, or choose another --out."
        )


def check_shards_are_ours(folder: Path, manifest: Manifest, paths: Iterable[Path]) -> None:
    """Refuse to write shards at `paths` if that would overwrite a user's file."""
    unlisted = sorted(set(paths) - shard_paths(folder, manifest.configs))
    DatasetFolder(folder).refuse(p for p in unlisted if os.path.lexists(p) and not is_our_shard(p))


def is_deleted(folder: Path, config: str, entry: ConfigEntry) -> bool:
    return not any((folder / config / shard.file).exists() for shard in entry.shards)


def shard_paths(folder: Path, entries: Mapping[str, ConfigEntry]) -> set[Path]:
    return {
        folder / config / shard.file for config, entry in entries.items() for shard in entry.shards
    }
