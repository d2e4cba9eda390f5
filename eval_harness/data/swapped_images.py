"""The `kmt-swapped` control: choosing the other row whose pictures replace a row's own."""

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


class _Candidate(NamedTuple):
    shuffle_key: str
    row_index: int
    task: str
    group: str
    level: int | None


def choose_swaps(files: Sequence[Path], indices: Iterable[int]) -> dict[int, int]:
    """Map each row index to the next row of another group in a fixed shuffle.

    It has the same task and `level` if possible, so that its pictures' size gives nothing away.
    The choice ignores the answers, so swapped pictures neither help nor mislead on purpose. It
    also ignores which rows are selected, so a larger run can reuse a smaller one's replies.
    """
    columns = ["id", "task", "group", "level", "messages"]
    with_pictures = {
        index: _Candidate(
            digest("donor", row["id"]), index, row["task"], row["group"], row["level"]
        )
        for index, row in enumerate(read_columns(files, columns))
        if any(part["type"] == "image" for turn in row["messages"][1:] for part in turn["content"])
    }
    shuffled = sorted(with_pictures.values())
    by_task, by_level = defaultdict(list), defaultdict(list)
    for row in shuffled:
        by_task[row.task].append(row)
        by_level[row.task, row.level].append(row)
    swaps = {}
    for row in (with_pictures[index] for index in indices if index in with_pictures):
        pools = by_level[row.task, row.level], by_task[row.task], shuffled
        other = next(filter(None, (_next_of_other_group(row, pool) for pool in pools)), None)
        if other is None:
            raise InputError(
                f"{files[0].parent.name} has no second problem in this split to take pictures "
                "from. Leave out that config, or the -swapped conditions."
            )
        swaps[row.row_index] = other.row_index
    return swaps


@contextmanager
def spooled_pictures(
    files: Sequence[Path], indices: Set[int], count: int
) -> Iterator[Callable[[int], tuple[bytes, ...]]]:
    """A lookup of the first `count` reasoning pictures by row index, backed by a temporary file."""
    with tempfile.TemporaryFile() as spool:
        offsets = {}
        for index, row in read_rows_at(files, indices) if indices else ():
            start, taken = spool.tell(), pictures(Prompt.from_row(row).steps)[:count]
            offsets[index] = start, [spool.write(picture) for picture in taken]

        def pictures_of(index: int) -> tuple[bytes, ...]:
            start, sizes = offsets[index]
            spool.seek(start)
            return tuple(spool.read(size) for size in sizes)

        yield pictures_of


def _next_of_other_group(row: _Candidate, rows: list[_Candidate]) -> _Candidate | None:
    start = bisect(rows, row)
    following = (rows[(start + step) % len(rows)] for step in range(len(rows)))
    return next((other for other in following if other.group != row.group), None)
