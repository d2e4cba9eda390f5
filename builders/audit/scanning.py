"""One pass over a row's pictures and text, which keeps only what the checks need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.images import pixel_digest
from zebra_cot.io.limits import parse_json
from zebra_cot.io.parquet import open_shard
from zebra_cot.labels import without_trace_notes
from zebra_cot.splits import bare_group
from zebra_cot.trace import Part, Trace
from zebra_cot.verifiers.answer_leaks import states_answer_early

BATCH_ROWS = 4

# A text, or a picture's width and height, which is all that counting tokens needs.
Outline = str | tuple[int, int]


@dataclass(frozen=True, slots=True)
class RowFacts:
    """`content`, `problem`, `state`, `form` and `wording` are digests, for comparing rows."""

    id: str
    split: str
    group: str
    task: str
    answer: str
    answer_type: str
    choices: tuple[str, ...]
    content: str
    problem: str
    state: str | None
    form: str | None
    wording: str | None
    knows_reveal_step: bool
    states_answer_early: bool
    repeats_a_picture: bool


@dataclass(frozen=True)
class ScannedRow:
    facts: RowFacts
    question: Sequence[Outline]
    steps: Sequence[Outline]
    final_answer: str | None


@dataclass(frozen=True)
class UnreadableRow:
    id: str
    cause: str


def scan_row_group(job: tuple[Path, int, str]) -> list[ScannedRow | UnreadableRow]:
    path, number, split = job
    with open_shard(path, check=False) as file:
        batches = file.iter_batches(BATCH_ROWS, [number], use_threads=False)
        return [_scan(row, split) for batch in batches for row in batch.to_pylist()]


def _scan(row: Mapping[str, Any], split: str) -> ScannedRow | UnreadableRow:
    try:
        trace = Trace.from_row(row)
        state = without_trace_notes(parse_json(row["state"] or "{}"))
        form = canonical_digest(row["task"], state) if state else None
        is_early = states_answer_early(trace, row)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        cause = str(error) if isinstance(error, InputError) else repr(error)
        return UnreadableRow(str(row["id"]), cause)
    pixels = {id(image): pixel_digest(image) for image in trace.problem_images + trace.images}
    question, steps = (
        [part if isinstance(part, str) else pixels[id(part)] for part in parts]
        for parts in (trace.question, trace.steps)
    )
    shown = [pixels[id(image)] for image in trace.problem_images[-1:] + trace.images]
    has_picture = bool(trace.problem_images)
    facts = RowFacts(
        id=row["id"],
        split=split,
        group=bare_group(row["group"] or ""),
        task=row["task"],
        answer=row["answer"],
        answer_type=row["answer_type"],
        choices=tuple(row["choices"] or ()),
        content=digest(question, steps, trace.answer),
        # Some published questions are boilerplate, with the problem only in the reasoning.
        problem=digest(question, None if has_picture else trace.answer),
        state=digest(row["task"], state) if state else None,
        form=form,
        wording=digest([p for p in trace.question if isinstance(p, str)]) if has_picture else None,
        knows_reveal_step=row["reveal_step"] is not None,
        states_answer_early=is_early,
        repeats_a_picture=any(a == b for a, b in pairwise(shown)),
    )
    return ScannedRow(facts, _outline(trace.question), _outline(trace.steps), trace.answer)


def _outline(parts: Sequence[Part]) -> list[Outline]:
    return [part if isinstance(part, str) else part.size for part in parts]
