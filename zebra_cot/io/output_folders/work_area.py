"""The hidden work area of an output folder, which holds its locks and unfinished files.

.cache/huggingface/zebra-cot-work/
    NAME.lock                 held by a writer of the folder
    NAME.old/, NAME.new/      a swap in progress, which the next holder of the lock recovers
    JOB/, JOB.lock            a resumable job's progress, such as build-maze/
    scratch-HEX/, .lock       temporary files, deleted once their process has gone
"""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from zebra_cot.errors import explain_full_disk
from zebra_cot.io.output_folders.locks import file_lock

# huggingface_hub uploads nothing under .cache/huggingface.
WORK_AREA = Path(".cache", "huggingface", "zebra-cot-work")
NOTHING_LOST = "The folder's earlier contents are safe."


@contextmanager
def work_area(folder: Path, kept: str = NOTHING_LOST) -> Iterator[Path]:
    """Yield the work area's path. Afterwards, remove the empty folders that were made for it."""
    area, is_new = folder / WORK_AREA, not folder.exists()
    try:
        with explain_full_disk(folder, kept):
            _remove_abandoned(area)
            yield area
    finally:
        for path in (area, *area.parents[:2], *([folder] if is_new else [])):
            with suppress(OSError):
                path.rmdir()


@contextmanager
def scratch_folder(folder: Path, kept: str = NOTHING_LOST) -> Iterator[Path]:
    """A temporary folder in the work area, and so on the same disk as `folder`."""
    with work_area(folder, kept) as area:
        scratch = area / f"scratch-{uuid.uuid4().hex}"
        with resumable_job(scratch, has_progress=lambda _: False):
            scratch.mkdir()
            yield scratch


@contextmanager
def resumable_job(
    job: Path, has_progress: Callable[[Path], object], notice: str = ""
) -> Iterator[None]:
    """Lock a job's folder, waiting if need be. Afterwards, delete it unless it has progress."""
    with file_lock(job.with_suffix(".lock"), notice=notice):
        try:
            yield
        finally:
            if not has_progress(job):
                discard(job)


def stopped_jobs(
    folder: Path, pattern: str, has_progress: Callable[[Path], object]
) -> Iterator[Path]:
    """The job folders that no process is working in. Those without progress are deleted."""
    for job in sorted((folder / WORK_AREA).glob(f"{pattern}/")):
        with file_lock(job.with_suffix(".lock"), wait=False) as is_stopped:
            if is_stopped and has_progress(job):
                yield job
            elif is_stopped:
                discard(job)


def discard(path: Path) -> None:
    """Delete a folder of the work area atomically: rename it first, so a kill leaves no part."""
    with suppress(FileNotFoundError):
        renamed = path.rename(path.with_name(f"scratch-{uuid.uuid4().hex}"))
        shutil.rmtree(renamed, ignore_errors=True)


def _remove_abandoned(area: Path) -> None:
    """Remove the scratch folders and lock files of killed processes."""
    for name in {path.stem for pattern in ("scratch-*", "*.lock") for path in area.glob(pattern)}:
        with file_lock(area / f"{name}.lock", wait=False) as is_abandoned:
            if is_abandoned and name.startswith("scratch-"):
                shutil.rmtree(area / name, ignore_errors=True)
