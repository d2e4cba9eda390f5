"""manifest.json: what a dataset folder holds, where it came from, and its checksums."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal, Self, get_args

from zebra_cot import __version__
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest, file_hash
from zebra_cot.io.atomic import write_json
from zebra_cot.io.limits import parse_json, read_at_most
from zebra_cot.io.output.formats import NewerFormatError, check_format_version
from zebra_cot.splits import SPLITS

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
ALL_CONFIGS = "all"
# The card names each shard twice, and must stay within its own limit on size.
MAX_SHARDS = 30_000
# The manifest of ten million rows takes about 1 MB.
MAX_MANIFEST_BYTES = 100_000_000

Origin = Literal["generated", "source", "imported"]

_version = cache(version)


def check_config_name(name: str) -> None:
    """A config's name is also its folder's, so it must be a safe path component."""
    if name == ALL_CONFIGS or not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name):
        raise InputError(
            f"{name!r} cannot name a config. Use lower-case letters, digits and underscores, "
            f"and not {ALL_CONFIGS!r}."
        )


@dataclass(frozen=True)
class Shard:
    """A Parquet file. `file` is its name inside the config's folder."""

    file: str
    split: str
    rows: int
    size: int
    sha256: str


def checksum_problem(path: Path, shard: Shard, *, checksum: bool = True) -> str | None:
    """How the file differs from its manifest entry. Without `checksum`, compare only the size."""
    if not path.is_file():
        return "it is missing"
    if (size := path.stat().st_size) != shard.size:
        return f"it has {size:,} bytes, where the manifest says {shard.size:,}"
    if checksum and file_hash(path) != shard.sha256:
        return "its checksum is not the manifest's"
    return None


def check_shard(path: Path, shard: Shard, *, checksum: bool = True) -> None:
    if problem := checksum_problem(path, shard, checksum=checksum):
        raise InputError(
            f"{path} is missing or damaged: {problem}. Restore it, or build or import "
            f"{path.parent.name} again."
        )


class RowCounts:
    """Rows counted by task, source and licence, as a `ConfigEntry` holds them."""

    def __init__(self, parts: Iterable[Mapping[str, Mapping[str, int]]] = ()) -> None:
        """Starts from the sum of `parts`, each from an `as_dict`."""
        self._counts = {name: Counter[str]() for name in ("tasks", "sources", "licenses")}
        for part in parts:
            for name, counts in self._counts.items():
                counts.update(part[name])

    def add(self, row: Mapping[str, Any]) -> None:
        for name, counts in self._counts.items():
            counts[row[name.removesuffix("s")]] += 1

    def as_dict(self) -> dict[str, Any]:
        return {name: dict(sorted(counts.items())) for name, counts in self._counts.items()}


def library_versions(*more: str) -> dict[str, str]:
    """Ours, and those of the libraries that decide a shard's bytes, where they are installed."""
    versions = {"zebra-cot": __version__}
    for name in ("datasets", "numpy", "pillow", "pyarrow", *more):
        with suppress(PackageNotFoundError):
            versions[name] = _version(name)
    return versions


@dataclass(frozen=True)
class ConfigEntry:
    """One config. `tasks`, `sources`, `licenses` and `rejected` count rows by that value."""

    origin: Origin
    settings: dict[str, Any]
    versions: dict[str, str]
    tasks: dict[str, int]
    sources: dict[str, int]
    licenses: dict[str, int]
    rejected: dict[str, int]
    shards: list[Shard]

    @property
    def splits(self) -> dict[str, int]:
        """Rows in each split that has any."""
        counts = {
            split: sum(shard.rows for shard in self.shards if shard.split == split)
            for split in SPLITS
        }
        return {split: rows for split, rows in counts.items() if rows}

    @property
    def content_digest(self) -> str:
        return digest([(shard.file, shard.sha256) for shard in self.shards])


@dataclass
class Manifest:
    configs: dict[str, ConfigEntry] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST_NAME
        if not path.is_file():
            raise InputError(
                f"{folder} is not a dataset folder: it has no {MANIFEST_NAME}. "
                "Make one with `zebra-cot build` or `zebra-cot import`."
            )
        content = read_at_most(path, MAX_MANIFEST_BYTES)
        try:
            stored = parse_json(content)
            check_format_version(folder, stored["format_version"], FORMAT_VERSION)
            return cls({name: _entry(name, entry) for name, entry in stored["configs"].items()})
        except NewerFormatError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path} is damaged or is not a Zebra-CoT manifest ({error!s:.200}). "
                "Restore it, or use another folder."
            ) from error

    def write(self, folder: Path) -> None:
        configs = {name: asdict(entry) for name, entry in sorted(self.configs.items())}
        write_json(folder / MANIFEST_NAME, {"format_version": FORMAT_VERSION, "configs": configs})


def _entry(name: str, stored: dict[str, Any]) -> ConfigEntry:
    check_config_name(name)
    shards = [Shard(**shard) for shard in stored["shards"]]
    for shard in shards:
        if not re.fullmatch(r"[\w-]+\.parquet", shard.file):
            raise ValueError(f"{shard.file!r} is not a shard's name")
        if shard.split not in SPLITS or not _are_counts([shard.rows, shard.size]):
            raise ValueError(f"the split, rows or size of {shard.file} is invalid")
    entry = ConfigEntry(**{**stored, "shards": shards})
    counted = (entry.tasks, entry.sources, entry.licenses, entry.rejected)
    if not (
        shards
        and entry.origin in get_args(Origin)
        and isinstance(entry.settings, dict)
        and isinstance(entry.versions, dict)
        and all(_are_counts(counts.values()) for counts in counted)
    ):
        raise ValueError(f"the entry of {name} has a value of the wrong type")
    return entry


def _are_counts(values: Iterable[Any]) -> bool:
    return all(type(value) is int and value >= 0 for value in values)
