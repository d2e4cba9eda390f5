"""`refine --mode sketch`: rows from contest problems and their accepted programs."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from zebra_cot.builders.drawing import DESIGN_SIZE, Style
from zebra_cot.builders.refine.json_client import JsonClient
from zebra_cot.builders.refine.mode import Job, JobBatch, Mode
from zebra_cot.builders.refine.sketch.agent import run_agent
from zebra_cot.builders.refine.sketch.contests import (
    CONFIG,
    LICENSES,
    ContestProblem,
    problem_files,
    read_problems,
)
from zebra_cot.errors import InputError
from zebra_cot.hashing import derive_seed
from zebra_cot.io.rejects import Reject
from zebra_cot.rows import Row, make_row
from zebra_cot.splits import STATED_RULE, with_rule

TASK = "sketched_solution"
# One step to draw, and one to finish.
STEP_LIMITS = range(2, 31)


class Sketch(Mode):
    """The model writes the thoughts and asks for the sketches. The program is the source's."""

    credit_verb = "sketched"

    def __init__(self, path: Path, max_steps: int = 10) -> None:
        if max_steps not in STEP_LIMITS:
            raise InputError(
                f"--max-steps must be from {STEP_LIMITS[0]} to {STEP_LIMITS[-1]}, not {max_steps}."
            )
        self._path = path
        self.calls_per_job = max_steps

    def batches(self) -> Sequence[JobBatch]:
        jobs = self._jobs(problem_files(self._path))
        return [JobBatch([CONFIG], jobs, settings={"max_steps": self.calls_per_job})]

    def _jobs(self, files: Sequence[Path]) -> Iterator[Job | Reject]:
        seen: dict[str, str] = {}
        for problem in read_problems(self._path, files):
            if isinstance(problem, Reject):
                yield problem
            elif problem.group in seen:
                yield Reject(problem.where, "repeats an earlier problem", seen[problem.group])
            else:
                seen[problem.group] = problem.where
                yield Job(problem.where, CONFIG, problem, problem.split)

    def refine(self, job: Job, client: JsonClient) -> Row:
        problem: ContestProblem = job.data
        style = Style.pick(Random(derive_seed("sketch", problem.group)), DESIGN_SIZE)
        trace = run_agent(problem, client, style, self.calls_per_job)
        fence = "`" + max(["``", *re.findall("`+", problem.program)], key=len)
        return make_row(
            id=f"{CONFIG}-{TASK}-{problem.group[:20]}",
            config=CONFIG,
            task=TASK,
            difficulty=problem.difficulty,
            question=[problem.statement],
            steps=trace.steps,
            answer=problem.program,
            answer_type="open",
            answer_wording=f"\n{fence}{problem.language}\n{problem.program}\n{fence}",
            state={
                "origin": problem.origin,
                "language": problem.language,
                "sketches": trace.calls,
                "refused": [error.reason for error in trace.refusals],
            },
            group=with_rule(STATED_RULE, problem.group)
            if problem.is_split_stated
            else problem.group,
            source=problem.source,
            license=LICENSES[problem.source],
        )

    def notes(self, row: Row) -> Iterator[str]:
        for reason in dict.fromkeys(json.loads(row["state"] or "{}")["refused"]):
            yield f"had a step sent back ({reason})"
