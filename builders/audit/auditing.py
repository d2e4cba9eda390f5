"""Reading a dataset folder and running every check on it."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from tqdm.auto import tqdm

from zebra_cot.builders.audit.checks import check_rows
from zebra_cot.builders.audit.findings import AuditReport, Finding, RowsAtFault
from zebra_cot.builders.audit.lengths import TokenLengths
from zebra_cot.builders.audit.scanning import RowFacts, UnreadableRow, scan_row_group
from zebra_cot.builders.building.workers import count_workers, ordered_map
from zebra_cot.errors import InputError, MissingExtraError, check_known
from zebra_cot.io.on_disk import DiskList
from zebra_cot.io.parquet import open_shard
from zebra_cot.manifest import ConfigEntry, Manifest
from zebra_cot.rows import FORMAT_2_COLUMNS, MAX_ROW_TOKENS, Row
from zebra_cot.trainers.models.protocol import Family
from zebra_cot.trainers.models.registry import families_for_counting


def audit(
    folder: str | PathLike[str],
    configs: Sequence[str] = (),
    *,
    max_tokens: int | None = MAX_ROW_TOKENS,
    workers: int | None = None,
) -> AuditReport:
    """Audit `configs` (by default all). A `max_tokens` of None leaves token lengths out."""
    entries = Manifest.read(Path(folder)).configs
    for config in configs:
        check_known("config", config, entries)
    workers = count_workers(workers)
    families: Sequence[Family] = ()
    skipped = None
    try:
        families = () if max_tokens is None else families_for_counting()
    except MissingExtraError:
        skipped = "not checked: counting tokens needs the 'train' extra"
    report = AuditReport(audited={config: entries[config] for config in configs or entries})
    for config in report.audited:
        report.findings += _audit_config(
            Path(folder) / config, entries[config], families, max_tokens or 0, workers
        )
        if skipped:
            report.findings.append(Finding(config, "token lengths", True, skipped))
    return report


def _audit_config(
    folder: Path,
    entry: ConfigEntry,
    families: Sequence[Family],
    max_tokens: int,
    workers: int,
) -> Iterator[Finding]:
    config, lengths = folder.name, TokenLengths(families)
    unreadable, first_cause = RowsAtFault(), ""
    jobs = [job for shard in entry.shards for job in _row_groups(folder / shard.file, shard.split)]
    with DiskList[RowFacts]() as facts:
        with tqdm(desc=config, total=sum(entry.splits.values()), unit="row", disable=None) as bar:
            for rows in ordered_map(scan_row_group, jobs, workers):
                for row in rows:
                    if isinstance(row, UnreadableRow):
                        unreadable.add(row.id)
                        first_cause = first_cause or row.cause
                    else:
                        facts.append(row.facts)
                        lengths.add(row)
                bar.update(len(rows))
        if unreadable.count:
            summary = f"{unreadable.count:,} cannot be read. The first: {first_cause}"
            yield Finding(config, "readable rows", False, summary, unreadable.examples)
        if facts:
            yield from check_rows(config, facts)
            yield from lengths.findings(config, max_tokens)


def _row_groups(path: Path, split: str) -> list[tuple[Path, int, str]]:
    with open_shard(path) as file:
        metadata = file.metadata
    needed = Row.__annotations__.keys() - FORMAT_2_COLUMNS
    if missing := needed - set(metadata.schema.to_arrow_schema().names):
        raise InputError(f"{path} lacks the column {min(missing)}. Run `zebra-cot validate`.")
    return [(path, number, split) for number in range(metadata.num_row_groups)]
