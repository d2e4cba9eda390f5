"""The answer types: the parser of each, and its comparison with the right answer."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from zebra_cot.errors import InputError, check_known
from zebra_cot.scoring.answer_types import (
    draughts,
    lists,
    mathematics,
    molecules,
    numbers,
    plans,
    texts,
)
from zebra_cot.scoring.answer_types.chess_moves import find_moves, plain_moves, same_move
from zebra_cot.scoring.answer_types.choices import find_options, same_option
from zebra_cot.scoring.answer_types.choices_in_prose import OptionParser
from zebra_cot.scoring.answer_types.expressions import ExpressionParser
from zebra_cot.scoring.answer_types.grids import GridParser
from zebra_cot.scoring.answer_types.quantities import NumberParser, same_value
from zebra_cot.scoring.mentions import MentionParser
from zebra_cot.scoring.units import Unit

MAX_PRECISION = 20
# The types whose answers may have a unit.
MEASURED_TYPES = ("integer", "number", "expression")


class AnswerParser(Protocol):
    """Both methods return an answer, None if there is none, or HEDGED if there are several."""

    def parse_marked(self, span: str) -> str | None:
        """The answer in the text after a marker such as "Final Answer:"."""

    def parse_unmarked(self, reply: str) -> str | None:
        """The answer of a reply that has no marker."""


@dataclass(frozen=True)
class AnswerType:
    parser: AnswerParser
    same: Callable[[str, str], bool]


_TYPES = {
    "integer": AnswerType(NumberParser(), partial(same_value, numbers.same_integer)),
    "number": AnswerType(NumberParser(), partial(same_value, numbers.same_number)),
    "expression": AnswerType(ExpressionParser(), mathematics.same_expression),
    "text": AnswerType(texts.PhraseParser(), texts.same_text),
    "list": AnswerType(lists.ListParser(ordered=True), lists.same_list),
    "set": AnswerType(lists.ListParser(ordered=False), lists.same_set),
    "grid": AnswerType(GridParser(), operator.eq),
    "move": AnswerType(MentionParser(find_moves, plain_moves), same_move),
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
        find = partial(find_options, choices=choices)
        same = partial(same_option, choices=choices)
        return AnswerType(OptionParser(find, numbers.plain_numbers), same)
    if name not in MEASURED_TYPES:
        return _TYPES[name]
    parser = ExpressionParser(unit) if name == "expression" else NumberParser(unit)
    if precision is None or name == "integer":
        return AnswerType(parser, _TYPES[name].same)
    if precision not in range(MAX_PRECISION + 1):
        raise InputError(f"A row's precision is 0 to {MAX_PRECISION} decimals, not {precision!r}.")
    round_alike = partial(same_value, partial(numbers.round_alike, decimals=int(precision)))
    if name == "number":
        return AnswerType(parser, round_alike)
    return AnswerType(
        parser, lambda *pair: mathematics.same_expression(*pair) or round_alike(*pair)
    )
