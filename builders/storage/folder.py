"""A dataset folder: which of its files and configs may be replaced, and publishing new ones."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from zebra_cot.builders.storage import journal
from zebra_cot.builders.storage.rejects import REJECTS_NAME, RejectLog
from zebra_cot.builders.storage.report import UpdateReport
from zebra_cot.builders.storage.shards import is_our_shard
from zebra_cot.dataset_card.assets import list_assets, remove_other_assets
from zebra_cot.dataset_card.card import is_our_card, write_card
from zebra_cot.errors import InputError
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.output_folders.folder import OutputFolder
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

    def manifest(self) -> Manifest:
        """Empty for a new folder. Refuses a folder that is not ours, or of a newer format."""
        self.check()
        return Manifest.read(self.path) if (self.path / MANIFEST_NAME).exists() else Manifest()

    def present_configs(self) -> dict[str, ConfigEntry]:
        """The manifest's configs, without those whose files the user has deleted."""
        return {
            config: entry
            for config, entry in self.manifest().configs.items()
            if any((self.path / config / shard.file).exists() for shard in entry.shards)
        }

    def check_config(self, config: str, origin: Origin, overwrite: bool) -> None:
        """Refuse to replace a config by rows of another origin, unless `overwrite` is set."""
        old = self.present_configs().get(config)
        check_config_name(config)
        if os.path.lexists(path := self.path / config) and not path.is_dir():
            self.refuse([path])
        if old and old.origin != origin and not overwrite:
            raise InputError(
                f"{path} holds {ORIGIN_DESCRIPTIONS[old.origin]}. Pass --overwrite to replace "
                f"them with {ORIGIN_DESCRIPTIONS[origin]}, or choose another --out."
            )

    def check_shard_names(self, names: Iterable[str], manifest: Manifest) -> None:
        """Refuse to write shards under `names` if that would overwrite a user's file."""
        unlisted = (self.path / name for name in sorted(set(names) - {*manifest.shards}))
        self.refuse(path for path in unlisted if os.path.lexists(path) and not is_our_shard(path))

    def publish(
        self, staged: Path, entries: Mapping[str, ConfigEntry], rejects: RejectLog | None = None
    ) -> UpdateReport:
        """With the lock held: replace configs by `entries`, whose shards are in `staged`/CONFIG."""
        # One missing file that the card names keeps `datasets` from loading any config.
        before, present = self.manifest(), self.present_configs()
        # An update with no rows changes only the rejects.
        after = before if rejects and not entries else Manifest({**present, **entries})
        report = UpdateReport(
            configs=dict(entries),
            replaced={name: present[name].rows for name in entries if name in present},
            forgotten=[name for name in before.configs if name not in after.configs],
        )
        self.check_shard_names(journal.names_written(before, after), before)
        (rejects or RejectLog(staged, None)).merge(
            self.path / REJECTS_NAME, [*entries, *report.forgotten], staged / REJECTS_NAME
        )
        journal.commit(self.path, staged, before, after)
        self.recover()
        return report

    def recover(self) -> None:
        """Replay the journal, if there is one."""
        if change := journal.read(self.path):
            before, after = change
            self.manifest()  # for its checks
            self.check_shard_names(journal.names_written(before, after), before)
            journal.replay(self.path, before, after)

    def rewrite_card(self, *, redraw: bool = False) -> None:
        """Write the card again for unchanged rows. With `redraw`, no picture is reused."""
        Manifest.read(self.path)  # before taking a lock in what may be no dataset at all
        with self.locked():
            if redraw:
                audits = [name for name in list_assets(self.path) if name.endswith(".json")]
                remove_other_assets(self.path, audits)
            if (manifest := self.manifest()).configs:
                write_card(self.path, manifest)
