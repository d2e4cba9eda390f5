"""Loading the benchmarks that `--benchmarks` names, from the Hub or a local copy."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zebra_cot.clients.prompts import Prompt
from zebra_cot.errors import InputError, check_known
from zebra_cot.eval_harness.benchmarks.base import Benchmark, Question
from zebra_cot.eval_harness.benchmarks.files import download
from zebra_cot.eval_harness.benchmarks.registry import BENCHMARKS
from zebra_cot.eval_harness.conditions import split_names
from zebra_cot.eval_harness.data.selection import majority_answers, round_robin_order
from zebra_cot.eval_harness.eval_sets import EvalSet, Example
from zebra_cot.hashing import digest
from zebra_cot.io.rejects import UnusableError
from zebra_cot.verifiers.answers import score

logger = logging.getLogger(__name__)

ABSENT = "published questions that this copy lacks, so its score is on a part"


def normalise_requests(requests: str | Sequence[str]) -> list[str]:
    """Canonical NAME, NAME@REVISION or NAME=FOLDER strings. "all" adds those not named."""
    chosen: dict[str, str] = {}
    for entry in [requests] if isinstance(requests, str) else requests:
        for request in [entry] if "=" in entry else split_names(entry):
            name, sign, location = _parse(request)
            if name == "all" and not sign:
                chosen = {known: chosen.get(known, known) for known in BENCHMARKS}
                continue
            check_known("benchmark", name, BENCHMARKS)
            location = str(Path(location).expanduser().absolute()) if sign == "=" else location
            chosen[name] = name + sign + location
    return list(chosen.values())


def benchmark_eval_sets(requests: Sequence[str], limit: int | None) -> list[EvalSet]:
    eval_sets = []
    for name, sign, location in map(_parse, requests):
        benchmark = BENCHMARKS[name]
        if sign != "=":
            folder = download(benchmark, location or None)
            origin = {"repository": benchmark.repository, "revision": folder.name}
        elif (folder := Path(location)).is_dir():
            origin = {"folder": location}
        else:
            raise InputError(f"{folder} is not a folder. Give a copy of {benchmark.repository}.")
        eval_sets.append(_eval_set(benchmark, folder, limit, origin))
    return eval_sets


def _parse(request: str) -> tuple[str, str, str]:
    name, sign, location = [*re.split("([=@])", request, maxsplit=1), "", ""][:3]
    return name.strip().lower().replace("*", "star").replace("-", ""), sign, location


def _eval_set(benchmark: Benchmark, folder: Path, limit: int | None, origin: Any) -> EvalSet:
    rejected: Counter[str] = Counter()
    rows, digests = [], []
    for row, prompt in _valid_rows(benchmark, folder, rejected):
        rows.append(row)
        digests.append((row["id"], row["answer"], prompt.digest))
    reasons = ", ".join(f"{count} {reason}" for reason, count in rejected.items())
    if not rows:
        raise InputError(
            f"{folder} has no usable {benchmark.title} question: {reasons or 'it lists none'}. "
            f"Give a whole copy of {benchmark.repository}."
        )
    # Count missing questions too, so that reports show when a score is on a subset.
    if (absent := benchmark.size - len(rows) - rejected.total()) > 0:
        rejected[ABSENT] = absent
    if rejected or len(rows) != benchmark.size:
        logger.warning(
            "%s has %d usable questions here, and %d as published.%s",
            *(benchmark.title, len(rows), benchmark.size, reasons and f" Left out: {reasons}."),
        )
    positions = _positions(rows, limit)
    source = {
        **origin,
        "aggregation": benchmark.aggregation,
        "questions": len(rows),
        "published_questions": benchmark.size,
        "rejected": dict(rejected),
        "content_digest": digest(digests),
    }
    majority = majority_answers(rows)

    def examples() -> Iterator[Example]:
        for row, prompt in _valid_rows(benchmark, folder, Counter()):
            if row["id"] in positions:
                yield Example(row, prompt, positions[row["id"]], majority[row["task"]])

    return EvalSet(benchmark.name, len(positions), examples, source)


def _positions(rows: list[dict[str, Any]], limit: int | None) -> dict[str, int]:
    """The selected ids. A group is never split, so `limit` may be exceeded by one question."""
    members = defaultdict(list)
    for row in rows:
        members[row["group"], row["task"]].append(row["id"])
    groups, positions = list(members), dict[str, int]()
    for index in round_robin_order(groups):
        if limit is None or len(positions) < limit:
            positions |= {name: len(positions) + n for n, name in enumerate(members[groups[index]])}
    return positions


def _valid_rows(
    benchmark: Benchmark, folder: Path, rejected: Counter[str]
) -> Iterator[tuple[dict[str, Any], Prompt]]:
    seen = set()
    for record in benchmark.records(folder):
        try:
            question = benchmark.question(record, folder)
            row = _row(benchmark.name, question)
            score(None, row)
            if row["id"] in seen:
                raise UnusableError("with a repeated id")
        except UnusableError as error:
            rejected[str(error)] += 1
        except (AttributeError, KeyError, TypeError, ValueError):
            rejected["with an empty or misshapen field"] += 1
        else:
            seen.add(row["id"])
            yield row, Prompt(tuple(question.pieces))


def _row(config: str, question: Question) -> dict[str, Any]:
    return {
        "id": f"{config}-{question.id}",
        "config": config,
        "task": str(question.task),
        "group": f"{config}-{question.group or question.id}",
        "answer": question.answer,
        "answer_type": question.answer_type,
        "choices": list(question.choices),
        "precision": question.precision,
        "reveal_step": None,
    }
