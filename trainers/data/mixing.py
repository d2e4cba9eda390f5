"""Train on several datasets at once, sampling from each by weight."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from random import Random
from typing import Any

import datasets
from torch.utils.data import get_worker_info

from zebra_cot.errors import InputError, check_known
from zebra_cot.hashing import derive_seed

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mixture:
    """A `train_dataset` whose next row comes from each of `parts` in proportion to its weight.

    A part is a Dataset or an IterableDataset. It starts again when it runs out, so training needs
    `max_steps`. Parts that `weights` leaves out have the weight 1.
    """

    parts: Mapping[str, datasets.Dataset | datasets.IterableDataset]
    weights: Mapping[str, float]

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            check_known("weighted config", name, list(self.parts))
            if isinstance(weight, bool) or not isinstance(weight, Real):
                raise InputError(f"The weight of {name} must be a number, not {weight!r}.")
            if not 0 <= float(weight) < math.inf:
                raise InputError(f"The weight of {name} must be 0 or more, not {weight}.")
        weights = {name: self.weights.get(name, 1) for name in self.parts}
        if not any(weights.values()):
            raise InputError("A mixture needs a part whose weight is above 0.")
        object.__setattr__(self, "weights", {name: x for name, x in weights.items() if x})
        object.__setattr__(self, "parts", {name: self.parts[name] for name in self.weights})

    def check_workers(self, workers: int) -> None:
        for name, part in self.parts.items():
            shards = len(part) if isinstance(part, datasets.Dataset) else part.num_shards
            if shards < workers:
                raise InputError(
                    f"{name} has {shards} shards, so not all {workers} workers could sample it "
                    f"by its weight. Set dataloader_num_workers to {shards} or less."
                )


def mix(
    streams: Mapping[str, Iterable[Any]], weights: Mapping[str, float], seed: int
) -> Iterator[Any]:
    """Sample from endless streams by weight.

    `interleave_datasets` would repeat a small part with the same order and the same noise, and
    reads in threads, where the 3-D generators cannot render.
    """
    worker = get_worker_info()
    random = Random(derive_seed("mixture", seed, worker.id if worker else 0))
    iterators = {name: iter(stream) for name, stream in streams.items()}
    while iterators:
        (name,) = random.choices(list(iterators), [weights[name] for name in iterators])
        try:
            yield next(iterators[name])
        except StopIteration:
            del iterators[name]
            logger.warning(f"{name} has no rows to train on, so the mixture goes on without it.")
        except InputError as error:
            raise InputError(f"In {name}: {error}") from error
