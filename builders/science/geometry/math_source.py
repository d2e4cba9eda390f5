"""Rows from the problems of MATH whose solutions have Asymptote drawings."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from zebra_cot.builders import StepRecorder, Style, register_source
from zebra_cot.builders.science.geometry import asymptote
from zebra_cot.builders.science.geometry.math_files import MathProblem, math_files, read_entries
from zebra_cot.builders.source import Example, Record, Source, one_split_per_group
from zebra_cot.hashing import digest
from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.fields import validate
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_order import held_out_first
from zebra_cot.trace import Part

TAG = re.compile(r"\[(/?)asy\]", re.IGNORECASE)
MAX_DRAWINGS = 20
WHOLE_NUMBER = re.compile(r"(-?\d+)(?:\^\{?\\circ\}?)?")
WORDS = re.compile(r"\\(?:text|textbf|mbox)\{\s*\(?([A-Za-z][A-Za-z ]*?)\)?\s*\}")


@register_source
class MathSource(Source):
    config = "geometry"
    name = "MATH"
    license = "MIT"
    tasks = ("math_drawn",)
    expects = "a folder of MATH's .json problems, or a .jsonl file such as MATH-500"

    def recognises(self, path: Path) -> bool:
        return bool(math_files(path))

    def records(self, path: Path) -> Iterator[Record | Reject]:
        asymptote.require_asymptote()
        entries = held_out_first(path, math_files(path), partial(read_entries, path))
        return one_split_per_group(map_entries(self._record, entries))

    def _record(self, entry: Entry) -> Record:
        problem = validate(MathProblem, entry.fields)
        if reason := _reject_reason(problem):
            raise UnusableError(reason)
        group = digest(self.config, unicodedata.normalize("NFC", problem.problem).split())
        return Record(group[:12], entry.where, group, problem, entry.split)

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        problem: MathProblem = record.data
        question = [part for part in _render(problem.problem, style) if part != ""]
        steps = _without_repeats(_render(problem.solution, style), question)
        if len(steps) == 1:
            raise UnusableError("solution only repeats the problem's drawing")
        # A trace needs a thought before each picture, and one at its end.
        recorder = StepRecorder(rng)
        for text, picture in zip(steps[::2], steps[1::2], strict=False):
            assert not isinstance(picture, str)
            filler = "I add another drawing." if recorder.shown else "I start with a drawing."
            recorder.say(str(text) or filler)
            # What a drawing shows is known only to its Asymptote code, so the step has no state.
            recorder.show(picture)
        recorder.say(str(steps[-1]) or f"So the answer is ${problem.final_answer}$.")
        state = {"problem": problem.problem, "subject": problem.subject or problem.type}
        # Nobody has checked whether a drawing shows the answer, so the reveal step is unknown.
        explanation = replace(recorder.explanation(*question), reveal_step=None)
        yield Example(
            "math_drawn",
            problem.difficulty,
            state,
            explanation,
            *typed_answer(problem.final_answer),
        )


def typed_answer(answer: str) -> tuple[str, str]:
    """The answer without degree signs or \\text{}, and its answer type."""
    if number := WHOLE_NUMBER.fullmatch(answer):
        return number[1], "integer"
    if words := WORDS.fullmatch(answer):
        return words[1], "text"
    return answer, "expression"


def _reject_reason(problem: MathProblem) -> str | None:
    in_problem, in_solution = (TAG.findall(text) for text in (problem.problem, problem.solution))
    if any(tags != ["", "/"] * (len(tags) // 2) for tags in (in_problem, in_solution)):
        return "[asy] tags do not pair up"
    if not in_solution:
        return "solution has no drawing"
    if len(in_problem + in_solution) > 2 * MAX_DRAWINGS:
        return f"has over {MAX_DRAWINGS} drawings"
    return None if problem.final_answer else "solution has no boxed answer"


def _without_repeats(steps: list[Part], question: list[Part]) -> list[Part]:
    """Solutions often copy the problem's drawing, which shows nothing new."""
    kept = steps[:1]
    for picture, text in zip(steps[1::2], steps[2::2], strict=True):
        if picture in question or picture in kept:
            kept[-1] = f"{kept[-1]}\n\n{text}".strip()
        else:
            kept += [picture, text]
    return kept


def _render(text: str, style: Style) -> list[Part]:
    """Alternating texts and pictures. The texts may be empty."""
    pieces = TAG.split(text)[::2]
    return [
        asymptote.draw(piece, style.size) if n % 2 else piece.strip()
        for n, piece in enumerate(pieces)
    ]
