"""Errors that a user can act on. The command line prints these as one line."""

import errno
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class ZebraError(Exception):
    """Base of every error whose message names the cause and the remedy."""


class InputError(ZebraError, ValueError):
    """An argument, file or row cannot be used as given."""


class MissingExtraError(ZebraError, ImportError):
    """An optional dependency is not installed."""


class DiskFullError(ZebraError, OSError):
    """A write failed for lack of space, or at a quota or a limit on file sizes."""


@contextmanager
def explain_full_disk(folder: Path, kept: str) -> Iterator[None]:
    """Turn a full disk inside the block into a `DiskFullError`. `kept` says what is not lost."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DiskFullError(
            f"There is no room to write {error.filename or f'in {folder}'} ({error.strerror}). "
            f"{kept} Free some space and repeat the command."
        ) from error


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed third-party import inside the block into an error that names the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("zebra_cot"):
            raise
        raise MissingExtraError(
            f"{error.name or error} is not installed. It comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of zebra-cot.'
        ) from error


def check_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not among `known`, suggesting the nearest one."""
    if name in known:
        return
    nearest = get_close_matches(name.lower(), list(known), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known)}.")
