"""Knowing a stream again. It cannot be read ahead, but resuming reads it up to the checkpoint."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from accelerate.utils import gather_object

from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.core.output_folder import on_writers
from zebra_cot.trainers.core.run_identity import row_digest


class StreamDigest:
    """Of the rows of each step so far. A sum, so it is the same however a step is divided."""

    def __init__(self) -> None:
        self.total = 0

    def add(self, batches: Iterable[Any], step: int) -> None:
        rows = (row.columns for batch in batches for row in batch["rows"])
        self.total += sum(int(digest(step, row_digest(row)), 16) for row in rows)

    def gather(self) -> str:
        """Every rank must call this together."""
        return digest(sum(gather_object([self.total])))

    def skip(
        self, batches: Iterator[Any], count: int, stored: str | None, args: ZebraSFTConfig
    ) -> Iterator[Any]:
        """The batches after the first `count`, provided that those have the `stored` digest."""
        for place, batch in enumerate(islice(batches, count)):
            self.add([batch], place // args.gradient_accumulation_steps)
        found = self.gather()

        def compare() -> None:
            if stored not in (None, found):
                raise InputError(
                    "Cannot resume: the checkpoint was trained with other rows than this stream "
                    "gives, or another order of them. Give that run's rows. For a stream that "
                    "cannot be repeated, set ignore_data_skip."
                )

        on_writers(args, compare)
        yield from batches
