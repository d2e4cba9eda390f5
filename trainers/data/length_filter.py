"""The rows that training can use. Those that are too long or unusable are counted."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import datasets
import torch
from torch.utils.data import IterableDataset
from tqdm.auto import tqdm

from zebra_cot.errors import InputError
from zebra_cot.hashing import derive_seed
from zebra_cot.trace import Trace
from zebra_cot.trainers.data.mixing import DatasetStream, MixedStream, Mixture
from zebra_cot.trainers.data.stored_images import open_header
from zebra_cot.trainers.data.traces import UNUSABLE, TrainingData, read_trace, row_id

logger = logging.getLogger(__name__)

# An endless stream whose rows are all too long would otherwise be read for ever.
MAX_LONG_ROWS_RUNNING = 1000


class LengthFilter:
    """Keeps the rows that fit in `max_length` tokens. `dropped` counts the others.

    `lengths` are those of the rows kept from a Dataset. A stream's rows carry theirs as "tokens".
    `unusable` counts the rows that a stream's source could not convert.
    """

    def __init__(self, count_tokens: Callable[[Trace], int], max_length: int) -> None:
        self.count_tokens, self.max_length = count_tokens, max_length
        self.lengths: list[int] = []
        # Shared, because data loader workers read a stream in other processes.
        self._dropped, self._unusable = torch.zeros(2, dtype=torch.long).share_memory_()
        self._is_probing = False

    @property
    def dropped(self) -> int:
        return int(self._dropped)

    @property
    def unusable(self) -> int:
        return int(self._unusable)

    def apply(
        self, dataset: TrainingData, *, endless: bool, seed: int = 0, in_order: bool = False
    ) -> Any:
        """A Dataset stays one. All else becomes a stream, read once or pass after pass.

        With `in_order`, a mixture reads each of its parts without shuffling.
        """
        if isinstance(dataset, datasets.Dataset):
            return self._select(dataset)
        stream: IterableDataset[dict[str, Any]]
        if isinstance(dataset, Mixture):
            seeds = {name: None if in_order else derive_seed(seed, name) for name in dataset.parts}
            streams = {
                name: Stream(_as_stream(part, seeds[name]), self, endless)
                for name, part in dataset.parts.items()
            }
            stream = MixedStream(streams, dataset.weights, seed)
        else:
            stream = Stream(dataset, self, endless)
        self._is_probing = True  # so that a useless stream fails before training starts
        if next(iter(stream), None) is None:
            raise InputError("The dataset has no rows.")
        self._is_probing = False
        return stream

    def length(self, row: Mapping[str, Any]) -> int:
        return self.count_tokens(read_trace(row, open_header))

    def drop_from_stream(self, row: Mapping[str, Any], length: int) -> None:
        if self._is_probing:
            return
        self._dropped += 1
        if self.dropped == 1:
            logger.warning(
                f"Row {row_id(row)} has {length} tokens, over max_length={self.max_length}. Such "
                "rows are left out, and counted in the logs as rows_too_long."
            )

    def drop_unusable(self, reason: str) -> None:
        if not self._is_probing:
            self._unusable += 1
            logger.warning(f"Leaving out {reason}.")

    def nothing_fits(self, lengths: Sequence[int]) -> InputError:
        return InputError(
            f"All {len(lengths)} rows read are over max_length={self.max_length}: they have "
            f"{min(lengths)} to {max(lengths)} tokens. Raise max_length."
        )

    def _select(self, dataset: datasets.Dataset) -> datasets.Dataset:
        rows = tqdm(dataset, "Measuring rows", leave=False, delay=1, disable=None)
        lengths = [self.length(row) for row in rows]
        kept = [place for place, length in enumerate(lengths) if length <= self.max_length]
        if not kept:
            raise self.nothing_fits(lengths)
        self.lengths = [lengths[place] for place in kept]
        if len(kept) == len(lengths):
            return dataset
        self._dropped += len(lengths) - len(kept)
        logger.warning(
            f"{self.dropped} of {len(lengths)} rows are over max_length={self.max_length} and are "
            f"left out. The longest has {max(lengths)} tokens."
        )
        return dataset.select(kept, keep_in_memory=True)


class Stream(IterableDataset[dict[str, Any]]):
    """The rows of a stream that fit, once or pass after pass.

    Trainer can repeat a stream itself, but cannot then resume past the first pass.
    """

    def __init__(self, dataset: Any, limit: LengthFilter, endless: bool) -> None:
        self.dataset, self.limit, self.endless = dataset, limit, endless

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for epoch in count() if self.endless else [0]:
            self.dataset.set_epoch(epoch)
            any_fitted = False
            too_long: list[int] = []
            unusable = None
            for row in self.dataset:
                if reason := row.get(UNUSABLE):
                    unusable = unusable or reason
                    if epoch == 0:
                        self.limit.drop_unusable(reason)
                elif (length := self.limit.length(row)) <= self.limit.max_length:
                    any_fitted, too_long = True, []
                    yield {**row, "epoch": epoch, "tokens": length}
                else:
                    too_long.append(length)
                    if epoch == 0:
                        self.limit.drop_from_stream(row, length)
                    if len(too_long) == MAX_LONG_ROWS_RUNNING:
                        raise self.limit.nothing_fits(too_long)
            if any_fitted:
                continue
            # A worker's shards may hold nothing, where another's do.
            if torch.utils.data.get_worker_info() is None:
                if too_long:
                    raise self.limit.nothing_fits(too_long)
                if unusable:
                    raise InputError(f"No row can be used. The first is {unusable}.")
            return


class PaddedStream(IterableDataset[dict[str, Any]]):
    """A held-out stream, brought to a `multiple` of rows by copies that are marked as fillers.

    Else accelerate would fill the ranks' last batches itself, with copies that cannot be told.
    """

    def __init__(self, rows: Iterable[dict[str, Any]], multiple: int) -> None:
        self.rows, self.multiple = rows, multiple

    def __iter__(self) -> Iterator[dict[str, Any]]:
        total = 0
        for row in self.rows:
            total += 1
            yield row
        for _ in range(-total % self.multiple):
            yield {**row, "padding": True}


def token_counter(model: Any) -> Callable[[Trace], int]:
    """`model.count_tokens` without the weights. Workers that are not forked get it by pickle."""
    shell: Any = object.__new__(type(model))
    torch.nn.Module.__init__(shell)
    for name, value in vars(model).items():
        # Layers and hooks are private. A method that accelerate has wrapped holds the model too.
        if not name.startswith("_") and not callable(getattr(type(model), name, None)):
            vars(shell)[name] = value
    return shell.count_tokens


def _as_stream(part: Any, seed: int | None) -> Any:
    return DatasetStream(part, seed) if isinstance(part, datasets.Dataset) else part
