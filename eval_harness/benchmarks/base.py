"""The benchmark adapter interface, and helpers that several adapters share."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from zebra_cot.clients.prompts import EncodedPart
from zebra_cot.io.rejects import UnusableError
from zebra_cot.scoring import parse_answer

# One row of a benchmark's table, as published.
RawQuestion = dict[str, Any]

# How a benchmark aggregates its official score.
QUESTION_MEAN = "mean over questions"
SUBTASK_MEAN = "mean over subtasks"
PAIRS = "pairs with both right"

# MathVision and EMMA compare numbers at two decimals.
FREE_PRECISION = 2
_NUMBER = r"-?\d+(?:\.\d+)?"


@dataclass(frozen=True)
class Question:
    """Questions of one `group` are scored together."""

    id: str
    task: str
    pieces: Sequence[EncodedPart]
    answer: str
    answer_type: str = "choice"
    choices: Sequence[str] = ()
    precision: int | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        if self.id is None or not all(isinstance(piece, str | bytes) for piece in self.pieces):
            raise TypeError("A question needs an id, and text and pictures only.")


@dataclass(frozen=True)
class Benchmark:
    """`files` are the patterns to download from the Hub, and `size` the published number of rows.

    `question` may raise an UnusableError, whose reason completes "Left out: 3 ...".
    """

    name: str
    title: str
    repository: str
    files: Sequence[str]
    size: int
    records: Callable[[Path], Iterator[RawQuestion]]
    question: Callable[[RawQuestion, Path], Question]
    aggregation: str = QUESTION_MEAN


def letters(count: int) -> list[str]:
    return list(ascii_uppercase[:count])


def lettered(options: Sequence[str]) -> str:
    pairs = zip(ascii_uppercase, options, strict=False)
    return "\n".join(f"{letter}: {option}" for letter, option in pairs)


def answer_letter(answer: str, options: Sequence[str]) -> str:
    """The letter in an answer key such as "(b)"."""
    letter = answer.strip(" ()").upper()
    if letter not in letters(len(options)):
        raise UnusableError("whose answer is none of the options")
    return letter


def free_answer_type(answer: str) -> str:
    """The answer type to grade a free-form answer with."""
    if not answer.strip():
        raise UnusableError("without an answer")
    if re.fullmatch("[A-E]", answer):
        return "choice"  # the options are drawn in the picture
    if re.fullmatch(_NUMBER, answer):
        return "number"
    if re.fullmatch(rf"\$?[(\[]{_NUMBER}(?:, ?{_NUMBER})+[)\]]\$?", answer):
        return "list"
    # Read as expressions, the names ABC and CBA would be equal.
    is_name = re.search(r"[A-Z]{2}|[A-Z]\d", answer)
    is_formula = re.search(r"[\d\\+^/]", answer) and parse_answer(answer, "expression")
    return "expression" if is_formula and not is_name else "text"
