"""What a mode is: a reader of inputs, and a way from one input to one row through a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from zebra_cot.builders.refine.json_client import JsonClient
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.manifest import Origin
from zebra_cot.rows import Row


class DroppedError(UnusableError):
    """The input is left out: no further attempt is made, and no original is kept."""


class SkippedError(UnusableError):
    """The mode has nothing to do for this input. Its original is kept, and it is no reject."""


@dataclass(frozen=True)
class Job:
    """One input. `where` helps a user find it, as in "line 7", and `data` is the mode's own.

    Without a `split`, the row's group decides. `original` is written if the input gives no row.
    """

    where: str
    config: str
    data: Any = None
    split: str | None = None
    original: Row | None = None


@dataclass(frozen=True)
class JobBatch:
    """Inputs whose rows are published together, as the whole of `configs`.

    `jobs` is read once, and may be lazy. `size` is for the progress bar, and `settings` for the
    manifest.
    """

    configs: Sequence[str]
    jobs: Iterable[Job | Reject]
    size: int | None = None
    origin: Origin = "source"
    settings: Mapping[str, Any] = field(default_factory=dict)


class Mode(ABC):
    """The constructor takes the input's path, then the mode's own options by their flags' names."""

    # Completes a row's `source`, as in "reworded by MODEL".
    credit_verb: ClassVar[str]
    # The most calls that one attempt at one input can take.
    calls_per_job: int = 1

    @abstractmethod
    def batches(self) -> Sequence[JobBatch]:
        """Raise InputError if the input as a whole is of no use. Nothing has been paid for yet."""

    @abstractmethod
    def refine(self, job: Job, client: JsonClient) -> Row:
        """Runs in several threads at once. Raise UnusableError to reject the attempt.

        The same replies must lead to the same questions, or a resumed run would pay again. Let
        the client's errors through.
        """

    def credit(self, row: Row, model: str) -> str:
        """What is added to the `source` of a row that `refine` returned."""
        return f"{self.credit_verb} by {model}"

    def notes(self, row: Row) -> Iterable[str]:
        """Fixed phrases about a refined row, which the report counts, as in "3 have a fault"."""
        return ()
