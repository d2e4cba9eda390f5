"""`zebra-cot import`: rows in the authors' layout into a dataset folder."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from zebra_cot.builders.published.conversion import Credit
from zebra_cot.builders.published.importer import Importer
from zebra_cot.builders.published.names import UNSORTED, require_config
from zebra_cot.builders.published.readers.base import InputFile
from zebra_cot.builders.published.readers.hub import hub_errors, hub_files
from zebra_cot.builders.published.readers.local import (
    JSONL_NAME,
    check_not_truncated,
    hub_id,
    local_files,
)
from zebra_cot.builders.published.splitting import Splitter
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
    """Importer a Hub id, published Parquet or the authors' JSONL into the dataset folder `out`.

    `configs` chooses subdomains, and a single one is also the default for rows that name none.
    `limit` caps the rows of each config, or of each split of it that the files state.
    `images` is the folder where image paths start. Repeating a call resumes a stopped import.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    names = [configs] if isinstance(configs, str) else configs
    chosen = list(dict.fromkeys(map(require_config, names)))
    source, folder = fspath(source), Path(out)
    settings: dict[str, Any] = {"input": Path(source).resolve().name, "limit": limit}
    with ExitStack() as stack:
        if repository := hub_id(source):
            if images is not None:
                raise InputError(f"--images is for files on a disk, and {source} is not a path.")
            stack.enter_context(hub_errors(repository))
            files, commit = hub_files(repository, revision)
            settings |= {"input": repository, "revision": commit}
        elif revision is not None:
            raise InputError(f"--revision is for a Hub id, and {source} is a path.")
        else:
            files = local_files(Path(source), None if images is None else Path(images))
        splitter, files = Splitter(files, chosen), choose_files(source, files, chosen)
        if not repository:
            check_not_truncated(Path(source), files, read_json=limit is None)
        job = repository or str(Path(source).resolve()), chosen
        update = ResumableUpdate(folder, "imported", settings, overwrite, job)
        for config in chosen or sorted({file.config for file in files if file.config}):
            update.check(config)
        terms = Credit(credit or repository or PUBLISHED_DATASET, license or PUBLISHED_LICENSE)
        seen = stack.enter_context(DiskDict())
        bar = stack.enter_context(tqdm(desc="import", unit="row", disable=None))
        importer = Importer(stack.enter_context(update), splitter, chosen, limit, terms, seen)
        # Held-out files first, so that of two duplicate rows the held-out one is kept.
        files = sorted(files, key=lambda file: file.split_hints.keys() <= {"train"})
        importer.import_files(files, bar)
    report = ImportReport(notes=importer.notes, answer_types=importer.answer_types)
    report.extend(update.report)
    report.absent = [config for config in chosen if config not in report.configs]
    report.unfinished = stopped_imports(folder)
    if not report.configs:
        raise InputError(
            f"{source} gave no rows, so no data was changed. {importer.explain_no_rows(folder)}"
        )
    return report


def choose_files(source: str, files: list[InputFile], chosen: list[str]) -> list[InputFile]:
    if not files:
        raise InputError(
            f"{source} holds no Parquet file, no {JSONL_NAME} and no file such as train.jsonl. "
            "For a JSONL file of another name, give the file itself."
        )
    available = sorted({file.config for file in files if file.config})
    if not (chosen and available):
        return files
    if missing := [config for config in chosen if config not in available]:
        raise InputError(f"{source} has no {missing[0]}. Choose from: {', '.join(available)}.")
    return [file for file in files if file.config in chosen]
