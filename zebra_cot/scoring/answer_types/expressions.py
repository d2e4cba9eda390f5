"""Mathematical expressions, written as LaTeX for math-verify."""

import re
from dataclasses import dataclass

from zebra_cot.scoring.answer_types.numbers import plain_numbers
from zebra_cot.scoring.answer_types.texts import LEAD_IN, first_block
from zebra_cot.scoring.markup import without_math_delimiters
from zebra_cot.scoring.mentions import EXPLANATION, HEDGED, NEGATION, REFUSAL, split_sentences
from zebra_cot.scoring.units import Unit, ratio, unit_at

MAX_LENGTH = 1000

_SYMBOLS = str.maketrans(
    {"π": r"\pi ", "×": r"\times ", "·": r"\cdot ", "÷": "/", "∞": r"\infty ", "≤": r"\le "}
    | {"≥": r"\ge ", "°": r"^\circ ", "√": "sqrt", "±": r"\pm ", "θ": r"\theta ", "∪": r"\cup "}
    | {"∛": "sqrt[3]"}
)
_NAMES = re.compile(r"(?<![\\a-zA-Z])(sqrt|pi|sin|cos|tan|ln|log|exp|theta)(?![a-zA-Z])")
_PLAIN_ARGUMENT = re.compile(
    r"(\\sqrt(?: ?\[3\])?|\^) ?(?:\(((?:[^()]|\([^()]*+\))*+)\)|(-?\d++(?:\.\d++)?))"
)
_UNITS = re.compile(
    r"(?<=[\w})]) ?(?:\\[,; ])?\\(?:text|mathrm)\{ ?[a-zA-Z][a-zA-Z /]{1,30}\}(?:\^\{?\d\}?)?$"
    r"|(?<=[\w})]) (?:square |cubic )?(?:units?|[ckm]m|m/s|kg|degrees|radians|met(?:er|re)s"
    r"|inches|feet|seconds)(?:\^\{?\d\}?)?$"
)
_APPROXIMATION = re.compile(r" ?(?:≈|\\approx|\((?:about|approx|≈|\\approx)).*")
_PROSE = re.compile(r"(?<![\\a-zA-Z{])[a-zA-Z]{4}|(?<![\\a-zA-Z])[a-zA-Z]{2,3} [a-zA-Z]{2}")


@dataclass(frozen=True)
class ExpressionParser:
    unit: Unit | None = None

    def parse_marked(self, span: str) -> str | None:
        sentences = split_sentences(first_block(without_math_delimiters(span)))
        return self._read(sentences[0]) if sentences else None

    def parse_unmarked(self, reply: str) -> str | None:
        sentences = split_sentences(without_math_delimiters(reply))
        return self._read(sentences[-1]) if sentences else None

    def _read(self, sentence: str) -> str | None:
        given = closing_unit(sentence) if self.unit and len(sentence) <= MAX_LENGTH else None
        formula = as_latex(re.sub(r" [a-zA-Z]\.?$", "", sentence) if given else sentence)
        if formula is None or given is None or self.unit is None or given == self.unit:
            return formula
        if (factor := ratio(given, self.unit)) is None:
            return HEDGED
        result = formula.rpartition("=")[2]
        return rf"\frac{{{factor.numerator}}}{{{factor.denominator}}}\cdot({result})"


def closing_unit(formula: str) -> Unit | None:
    """The unit that the formula ends in. A letter without a space before it is a variable."""
    text = plain_numbers(re.sub(r"\\(?:text|mathrm)\{", r" \g<0>", formula)).rstrip(" .")
    for gap in re.finditer(r"(?<=[\w)}]) |(?=°)", text[:MAX_LENGTH]):
        unit, end = unit_at(text, gap.start())
        if end == len(text):
            return unit
    return None


def as_latex(sentence: str) -> str | None:
    """The formula that a sentence states, or None if words are left in it."""
    if len(sentence) > MAX_LENGTH or REFUSAL.search(sentence):
        return None
    # EXPLANATION would take a minus between spaces for a dash.
    claim = EXPLANATION.split(sentence.replace(" - ", "-"), maxsplit=1)[0].partition(", not ")[0]
    if re.search(NEGATION, claim):
        return None
    formula = re.split(r"\b(?:equals|[Ss]o|[Tt]herefore|[Tt]hus|get),? ", claim)[-1]
    formula = LEAD_IN.split(formula)[-1].strip(" .,")
    formula = _UNITS.sub("", (_APPROXIMATION.sub("", formula) or formula.lstrip("≈")).strip())
    formula = _NAMES.sub(r"\\\1 ", formula.translate(_SYMBOLS).replace("**", "^"))
    for _ in range(3):
        formula = _PLAIN_ARGUMENT.sub(lambda m: f"{m[1]}{{{m[2] or m[3] or ''}}}", formula)
    formula = re.sub(r" (?=[ {(])", "", formula).strip()
    return formula if formula and not _PROSE.search(formula) else None
