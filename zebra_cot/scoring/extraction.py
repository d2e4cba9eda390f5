"""Extracting the final answer from a reply."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from zebra_cot.scoring.answer_types.expressions import ExpressionParser
from zebra_cot.scoring.answer_types.numbers import as_fraction, plain_numbers
from zebra_cot.scoring.answer_types.quantities import NumberParser
from zebra_cot.scoring.answer_types.registry import YES_OR_NO, AnswerParser, find_type
from zebra_cot.scoring.markers import (
    MAX_SPAN,
    Marker,
    find_markers,
    split_thinking,
    without_retracted,
    without_run_on,
)
from zebra_cot.scoring.markup import normalise, without_markdown
from zebra_cot.scoring.mentions import (
    CONCLUDING,
    CORRECTION,
    HEDGED,
    ITEM,
    RETRACTION,
    split_sentences,
)
from zebra_cot.scoring.units import unit_at

MAX_REPLY = 1_000_000

_MAX_BOLD = 40
# Bold text with a colon is a heading.
_BOLD = re.compile(r"\*\*([^*:\n]{1,60})\*\*(?!:)")
_COMPLETE_END = re.compile(r"\n|[.!?] |(?<!\d)\.\Z|</(?:final_)?answer>", re.I)


def extract_answer(reply: str | None, answer_type: str, choices: Sequence[str] = ()) -> str | None:
    """A reply's final answer without markup, or None if it gives none or several."""
    answer, _ = locate_answer(reply, find_type(answer_type, choices).parser)
    if answer_type == "text" and answer and (yes_or_no := _opening_yes_or_no(answer)):
        return yes_or_no
    return answer


def parse_answer(text: str, answer_type: str, choices: Sequence[str] = ()) -> str | None:
    """The answer in a sentence, in the form of a row's `answer`, or None.

    As `text`, "Yes, it is connected." gives "yes", and any other phrase comes back tidied.
    """
    answer = extract_answer(text, answer_type, choices)
    if answer is None or answer_type not in ("integer", "number"):
        return answer
    value = as_fraction(answer)
    if value is None or (answer_type == "integer" and not answer.lstrip("-").isdigit()):
        return None
    return answer


def locate_answer(
    reply: object, parser: AnswerParser, *, truncated: bool = False
) -> tuple[str | None, str | None]:
    """The answer and where it was found: tag, box, label, phrase or unmarked."""
    if isinstance(reply, str):
        for found_in, answer in _candidates(reply, parser, truncated):
            if answer is not None:
                return (None, None) if HEDGED in answer else (answer, found_in)
    return None, None


def _candidates(
    reply: str, parser: AnswerParser, truncated: bool
) -> Iterator[tuple[str, str | None]]:
    """Each (location, answer) to try, from the most explicit marker to unmarked prose."""
    reply = normalise(reply[-MAX_REPLY:])
    if truncated:
        reply = _without_incomplete_end(reply)
    text, unfinished = split_thinking(without_markdown(reply))
    # In an unclosed <think> block only an explicit marker counts, and only an <answer> tag if
    # the reply was truncated.
    late, _ = find_markers(without_retracted(unfinished))
    if late and (late.kind == "tag" or not truncated):
        yield late.kind, _in_marker(late, parser)
        return
    text = without_retracted(without_run_on(text))
    explicit, phrases = find_markers(text)
    if explicit:
        cue = CORRECTION.search(text, explicit.start)
        for phrase in phrases:
            if cue and cue.start() < phrase.start:
                yield phrase.kind, parser.parse_marked(phrase.span)
        yield explicit.kind, _in_marker(explicit, parser)
    if truncated:
        return
    for phrase in phrases:
        yield phrase.kind, parser.parse_marked(phrase.span)
    yield "unmarked", parser.parse_unmarked(explicit.span if explicit else text.strip()[-MAX_SPAN:])
    if not explicit and not phrases:
        shown = without_retracted(split_thinking(reply)[0].strip()[-MAX_SPAN:])
        yield "unmarked", _in_bold(shown, parser)


def _in_marker(marker: Marker, parser: AnswerParser) -> str | None:
    """If the question asks for a unit, one just after the box belongs to the boxed number."""
    if isinstance(parser, NumberParser | ExpressionParser) and parser.unit:
        tail = plain_numbers(marker.tail)
        unit, end = unit_at(tail)
        if unit and not re.match(" [Aa] [a-z]", tail):  # "a" as an article, not amperes
            return parser.parse_marked(f"{marker.span} {tail[:end].strip()}")
    return parser.parse_marked(marker.span)


def _without_incomplete_end(reply: str) -> str:
    """Up to the last whole sentence, box or tag, since "Final Answer: 1" may have gone on to 12."""
    start = max((end.end() for end in _COMPLETE_END.finditer(reply)), default=0)
    marker, _ = find_markers(reply[start:])
    if marker and marker.kind == "box":
        return reply
    retraction = RETRACTION.search(reply, start)
    return reply[:start] + (retraction[0] if retraction else "")


def _in_bold(text: str, parser: AnswerParser) -> str | None:
    """The only value in bold, if its first or last paragraph affirms it."""
    spans = list(islice(_BOLD.finditer(text), _MAX_BOLD + 1))
    values = {span: value for span in spans if (value := parser.parse_marked(span[1]))}
    if len(spans) > _MAX_BOLD or len(set(values.values())) != 1:
        return None
    for span, value in values.items():
        before, after = text[: span.start()], text[span.end() :]
        opening = re.split(r"[.!?] |\n", before)[-1]
        clause = without_markdown(opening + span[0] + re.split(r"[,.(\n]", after)[0])
        is_at_an_end = "\n\n" not in before or "\n\n" not in after
        if is_at_an_end and not ITEM.match(opening) and parser.parse_unmarked(clause) == value:
            return value if _is_final(without_markdown(after), value, parser) else None
    return None


def _is_final(rest: str, value: str, parser: AnswerParser) -> bool:
    """False if the rest of the reply calculates another value, or makes a correction."""
    later = [part for part in split_sentences(rest) if CONCLUDING.match(part) or "=" in part]
    return not CORRECTION.search(rest) and (not later or parser.parse_marked(later[-1]) == value)


def _opening_yes_or_no(phrase: str) -> str | None:
    opening = split_sentences(phrase)[:1]
    if opening and opening[0].lower().lstrip("(").startswith(("yes", "no")):
        return locate_answer(phrase, YES_OR_NO.parser)[0]
    return None
