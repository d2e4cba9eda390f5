"""File locks that a kill releases, that work across machines, and that leave no file behind."""

import errno
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLock, Timeout, lock_descriptor

logger = logging.getLogger(__name__)


@contextmanager
def file_lock(path: Path, *, wait: bool = True, notice: str = "") -> Iterator[bool]:
    """Hold the lock at `path`, and yield True. Without `wait`, yield False if it is taken."""
    with ExitStack() as stack:
        is_held = _acquire(path, stack, wait=False)
        if wait and not is_held:
            if notice:
                logger.warning(notice)
            is_held = _acquire(path, stack, wait=True)
        if is_held:
            stack.callback(_unlink, path)
        yield is_held


def _acquire(path: Path, stack: ExitStack, wait: bool) -> bool:
    # A holder deletes the file on release, and a lock on a deleted file excludes nobody: retry.
    while True:
        with ExitStack() as attempt:
            attempt.callback(os.close, descriptor := _open(path))
            try:
                if not lock_descriptor(descriptor, blocking=wait):
                    return False
            except OSError as error:
                if error.errno != errno.ENOSYS:
                    raise
                return _acquire_without_flock(path, stack, wait)
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    stack.push(attempt.pop_all())
                    return True


def _acquire_without_flock(path: Path, stack: ExitStack, wait: bool) -> bool:
    advice = f"{path.parent} does not support flock. After a kill, delete any *.soft file in it."
    warnings.warn(advice, stacklevel=1)
    with suppress(Timeout):
        stack.enter_context(SoftFileLock(path.with_suffix(".soft"), blocking=wait))
        return True
    return False


def _open(path: Path, attempts: int = 10) -> int:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except (FileExistsError, FileNotFoundError):  # another process is removing the empty folders
        if attempts == 1:
            raise
        return _open(path, attempts - 1)


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
