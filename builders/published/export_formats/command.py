"""`zebra-cot export`: a dataset folder into the JSONL and images of the authors' trainer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from tqdm.auto import tqdm

from zebra_cot.builders.published.export_formats.authors import to_published
from zebra_cot.builders.published.export_formats.folder import ExportFolder
from zebra_cot.builders.published.names import as_list, stored_names
from zebra_cot.builders.published.readers.local import JSONL_NAME
from zebra_cot.builders.storage.reading import choose_shards, read_shard
from zebra_cot.errors import InputError, check_known
from zebra_cot.io.rejects import UnusableError
from zebra_cot.splits import SPLITS
from zebra_cot.views import INTERLEAVED, VIEWS


@dataclass
class ExportReport:
    """`rows` counts by split, and `left_out` by reason."""

    jsonl: Path
    split_files: dict[str, Path]
    rows: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)

    def describe(self) -> str:
        counts = ", ".join(f"{self.rows[split]:,} {split}" for split in SPLITS if self.rows[split])
        lines = [f"{self.jsonl}: {counts}", f"Image paths start at {self.jsonl.parent}."]
        lines += [f"Left out {count:,} with {reason}." for reason, count in self.left_out.items()]
        if held_out := self.rows.total() - self.rows["train"]:
            lines.append(f"Warning: it includes rows held out for evaluation ({held_out:,}).")
            if self.rows["train"]:
                lines[-1] += f" Train on {self.split_files['train']}."
        return "\n".join(lines)


def export_published(
    folder: str | PathLike[str],
    out: str | PathLike[str],
    *,
    configs: str | Sequence[str] = (),
    splits: str | Sequence[str] = (),
    view: str = INTERLEAVED,
) -> ExportReport:
    """Write a dataset folder's rows (by default all) in the authors' layout.

    `out` is the folder to hold zebra_cot.jsonl, or a path that ends in `.jsonl`.
    """
    folder, out = Path(folder), Path(out)
    check_known("view", view, VIEWS)
    shards = choose_shards(folder, stored_names(folder, configs), as_list(splits))
    jsonl = out if out.suffix.lower() == ".jsonl" and not out.is_dir() else out / JSONL_NAME
    target = ExportFolder(jsonl)
    report = ExportReport(jsonl, target.split_files)
    total = sum(shard.rows for shard in shards.values())
    with target.collecting(), tqdm(desc="export", total=total, unit="row", disable=None) as bar:
        for path, shard in shards.items():
            for row in read_shard(path, shard):
                bar.update()
                try:
                    line = to_published(row, shard.split, view)
                except UnusableError as error:
                    report.left_out[error.reason] += 1
                    continue
                paths = {column: target.add_image(data) for column, data in line.images.items()}
                target.add_line({**line.texts, **paths, **line.columns}, shard.split)
                report.rows[shard.split] += 1
        if not report.rows:
            raise InputError(f"Every chosen row has {' or '.join(report.left_out)}.")
    return report
