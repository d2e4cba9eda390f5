"""The findings of `zebra-cot audit`, stored with a hash of the rows that it read."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from zebra_cot.dataset_card.assets import asset_name
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output.formats import check_format_version
from zebra_cot.manifest import ConfigEntry

FORMAT_VERSION = 1


@dataclass(frozen=True)
class AuditResult:
    check: str
    passed: bool
    summary: str

    @property
    def is_partial(self) -> bool:
        """A check passes the rows that it cannot judge, and says so."""
        return "not checked" in str(self.summary)


def audit_name(config: str, entry: ConfigEntry) -> str:
    return asset_name(f"audit-{config}", ".json", entry.content_digest)


def write_audit(
    folder: Path, config: str, entry: ConfigEntry, results: Iterable[AuditResult]
) -> None:
    stored = {
        "format_version": FORMAT_VERSION,
        "content": entry.content_digest,
        "results": [asdict(result) for result in results],
    }
    write_json(folder / audit_name(config, entry), stored)


def read_audit(folder: Path, config: str, entry: ConfigEntry) -> list[AuditResult]:
    """Empty unless these rows were audited, and the results can still be read."""
    try:
        stored: Mapping[str, Any] = json.loads((folder / audit_name(config, entry)).read_bytes())
        check_format_version(folder, stored["format_version"], FORMAT_VERSION)
        if stored["content"] != entry.content_digest:
            return []
        return [AuditResult(**result) for result in stored["results"]]
    except (KeyError, OSError, RecursionError, TypeError, ValueError):
        return []
