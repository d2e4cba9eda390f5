"""The base class of refine's modes. A mode reads inputs and has a model turn each into a row."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from zebra_cot.builders.refine.json_client import JsonClient
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.manifest import Origin
from zebra_cot.rows import Row


class DroppedError(UnusableError):
    """Drop the input: it is not retried, and its original row is not kept."""


class SkippedError(UnusableError):
    """The mode has nothing to do for this input. Its original is kept and not rejected."""


@dataclass(frozen=True)
class Job:
    """One input. `where` locates it for the user, as in "line 7". `data` is mode-specific.

    Without a `split`, a hash of the row's group decides. `original` is written if refining fails.
    """

    where: str
    config: str
    data: Any = None
    split: str | None = None
    original: Row | None = None


@dataclass(frozen=True)
class JobBatch:
    """Inputs whose rows are written together, and replace all the rows of `configs`.

    `jobs` is read once, and may be lazy. `size` is for the progress bar, and `settings` for the
    manifest.
    """

    configs: Sequence[str]
    jobs: Iterable[Job | Reject]
    size: int | None = None
    origin: Origin = "source"
    settings: Mapping[str, Any] = field(default_factory=dict)


class Mode(ABC):
    """The constructor takes the input's path, then the mode's options, named like their flags."""

    # Added to a row's `source`, as in "reworded by MODEL".
    credit_verb: ClassVar[str]
    # The most calls that one attempt at one input can take.
    calls_per_job: int = 1

    @abstractmethod
    def batches(self) -> Sequence[JobBatch]:
        """Called before any API call. Raise InputError if the whole input is unusable."""

    @abstractmethod
    def refine(self, job: Job, client: JsonClient) -> Row:
        """Runs in several threads at once. Raise UnusableError to reject the attempt.

        Prompts must be deterministic given the earlier replies, or a resumed run would miss the
        cache. Do not catch CapReachedError or CallFailedError.
        """

    def credit(self, row: Row, model: str) -> str:
        """What is added to the `source` of a row that `refine` returned."""
        return f"{self.credit_verb} by {model}"

    def notes(self, row: Row) -> Iterable[str]:
        """Fixed phrases about a refined row, which the report counts, as in "3 have a fault"."""
        return ()
