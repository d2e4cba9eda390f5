"""The work area inside a folder, where files are written before they are moved into place.

.cache/huggingface/zebra-cot-work/
    folder.lock               held while the folder's own files change
    publishing/               the change in progress, which the next holder finishes
    build-CONFIG/, .lock      a build's plan and finished shards, kept until it is published
    import-HEX/, .lock        an import's checkpoint and finished shards, kept likewise
    scratch-HEX/, .lock       files of no use once their process has gone
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from zebra_cot.builders.storage.locks import locked
from zebra_cot.errors import needs_room

# huggingface_hub uploads nothing under .cache/huggingface.
WORK_AREA = Path(".cache", "huggingface", "zebra-cot-work")


@contextmanager
def working_in(folder: Path) -> Iterator[Path]:
    """Yield the path of the work area. Afterwards, what is empty and was made for it goes."""
    area, is_new = folder / WORK_AREA, not folder.exists()
    try:
        with needs_room(folder, "The folder's earlier contents are safe."):
            _sweep(area)
            yield area
    finally:
        for path in (area, *area.parents[:2], *([folder] if is_new else [])):
            with suppress(OSError):
                path.rmdir()


def folder_lock(folder: Path) -> AbstractContextManager[bool]:
    return locked(folder / WORK_AREA / "folder.lock")


@contextmanager
def staging_folder(folder: Path) -> Iterator[Path]:
    """A new scratch folder in the work area of `folder`."""
    with working_in(folder) as area:
        staging = area / f"scratch-{uuid.uuid4().hex}"
        with locked(staging.with_suffix(".lock")):
            try:
                staging.mkdir()
                yield staging
            finally:
                discard(staging)


def discard(path: Path) -> None:
    """Remove a folder of the work area. It goes at a stroke, so no kill leaves a part of it."""
    with suppress(FileNotFoundError):
        rubbish = path.rename(path.with_name(f"scratch-{uuid.uuid4().hex}"))
        shutil.rmtree(rubbish, ignore_errors=True)


def _sweep(area: Path) -> None:
    """Remove the scratch folders and locks of killed runs."""
    for name in {path.stem for pattern in ("scratch-*", "*.lock") for path in area.glob(pattern)}:
        with locked(area / f"{name}.lock", wait=False) as is_abandoned:
            if is_abandoned and name.startswith("scratch-"):
                shutil.rmtree(area / name, ignore_errors=True)
