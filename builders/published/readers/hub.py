"""Reading Parquet on the Hub with range requests, so that only the rows used are downloaded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from huggingface_hub import HfApi, HfFileSystem
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.utils import httpx

from zebra_cot.builders.published.names import find_config
from zebra_cot.builders.published.readers.base import SUFFIXES, InputFile
from zebra_cot.builders.published.readers.parquet import ParquetReader, config_of_file
from zebra_cot.errors import InputError
from zebra_cot.io.split_names import hints_in_path

BLOCK_BYTES = 1 << 15
_HUB_ID = re.compile(
    r"(?:https://(?:huggingface|hf)\.co/datasets/|hf://datasets/)?(\w[\w.-]*/\w[\w.-]*)/?", re.A
)


def hub_id(source: str) -> str | None:
    """The repository that `source` names, unless it exists on disk or has a data suffix."""
    match = _HUB_ID.fullmatch(source)
    path = Path(source)
    if not match or path.exists() or path.suffix.lower() in SUFFIXES:
        return None
    return match[1]


def hub_files(repository: str, revision: str | None) -> list[InputFile]:
    """The Parquet files of one commit, which is their `version`."""
    info = HfApi().dataset_info(repository, revision=revision, timeout=30)
    commit, hub = str(info.sha), HfFileSystem()
    files = []
    for name in sorted(sibling.rfilename for sibling in info.siblings or []):
        if name.endswith(".parquet"):
            url = f"datasets/{repository}@{commit}/{name}"
            # A row group may be read twice, first for its size. The mmap cache downloads it once.
            open_file = partial(hub.open, url, cache_type="mmap", block_size=BLOCK_BYTES)
            path, reader = PurePosixPath(name), ParquetReader(name, open_file)
            config = config_of_file(path) or find_config(repository.split("/")[1])
            files.append(InputFile(name, config, hints_in_path(path), reader, commit))
    return files


@contextmanager
def hub_errors(repository: str) -> Iterator[None]:
    """Turn the client's failures into one line with a remedy."""
    try:
        yield
    except GatedRepoError as error:
        raise InputError(
            f"{repository} is gated. Ask for access on its page, then run `hf auth login`."
        ) from error
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"{repository} is neither a path here nor a dataset on the Hub. Check the spelling, "
            "or run `hf auth login` if it is private."
        ) from error
    except RevisionNotFoundError as error:
        raise InputError(f"{repository} has no such --revision on the Hub.") from error
    except (httpx.HTTPError, OfflineModeIsEnabled) as error:
        raise InputError(
            f"{repository} is not a path here, and reading it from the Hub failed ({error}). "
            "No rows were replaced. Repeat the command to resume, or use a downloaded folder."
        ) from error
