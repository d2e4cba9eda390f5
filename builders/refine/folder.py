"""Refine's output folder, which also holds the cache of the model's replies."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from zebra_cot.clients.reply_cache import ReplyCache
from zebra_cot.errors import InputError
from zebra_cot.io.output_folders.folder import OutputFolder
from zebra_cot.io.output_folders.formats import is_foreign_log

# Apart from .git, .cache/huggingface is the one folder that `hf upload` always leaves out.
CACHE_PATH = Path(".cache/huggingface/zebra-cot/refine-calls.jsonl")
CACHE_HEADER = {"format": "zebra-cot-refine", "format_version": 1}
# The key of a config's settings that lists each refinement, the latest last.
HISTORY_KEY = "refined"


def check_no_overlap(source: Path, folder: Path, configs: Iterable[str] = ()) -> None:
    """`configs` are checked as well, since their folders may be links."""
    for name in ("", *configs):
        out = (folder / name).resolve()
        for read in (source.resolve(), (source / name).resolve()):
            if out.is_relative_to(read) or read.is_relative_to(out):
                raise InputError(
                    f"--out {folder} overlaps the input, {source}, which refine never alters. "
                    "Choose a folder beside it."
                )


class RefineFolder(OutputFolder):
    """Guards the reply cache: two runs at once would each pay for the same replies."""

    name = "refine"
    writer = "zebra-cot refine"
    kept = "The replies are saved, and will not be requested again."

    def foreign_files(self) -> Iterator[Path]:
        if is_foreign_log(self.path / CACHE_PATH, CACHE_HEADER):
            yield self.path / CACHE_PATH

    @contextmanager
    def reply_cache(self, dry_run: bool) -> Iterator[ReplyCache]:
        """A dry run only reads the cache, and takes no lock."""
        self.check()
        with nullcontext() if dry_run else self.locked():
            if not dry_run:
                (self.path / CACHE_PATH).parent.mkdir(parents=True, exist_ok=True)
            with ReplyCache(self.path / CACHE_PATH, CACHE_HEADER) as cache:
                yield cache
