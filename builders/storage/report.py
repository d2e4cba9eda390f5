"""What an update did to a dataset folder, for the user."""

import glob
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from zebra_cot.builders.storage.rejects import REJECTS_NAME
from zebra_cot.io.output_folders.work_area import WORK_AREA
from zebra_cot.manifest import ConfigEntry


@dataclass
class UpdateReport:
    """The configs that were written, and how much input was rejected for each reason."""

    configs: dict[str, ConfigEntry] = field(default_factory=dict)
    rejected: Counter[str] = field(default_factory=Counter)
    # Repairs made to the source's records, which each row's state lists under "repairs".
    repaired: Counter[str] = field(default_factory=Counter)
    # The rows that each config held before, and the configs whose files the user had deleted.
    replaced: dict[str, int] = field(default_factory=dict)
    forgotten: list[str] = field(default_factory=list)
    # Configs that were already complete, damaged shards made again, and a stopped run's shards.
    unchanged: list[str] = field(default_factory=list)
    rebuilt: list[str] = field(default_factory=list)
    resumed_shards: int = 0
    # Other builds or imports that were stopped and can be resumed.
    unfinished: list[str] = field(default_factory=list)
    # Sentences on the tasks and configs that lack some of the levels asked for.
    notices: list[str] = field(default_factory=list)

    def extend(self, other: "UpdateReport") -> None:
        self.configs.update(other.configs)
        self.rejected.update(other.rejected)
        self.repaired.update(other.repaired)
        self.replaced.update(other.replaced)
        self.forgotten += other.forgotten
        self.unchanged += other.unchanged
        self.rebuilt += other.rebuilt
        self.resumed_shards += other.resumed_shards
        self.unfinished += other.unfinished
        self.notices += other.notices

    def how_to_open(self, folder: Path) -> str:
        config, entry = next(iter(self.configs.items()))
        if not glob.has_magic(str(folder.resolve())):
            return f"Open it with load_dataset({str(folder)!r}, {config!r})."
        start = glob.escape(str(folder.resolve() / config))
        files = {split: f"{start}/{split}-*-of-*.parquet" for split in entry.splits}
        return (
            "`datasets` reads the *, ? or [ in the folder's path as a glob pattern, so rename it "
            "before training. Until then, open it with "
            f"load_dataset('parquet', data_files={files})."
        )

    def describe(self, folder: Path) -> str:
        lines = [
            f"{config}: " + ", ".join(f"{rows:,} {split}" for split, rows in entry.splits.items())
            for config, entry in self.configs.items()
        ]
        lines += self.notices
        for name, rows in self.replaced.items():
            lines.append(f"Replaced the {rows:,} earlier rows of {name}.")
        lines += [f"Took {name} off the card, as its files are gone." for name in self.forgotten]
        if self.unchanged:
            lines.append(f"Already built, so nothing to do: {', '.join(self.unchanged)}.")
        lines += [f"Rebuilt {name}, which was damaged or missing." for name in self.rebuilt]
        if self.resumed_shards:
            lines.append(f"Shards kept from an earlier run: {self.resumed_shards:,}.")
        if self.unfinished:
            lines.append(
                f"Stopped builds of {', '.join(self.unfinished)} wait in {folder / WORK_AREA}. "
                "Repeat their command, or delete that folder."
            )
        repairs = f"Made {self.repaired.total():,} repairs, listed in the rows' state:"
        rejects = f"Rejected {self.rejected.total():,}, listed in {folder / REJECTS_NAME}:"
        lines += count_lines(repairs, self.repaired) + count_lines(rejects, self.rejected)
        return "\n".join(lines)


def count_lines(heading: str, counts: Counter[str]) -> list[str]:
    lines = [f"  {count:,} {reason}" for reason, count in counts.most_common()]
    return [heading, *lines] if lines else []
