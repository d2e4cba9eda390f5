"""The findings of `zebra-cot audit`, stored with a hash of the rows that it read."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from zebra_cot.dataset_card.assets import asset_name
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output_folders.formats import NewerFormatError, read_in_format
from zebra_cot.manifest import ConfigEntry

_HEADER = {"format_version": 1}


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
    stored = {**_HEADER, "content": entry.content_digest, "results": list(map(asdict, results))}
    write_json(folder / audit_name(config, entry), stored)


def read_audit(folder: Path, config: str, entry: ConfigEntry) -> list[AuditResult]:
    """Empty unless these rows were audited, and the results can still be read."""
    with suppress(KeyError, NewerFormatError, OSError, TypeError):
        stored = read_in_format(folder / audit_name(config, entry), _HEADER)
        if stored and stored["content"] == entry.content_digest:
            return [AuditResult(**result) for result in stored["results"]]
    return []
