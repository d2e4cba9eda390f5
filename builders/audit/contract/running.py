"""Running the contract on a user's task, for `zebra-cot check`."""

import runpy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from zebra_cot.builders.audit.contract import CHECKS
from zebra_cot.builders.audit.contract.specimens import (
    IndependentChecker,
    NotApplicableError,
    Specimens,
)
from zebra_cot.builders.task import Task
from zebra_cot.errors import InputError

FAULTS_SHOWN = 3


@dataclass(frozen=True)
class Outcome:
    name: str
    rule: str
    faults: Sequence[str] = ()
    skipped: str = ""

    def __str__(self) -> str:
        status = "FAILED" if self.faults else "skipped" if self.skipped else "ok"
        details = [*self.faults[:FAULTS_SHOWN], *filter(None, [self.skipped])]
        if (more := len(self.faults) - FAULTS_SHOWN) > 0:
            details.append(f"And {more:,} more.")
        return "\n".join([f"  {status:8}{self.rule}", *(f"{'':12}{line}" for line in details)])


def run_checks(task: Task, checker: IndependentChecker | None = None) -> Iterator[Outcome]:
    """An error in the task's own code is not caught, so that its author sees the traceback."""
    sample = Specimens(task, checker)
    for check in CHECKS:
        name, rule = check.__name__, check.__doc__ or ""
        try:
            yield Outcome(name, rule, list(dict.fromkeys(check(sample))))
        except NotApplicableError as error:
            yield Outcome(name, rule, skipped=str(error))


def load_checkers(path: Path, tasks: Sequence[Task]) -> dict[str, IndependentChecker]:
    if not path.is_file():
        raise InputError(f"--checker takes a Python file, and {path} is not one.")
    defined = runpy.run_path(str(path))
    for task in tasks:
        if not callable(defined.get(task.name)):
            raise InputError(f"{path} must define a function {task.name}(state, answer).")
    return {task.name: defined[task.name] for task in tasks}
