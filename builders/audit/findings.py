"""What an audit found."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

from zebra_cot.manifest import ConfigEntry

FORMAT_VERSION = 1
EXAMPLES_KEPT = 5


class RowsAtFault:
    """The number of rows that fail a check, and the ids of the first few."""

    def __init__(self, ids: Iterable[str] = ()) -> None:
        self.count = 0
        self.examples: list[str] = []
        for row_id in ids:
            self.add(row_id)

    def add(self, row_id: str) -> None:
        self.count += 1
        if len(self.examples) < EXAMPLES_KEPT and row_id not in self.examples:
            self.examples.append(row_id)


@dataclass(frozen=True)
class Finding:
    """One check's result on one config. `rows` are the ids of a few rows that fail it."""

    config: str
    check: str
    passed: bool
    summary: str
    rows: Sequence[str] = ()

    @classmethod
    def of_rows(cls, config: str, check: str, ids: Iterable[str], fault: str) -> "Finding":
        """Fails if there is any such row. `fault` completes "rows that ..."."""
        found = RowsAtFault(ids)
        summary = f"rows that {fault}: {found.count:,}"
        return cls(config, check, not found.count, summary, found.examples)


@dataclass
class AuditReport:
    """`audited` holds each config as the manifest described it when the audit began."""

    findings: list[Finding] = field(default_factory=list)
    audited: dict[str, ConfigEntry] = field(default_factory=dict)

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.passed]

    @property
    def passed(self) -> bool:
        return not self.failures

    def as_json(self) -> dict[str, Any]:
        findings = [asdict(finding) for finding in self.findings]
        return {"format_version": FORMAT_VERSION, "passed": self.passed, "findings": findings}

    def __str__(self) -> str:
        lines = []
        for config, findings in groupby(self.findings, key=lambda finding: finding.config):
            lines.append(config)
            for finding in findings:
                mark = "ok  " if finding.passed else "FAIL"
                lines.append(f"  {mark} {finding.check:<16} {finding.summary}")
                if finding.rows and not finding.passed:
                    lines.append(f"{'':<24}such as {', '.join(map(repr, finding.rows))}")
        lines.append(f"{len(self.failures)} of {len(self.findings)} checks failed.")
        return "\n".join(lines)
