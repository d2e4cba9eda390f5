"""manifest.json: what a dataset folder holds, where it came from, and its checksums."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import BaseModel, Field

from zebra_cot import __version__
from zebra_cot.errors import InputError, check_known
from zebra_cot.hashing import digest, file_hash
from zebra_cot.io.atomic import write_json
from zebra_cot.io.fields import List, validate
from zebra_cot.io.limits import parse_json, read_at_most
from zebra_cot.io.output_folders.formats import NewerFormatError, check_format_version
from zebra_cot.splits import SPLITS

FORMAT_VERSION: Final = 2
MANIFEST_NAME = "manifest.json"
ALL_CONFIGS = "all"
# The card names each shard twice, and must stay within its own limit on size.
MAX_SHARDS = 30_000
# The manifest of ten million rows takes about 1 MB.
MAX_MANIFEST_BYTES = 100_000_000

Origin = Literal["generated", "source", "imported"]
Count = Annotated[int, Field(strict=True, ge=0)]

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

    file: Annotated[str, Field(pattern=r"^[\w-]+\.parquet$")]
    split: Annotated[str, Field(pattern=f"^({'|'.join(SPLITS)})$")]
    rows: Count
    size: Count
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
    """One config. `tasks`, `sources`, `licenses` and `rejected` count rows by that value.

    `format_version` is that of its shards. A folder may hold configs of both formats.
    """

    origin: Origin
    settings: dict[str, Any]
    versions: dict[str, str]
    tasks: dict[str, Count]
    sources: dict[str, Count]
    licenses: dict[str, Count]
    rejected: dict[str, Count]
    shards: Annotated[List[Shard], Field(min_length=1)]
    format_version: Literal[1, 2] = 1

    @property
    def rows(self) -> int:
        return sum(shard.rows for shard in self.shards)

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

    @property
    def shards(self) -> dict[str, Shard]:
        """Every shard, by its path relative to the folder."""
        configs = self.configs.items()
        return {f"{name}/{shard.file}": shard for name, entry in configs for shard in entry.shards}

    def select(self, configs: Sequence[str], splits: Sequence[str]) -> dict[str, list[Shard]]:
        """The shards of these splits, by config. An empty sequence selects all."""
        for config in configs:
            check_known("config", config, self.configs)
        for split in splits:
            check_known("split", split, SPLITS)
        return {
            name: [s for s in self.configs[name].shards if s.split in (splits or SPLITS)]
            for name in configs or self.configs
        }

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
            for name in stored["configs"]:
                check_config_name(name)
            return cls(validate(_Stored, {"configs": stored["configs"]}).configs)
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


class _Stored(BaseModel, extra="forbid", defer_build=True):
    configs: dict[str, ConfigEntry]
