"""The answer types: how each is read from a reply, and compared with the truth."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from zebra_cot.errors import InputError, check_known
from zebra_cot.scoring.answer_types import choices as options
from zebra_cot.scoring.answer_types import (
    draughts,
    lists,
    mathematics,
    molecules,
    moves,
    numbers,
    plans,
    texts,
)
from zebra_cot.scoring.answer_types.expressions import ExpressionParser
from zebra_cot.scoring.answer_types.grids import GridParser
from zebra_cot.scoring.answer_types.preferences import OptionParser
from zebra_cot.scoring.mentions import HEDGED, MentionParser
from zebra_cot.scoring.units import Unit

MAX_PRECISION = 20
# The types whose answers may have a unit.
MEASURED_TYPES = ("integer", "number", "expression")


class AnswerParser(Protocol):
    """Both methods give a bare answer, None if there is none, or HEDGED if there are several."""

    def marked(self, span: str) -> str | None: ...

    def unmarked(self, reply: str) -> str | None: ...


@dataclass(frozen=True)
class AnswerType:
    parser: AnswerParser
    same: Callable[[str, str], bool]


class NumberParser:
    """Reads a number, in the unit asked for, or else a formula for one, such as 2^{10}."""

    def __init__(self, unit: Unit | None = None) -> None:
        find = partial(numbers.find_quantities, asked=unit) if unit else numbers.find_numbers
        self._numbers = MentionParser(find, numbers.plain_numbers)
        self._formulas = ExpressionParser(unit)
        self.unit = unit

    def marked(self, span: str) -> str | None:
        number = self._numbers.marked(span) or numbers.implied_number(span)
        return number or _constant(self._formulas.marked(span))

    def unmarked(self, reply: str) -> str | None:
        number = self._numbers.unmarked(reply) or numbers.implied_number(reply)
        return number or _constant(self._formulas.unmarked(reply))


def _constant(formula: str | None) -> str | None:
    if formula == HEDGED:
        return HEDGED
    result = (formula or "").split("=")[-1].strip()
    has_variable = re.search(r"(?<![\\a-zA-Z])[a-zA-Z]", result)
    # A bare number that the prose does not assert is no answer as a formula either.
    is_formula = re.search(r"\d|\\pi", result) and numbers.as_fraction(result) is None
    return result if is_formula and not has_variable else None


def _by_value(same: Callable[[str, str], bool], given: str, truth: str) -> bool:
    ours, theirs = (
        text if numbers.as_fraction(text) is not None else mathematics.value_of(text)
        for text in (given, truth)
    )
    return ours is not None and theirs is not None and same(ours, theirs)


_TYPES = {
    "integer": AnswerType(NumberParser(), partial(_by_value, numbers.same_integer)),
    "number": AnswerType(NumberParser(), partial(_by_value, numbers.same_number)),
    "expression": AnswerType(ExpressionParser(), mathematics.same_expression),
    "text": AnswerType(texts.PhraseParser(), texts.same_text),
    "list": AnswerType(lists.ListParser(ordered=True), lists.same_list),
    "set": AnswerType(lists.ListParser(ordered=False), lists.same_set),
    "grid": AnswerType(GridParser(), operator.eq),
    "move": AnswerType(MentionParser(moves.find_moves, moves.plain_moves), moves.same_move),
    "draughts_move": AnswerType(
        MentionParser(draughts.find_moves, draughts.plain_moves), operator.eq
    ),
    "plan": AnswerType(plans.PlanParser(), plans.same_plan),
    "smiles": AnswerType(
        MentionParser(molecules.find_smiles, molecules.plain_smiles), molecules.same_molecule
    ),
    "open": AnswerType(texts.OpenParser(), operator.eq),
}
ANSWER_TYPES = ("choice", *_TYPES)
# The `text` rows whose answer is yes or no.
YES_OR_NO = AnswerType(MentionParser(texts.find_yes_or_no), operator.eq)


def find_type(
    name: str, choices: Sequence[str] = (), precision: int | None = None, unit: Unit | None = None
) -> AnswerType:
    check_known("answer_type", str(name), ANSWER_TYPES)
    if name == "choice":
        find = partial(options.find_options, choices=choices)
        parser = OptionParser(find, numbers.plain_numbers)
        return AnswerType(parser, partial(options.same_option, choices=choices))
    if name not in MEASURED_TYPES:
        return _TYPES[name]
    measurer = ExpressionParser(unit) if name == "expression" else NumberParser(unit)
    if precision is None or name == "integer":
        return AnswerType(measurer, _TYPES[name].same)
    if precision not in range(MAX_PRECISION + 1):
        raise InputError(f"A row's precision is 0 to {MAX_PRECISION} decimals, not {precision!r}.")
    round_alike = partial(_by_value, partial(numbers.round_alike, decimals=int(precision)))
    if name == "number":
        return AnswerType(measurer, round_alike)
    return AnswerType(
        measurer, lambda *pair: mathematics.same_expression(*pair) or round_alike(*pair)
    )
