"""Putting an audit's findings on the dataset's card."""

from itertools import groupby
from os import PathLike
from pathlib import Path

from zebra_cot.builders.audit.findings import AuditReport
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.dataset_card.audits import AuditResult, write_audit
from zebra_cot.dataset_card.validation import checksum_problem
from zebra_cot.errors import InputError


def store_audit(folder: str | PathLike[str], report: AuditReport) -> None:
    """The findings show on the card for as long as their config keeps the rows that were read."""
    folder = Path(folder)
    for config, entry in report.audited.items():
        for shard in entry.shards:
            path = folder / config / shard.file
            if checksum_problem(path, shard):
                raise InputError(f"{path} is not the manifest's shard. Run `zebra-cot validate`.")
    for config, findings in groupby(report.findings, key=lambda finding: finding.config):
        results = [AuditResult(one.check, one.passed, one.summary) for one in findings]
        write_audit(folder, config, report.audited[config], results)
    DatasetFolder(folder).rewrite_card()
