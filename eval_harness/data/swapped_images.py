"""The other row whose pictures stand in for a row's own under `kmt-swapped`."""

import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from zebra_cot.clients.prompts import Prompt, pictures
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.data.shards import read_columns, read_rows_at
from zebra_cot.hashing import digest


class _Row(NamedTuple):
    order: str
    place: int
    task: str
    group: str


def choose_donors(files: Sequence[Path], places: Iterable[int]) -> dict[int, int]:
    """For each place, the next row of another group in a fixed shuffle, of its task if possible.

    The choice ignores the answers, so swapped_images pictures are neither a hint nor a trap, and it
    ignores which rows a run asks about, so a larger run can reuse a smaller one's replies.
    """
    illustrated = {
        place: _Row(digest("donor", row["id"]), place, row["task"], row["group"])
        for place, row in enumerate(read_columns(files, ["id", "task", "group", "messages"]))
        if any(part["type"] == "image" for turn in row["messages"][1:] for part in turn["content"])
    }
    everyone = sorted(illustrated.values())
    by_task = defaultdict(list)
    for row in everyone:
        by_task[row.task].append(row)
    donors = {}
    for row in (illustrated[place] for place in places if place in illustrated):
        donor = _next_after(row, by_task[row.task]) or _next_after(row, everyone)
        if donor is None:
            raise InputError(
                f"{files[0].parent.name} has no second problem in this split to take pictures "
                "from. Leave out that config, or the -swapped conditions."
            )
        donors[row.place] = donor.place
    return donors


@contextmanager
def borrowed_pictures(
    files: Sequence[Path], places: Set[int], count: int
) -> Iterator[Callable[[int], tuple[bytes, ...]]]:
    """Look up the first `count` reasoning pictures of the rows at `places`, kept on disk."""
    with tempfile.TemporaryFile() as spool:
        index = {}
        for place, row in read_rows_at(files, places) if places else ():
            start, taken = spool.tell(), pictures(Prompt.from_row(row).steps)[:count]
            index[place] = start, [spool.write(picture) for picture in taken]

        def pictures_of(place: int) -> tuple[bytes, ...]:
            start, sizes = index[place]
            spool.seek(start)
            return tuple(spool.read(size) for size in sizes)

        yield pictures_of


def _next_after(row: _Row, rows: list[_Row]) -> _Row | None:
    start = bisect(rows, row)
    following = (rows[(start + step) % len(rows)] for step in range(len(rows)))
    return next((other for other in following if other.group != row.group), None)
