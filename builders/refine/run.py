"""Taking a batch of inputs through a mode, and accounting for each."""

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

# Finished rows wait, pictures and all, behind a slow call.
_WAITING_A_WORKER = 16


@dataclass
class _Outcome:
    """`fault` is why `row` is not a refined one. `set_aside` has the earlier attempts' faults."""

    job: Job
    row: Row | None
    fault: UnusableError | CallFailedError | CapReachedError | None = None
    set_aside: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    mode: Mode
    client: BudgetedClient
    attempts: int
    report: RefineReport

    def work_through(self, batch: JobBatch, update: FolderUpdate | None) -> None:
        """Without an `update`, the inputs are only counted."""
        only_config = batch.configs[0] if len(batch.configs) == 1 else None
        workers = self.client.model.concurrency if update else 1
        outcomes = map_in_order(self._refine, batch.jobs, workers, _WAITING_A_WORKER * workers)
        label = only_config or "refine"
        with closing(outcomes):
            for outcome in tqdm(outcomes, label, batch.size, unit="row", disable=None):
                if isinstance(outcome, Reject):
                    self._reject(only_config, outcome, update)
                    continue
                self._count(outcome, update)
                if update and (row := outcome.row):
                    update.add(row, _split(outcome.job, row))

    def accounted_for(self, batch: JobBatch) -> Iterator[tuple[Row, str] | str]:
        """Each input's row and its original, with their split. Nothing is counted.

        For an original that the options drop, its id is given too.
        """
        for job in tqdm(batch.jobs, "checking", batch.size, leave=False, delay=2, disable=None):
            if isinstance(outcome := self._refine(job), _Outcome):
                original = outcome.job.original
                for row in filter(None, (outcome.row, original)):
                    yield row, _split(outcome.job, row)
                if original and isinstance(outcome.fault, DroppedError):
                    yield original["id"]

    def _refine(self, job: Job | Reject) -> _Outcome | Reject:
        if isinstance(job, Reject):
            return job
        faults: list[UnusableError] = []
        for attempt in range(self.attempts):
            earlier = [fault.reason for fault in faults]
            try:
                return _Outcome(job, self._attempt(job, attempt), None, earlier)
            except DroppedError as error:
                return _Outcome(job, None, error, earlier)
            except (SkippedError, CallFailedError, CapReachedError) as error:
                return _Outcome(job, job.original, error, earlier)
            except UnusableError as error:
                faults.append(error)
        return _Outcome(job, job.original, faults[-1], [fault.reason for fault in faults[:-1]])

    def _attempt(self, job: Job, attempt: int) -> Row:
        json_client = JsonClient(self.client, attempt)
        row = self.mode.refine(job, json_client)
        check_row(row)
        return {
            **row,
            "source": f"{row['source']}; {self.mode.credit(row, json_client.model_name)}",
        }

    def _count(self, outcome: _Outcome, update: FolderUpdate | None) -> None:
        report, job, fault = self.report, outcome.job, outcome.fault
        report.set_aside.update(outcome.set_aside)
        if isinstance(fault, CapReachedError):
            report.waiting += 1
        elif isinstance(fault, SkippedError):
            report.passed_over[fault.reason] += 1
        elif fault:
            detail = fault.detail if isinstance(fault, UnusableError) else str(fault)
            self._reject(job.config, Reject(job.where, fault.reason, detail), update)
            report.kept += outcome.row is not None
            report.failed += isinstance(fault, CallFailedError)
        elif outcome.row:
            report.refined += 1
            report.notes.update(self.mode.notes(outcome.row))

    def _reject(self, config: str | None, reject: Reject, update: FolderUpdate | None) -> None:
        self.report.rejected[reject.reason] += 1
        if update:
            update.reject(config, reject)


def _split(job: Job, row: Row) -> str:
    return job.split or split_of(row["group"])
