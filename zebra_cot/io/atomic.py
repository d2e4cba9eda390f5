"""Atomic writes: a reader sees the old file or the new one, never a part."""

import json
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

_scratch_folder: ContextVar[Path | None] = ContextVar("scratch_folder", default=None)


@contextmanager
def scratch_in(folder: Path) -> Iterator[None]:
    """Put the block's temporary files in `folder`, on the same disk, to contain a kill's litter."""
    earlier = _scratch_folder.set(folder)
    try:
        yield
    finally:
        _scratch_folder.reset(earlier)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = (_scratch_folder.get() or path.parent) / f".{uuid.uuid4().hex}.tmp"
    try:
        yield scratch
        follow_umask(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def follow_umask(path: Path) -> None:
    """Give a file the mode of any new file in its folder. safetensors writes owner-only files."""
    # The umask itself can be read only by changing it, for all threads.
    probe = path.with_name(f".{uuid.uuid4().hex}.tmp")
    probe.touch()
    mode = probe.stat().st_mode
    probe.unlink()
    if path.stat().st_mode != mode:
        with suppress(PermissionError):  # a hard link to another user's file
            path.chmod(stat.S_IMODE(mode))


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")
