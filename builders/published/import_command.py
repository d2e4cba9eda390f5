"""`zebra-cot import`: rows in the authors' layout into a dataset folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from zebra_cot.builders.published.conversion import Credit
from zebra_cot.builders.published.importer import Importer
from zebra_cot.builders.published.input import PublishedInput
from zebra_cot.builders.published.names import UNSORTED, require_config
from zebra_cot.builders.storage import UpdateReport
from zebra_cot.builders.storage.resuming import ResumableUpdate, stopped_imports
from zebra_cot.errors import InputError
from zebra_cot.io.on_disk import DiskDict
from zebra_cot.subdomains import PUBLISHED_DATASET

PUBLISHED_LICENSE = "CC-BY-NC-4.0"


@dataclass
class ImportReport(UpdateReport):
    """`notes` counts rows by irregularity. `absent` lists the chosen configs with no rows."""

    notes: Counter[str] = field(default_factory=Counter)
    answer_types: Counter[str] = field(default_factory=Counter)
    absent: list[str] = field(default_factory=list)

    def describe(self, folder: Path) -> str:
        types = ", ".join(f"{count:,} {name}" for name, count in self.answer_types.most_common())
        lines = [super().describe(folder), f"Answer types: {types}."]
        lines += [f"Rows that {note}: {count:,}" for note, count in sorted(self.notes.items())]
        if self.absent:
            lines.append(f"No rows were imported for {', '.join(self.absent)}.")
        if UNSORTED in self.configs:
            lines.append(
                f"Rows that name no subdomain went into the config {UNSORTED!r}, where more "
                "answers stay open. If they are all of one subdomain, name it with --config."
            )
        return "\n".join(lines)


def import_published(
    source: str | PathLike[str] = PUBLISHED_DATASET,
    out: str | PathLike[str] = "zebra-cot",
    *,
    configs: str | Sequence[str] = (),
    limit: int | None = None,
    revision: str | None = None,
    images: str | PathLike[str] | None = None,
    credit: str | None = None,
    license: str | None = None,
    overwrite: bool = False,
) -> ImportReport:
    """Import a Hub id, published Parquet or the authors' JSONL into the dataset folder `out`.

    `configs` chooses subdomains, and a single one is also the default for rows that name none.
    `limit` caps the rows of each config, or of each split of it that the files state.
    `images` is the folder where image paths start. Repeating a call resumes a stopped import.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    names = [configs] if isinstance(configs, str) else configs
    chosen = list(dict.fromkeys(map(require_config, names)))
    source, folder = fspath(source), Path(out)
    inputs = PublishedInput(source, chosen, revision, None if images is None else Path(images))
    inputs.check_not_truncated(read_json=limit is None)
    repository, files = inputs.repository, inputs.files
    settings: dict[str, Any] = {"input": repository or Path(source).resolve().name, "limit": limit}
    if repository:
        settings["revision"] = files[0].version
    job = repository or str(Path(source).resolve()), chosen
    update = ResumableUpdate(folder, "imported", settings, overwrite, job)
    for config in chosen or sorted({file.config for file in files if file.config}):
        update.check(config)
    terms = Credit(credit or repository or PUBLISHED_DATASET, license or PUBLISHED_LICENSE)
    bar = tqdm(desc="import", unit="row", disable=None)
    with inputs.errors(), DiskDict() as seen, bar, update:
        importer = Importer(update, inputs, limit, terms, seen)
        importer.run(bar)
    report = ImportReport(notes=importer.notes, answer_types=importer.answer_types)
    report.extend(update.report)
    report.absent = [config for config in chosen if config not in report.configs]
    report.unfinished = stopped_imports(folder)
    if not report.configs:
        cause = importer.explain_no_rows(folder)
        raise InputError(f"{source} gave no rows, so no data was changed. {cause}")
    return report
