"""Rows from the problems of MATH whose solutions have Asymptote drawings."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

from zebra_cot.builders import Explanation, Style, register_source
from zebra_cot.builders.science.geometry import asymptote
from zebra_cot.builders.science.geometry.math_files import Problem, math_paths, read_problems
from zebra_cot.builders.science.split_order import held_out_first
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.hashing import digest
from zebra_cot.io.rejects import Reject, UnusableError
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
        return bool(math_paths(path))

    def records(self, path: Path) -> Iterator[Record | Reject]:
        asymptote.require_asymptote()
        return held_out_first(path, math_paths(path), partial(read_problems, path), self._record)

    def _record(self, where: str, problem: Problem) -> Record:
        if fault := _fault(problem):
            raise UnusableError(fault)
        group = digest(self.config, unicodedata.normalize("NFC", problem.problem).split())
        return Record(group[:12], where, group, problem)

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        problem: Problem = record.data
        question = [part for part in _drawn(problem.problem, style) if part != ""]
        steps = _without_repeats(_drawn(problem.solution, style), question)
        if len(steps) == 1:
            raise UnusableError("solution only repeats the problem's drawing")
        # Every picture follows a thought, and a thought ends the trace.
        steps[0] = steps[0] or "I start with a drawing."
        steps[-1] = steps[-1] or f"So the answer is ${problem.answer}$."
        steps = ["I add another drawing." if part == "" else part for part in steps]
        state = {"problem": problem.problem, "subject": problem.subject}
        # Nobody has checked whether a drawing shows the answer, so the reveal step is unknown.
        explanation = Explanation(question, steps, reveal_step=None)
        yield Example("math_drawn", problem.difficulty, state, explanation, *typed(problem.answer))


def typed(answer: str) -> tuple[str, str]:
    """An answer, bare, and its type."""
    if number := WHOLE_NUMBER.fullmatch(answer):
        return number[1], "integer"
    if words := WORDS.fullmatch(answer):
        return words[1], "text"
    return answer, "expression"


def _fault(problem: Problem) -> str | None:
    in_problem, in_solution = (TAG.findall(text) for text in (problem.problem, problem.solution))
    if any(tags != ["", "/"] * (len(tags) // 2) for tags in (in_problem, in_solution)):
        return "[asy] tags do not pair up"
    if not in_solution:
        return "solution has no drawing"
    if len(in_problem + in_solution) > 2 * MAX_DRAWINGS:
        return f"has over {MAX_DRAWINGS} drawings"
    return None if problem.answer else "solution has no boxed answer"


def _without_repeats(steps: list[Part], question: list[Part]) -> list[Part]:
    """Solutions often copy the problem's drawing, which shows nothing new."""
    kept = steps[:1]
    for picture, text in zip(steps[1::2], steps[2::2], strict=True):
        if picture in question or picture in kept:
            kept[-1] = f"{kept[-1]}\n\n{text}".strip()
        else:
            kept += [picture, text]
    return kept


def _drawn(text: str, style: Style) -> list[Part]:
    """Texts, which may be empty, with a picture between each two."""
    pieces = TAG.split(text)[::2]
    return [
        asymptote.draw(piece, style.size) if n % 2 else piece.strip()
        for n, piece in enumerate(pieces)
    ]
