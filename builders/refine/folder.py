"""The output folder: kept apart from the input, with the saved replies where no upload looks."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from zebra_cot.clients.reply_cache import ReplyCache
from zebra_cot.errors import InputError

# Beside .git, .cache/huggingface is the one folder that `hf upload` always leaves out.
STORE_PATH = Path(".cache/huggingface/zebra-cot/refine-calls.jsonl")
STORE_FORMAT = {"format": "zebra-cot-refine", "format_version": 1}
# The key of a config's settings that lists each refinement, the latest last.
HISTORY = "refined"


def check_apart(source: Path, folder: Path, configs: Iterable[str] = ()) -> None:
    """`configs` are checked as well, since their folders may be links."""
    for name in ("", *configs):
        out = (folder / name).resolve()
        for read in (source.resolve(), (source / name).resolve()):
            if out.is_relative_to(read) or read.is_relative_to(out):
                raise InputError(
                    f"--out {folder} overlaps the input, {source}, which refine never alters. "
                    "Choose a folder beside it."
                )


def saved_replies(folder: Path) -> ReplyCache:
    return ReplyCache(folder / STORE_PATH, STORE_FORMAT)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Two runs at once would each pay for the same replies."""
    path = (folder / STORE_PATH).with_suffix(".lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another run is refining into {folder}. Wait for it to end.") from error
    try:
        yield
    finally:
        lock.release()
