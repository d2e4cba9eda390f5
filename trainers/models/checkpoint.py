"""A checkpoint's files, in a folder or on the Hub, and our own manifest among them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import (
    EntryNotFoundError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output_folders.formats import check_format_version

CONFIG, WEIGHTS_INDEX = "config.json", "model.safetensors.index.json"
WEIGHT_FILES = (CONFIG, WEIGHTS_INDEX, "model.safetensors", "model-?????-of-?????.safetensors")
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_FILES = (ADAPTER_CONFIG, "adapter_model.safetensors")
# Where a LoRA run keeps a base model that exists nowhere else, and the usual files of that copy.
BASE_FOLDER = "base"
BASE_FILES = ("*.json", "*.safetensors", "*.jinja", "merges.txt")
# Our own records, which share one format version.
MANIFEST, LINEAGE_NAME = "zebra_cot.json", "zebra_cot_lineage.json"
RUN_RECORD = "zebra_cot_run.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    """A folder, or a Hub id whose files are fetched only when asked for."""

    name: str
    revision: str | None = None

    @classmethod
    def named(cls, name: str | PathLike[str], revision: str | None = None) -> Self:
        """From a name that a user typed: ~ is expanded."""
        path = Path(name).expanduser()
        return cls(str(path if path.is_dir() else name), revision)

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_dir()

    @property
    def base(self) -> dict[str, Any] | None:
        """For a LoRA adapter of ours, its base model's "name", "options" and "files" hashes."""
        return self.record(MANIFEST).get("base")

    def file(self, name: str) -> Path | None:
        """The path of one file, or None if the checkpoint has no such file."""
        if self.is_local:
            path = Path(self.name, name)
            return path if path.is_file() else None
        try:
            return Path(hf_hub_download(self.name, name, revision=self.revision))
        except (HFValidationError, RepositoryNotFoundError) as error:
            raise InputError(
                f"{self.name!r} is neither a folder nor a Hub model that you can read. "
                "Check the name, or run `hf auth login` if the model is private or gated."
            ) from error
        except LocalEntryNotFoundError:
            # Offline, a missing file and an uncached model raise alike. This raises for the latter.
            self.cached_folder()
            return None
        except EntryNotFoundError:
            return None

    def required_file(self, name: str) -> Path:
        if (path := self.file(name)) is None:
            raise InputError(f"{self.name} has no {name}. Copy it from the base model.")
        return path

    def json(self, name: str) -> dict[str, Any]:
        """The contents of a JSON file, empty if there is no such file."""
        if (path := self.file(name)) is None:
            return {}
        try:
            return dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError) as error:
            raise InputError(f"{path} is not a JSON object ({error}). Fetch it again.") from error

    def model_type(self) -> str | None:
        """The model_type in config.json, or None if that is missing or is not valid JSON."""
        if self.file(CONFIG) is not None:
            with suppress(InputError):
                return self.json(CONFIG).get("model_type")
        return None

    def folder(self, patterns: Sequence[str]) -> Path:
        """A local folder with every file that matches one of the glob `patterns`."""
        if self.is_local:
            return Path(self.name)
        return Path(
            snapshot_download(self.name, revision=self.revision, allow_patterns=list(patterns))
        )

    def record(self, name: str) -> dict[str, Any]:
        """One of our own JSON files. Empty for other people's checkpoints."""
        stored = self.json(name)
        check_format_version(f"{self.name}/{name}", stored.pop("format_version", 0), FORMAT_VERSION)
        return stored

    def cached_folder(self) -> Path:
        """A Hub model's snapshot in the cache, which is named after its commit."""
        try:
            folder = snapshot_download(
                self.name, revision=self.revision, local_files_only=True, allow_patterns=[]
            )
        except LocalEntryNotFoundError as error:
            raise InputError(
                f"{self.name!r} is not a folder, and the Hub cannot be reached to fetch it."
            ) from error
        return Path(folder)


def check_tensors(
    source: object, found: Mapping[str, Sequence[int]], expected: Mapping[str, Sequence[int]]
) -> None:
    """Compare tensors' names and shapes. transformers would warn, and initialise at random."""
    faults = [f"{name} is missing" for name in expected if name not in found]
    for name, shape in found.items():
        if name not in expected:
            faults.append(f"{name} is unexpected")
        elif list(shape) != list(expected[name]):
            faults.append(f"{name} has shape {list(shape)} instead of {list(expected[name])}")
    if faults:
        more = f"; and {len(faults) - 5} more" if len(faults) > 5 else ""
        raise InputError(
            f"The weights in {source} do not match the model's config: {'; '.join(faults[:5])}"
            f"{more}. Check that all its files come from one checkpoint."
        )


def write_record(path: Path, **values: Any) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, **values})
