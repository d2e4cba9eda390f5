"""Running a mode over a batch of inputs, and counting the outcome of each."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

from tqdm.auto import tqdm

from zebra_cot.builders.refine.filters import check_row
from zebra_cot.builders.refine.json_client import (
    BudgetedClient,
    CallFailedError,
    CapReachedError,
    JsonClient,
)
from zebra_cot.builders.refine.mode import DroppedError, Job, JobBatch, Mode, SkippedError
from zebra_cot.builders.refine.report import RefineReport
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.clients.concurrency import map_in_order
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.rows import Row
from zebra_cot.splits import split_of

# Bounds memory: finished rows, with their images, queue behind a slow call.
_QUEUED_PER_WORKER = 16


@dataclass
class _Outcome:
    """`error` is why `row` was not refined. `retried` has the earlier attempts' reasons."""

    job: Job
    row: Row | None
    error: UnusableError | CallFailedError | CapReachedError | None = None
    retried: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class RefineRun:
    mode: Mode
    client: BudgetedClient
    attempts: int
    report: RefineReport

    def process(self, batch: JobBatch, update: FolderUpdate | None) -> None:
        """Without an `update`, the inputs are only counted."""
        only_config = batch.configs[0] if len(batch.configs) == 1 else None
        workers = self.client.model.concurrency if update else 1
        outcomes = map_in_order(self._refine, batch.jobs, workers, _QUEUED_PER_WORKER * workers)
        label = only_config or "refine"
        with closing(outcomes):
            for outcome in tqdm(outcomes, label, batch.size, unit="row", disable=None):
                if isinstance(outcome, Reject):
                    self._reject(only_config, outcome, update)
                    continue
                self._count(outcome, update)
                if update and (row := outcome.row):
                    update.add(row, _split(outcome.job, row))

    def replay(self, batch: JobBatch) -> Iterator[tuple[Row, str] | str]:
        """Yield each input's refined row and its original, with their split. Nothing is counted.

        For an original that the options drop, yield its id too.
        """
        for job in tqdm(batch.jobs, "checking", batch.size, leave=False, delay=2, disable=None):
            if isinstance(outcome := self._refine(job), _Outcome):
                original = outcome.job.original
                for row in filter(None, (outcome.row, original)):
                    yield row, _split(outcome.job, row)
                if original and isinstance(outcome.error, DroppedError):
                    yield original["id"]

    def _refine(self, job: Job | Reject) -> _Outcome | Reject:
        if isinstance(job, Reject):
            return job
        errors: list[UnusableError] = []
        for attempt in range(self.attempts):
            earlier = [failure.reason for failure in errors]
            try:
                return _Outcome(job, self._attempt(job, attempt), None, earlier)
            except DroppedError as error:
                return _Outcome(job, None, error, earlier)
            except (SkippedError, CallFailedError, CapReachedError) as error:
                return _Outcome(job, job.original, error, earlier)
            except UnusableError as error:
                errors.append(error)
        return _Outcome(job, job.original, errors[-1], [error.reason for error in errors[:-1]])

    def _attempt(self, job: Job, attempt: int) -> Row:
        json_client = JsonClient(self.client, attempt)
        row = self.mode.refine(job, json_client)
        check_row(row)
        return {
            **row,
            "source": f"{row['source']}; {self.mode.credit(row, json_client.model_name)}",
        }

    def _count(self, outcome: _Outcome, update: FolderUpdate | None) -> None:
        report, job, error = self.report, outcome.job, outcome.error
        report.retried.update(outcome.retried)
        if isinstance(error, CapReachedError):
            report.waiting += 1
        elif isinstance(error, SkippedError):
            report.skipped[error.reason] += 1
        elif error:
            detail = error.detail if isinstance(error, UnusableError) else str(error)
            self._reject(job.config, Reject(job.where, error.reason, detail), update)
            report.kept += outcome.row is not None
            report.failed += isinstance(error, CallFailedError)
        elif outcome.row:
            report.refined += 1
            report.notes.update(self.mode.notes(outcome.row))

    def _reject(self, config: str | None, reject: Reject, update: FolderUpdate | None) -> None:
        self.report.rejected[reject.reason] += 1
        if update:
            update.reject(config, reject)


def _split(job: Job, row: Row) -> str:
    return job.split or split_of(row["group"])
