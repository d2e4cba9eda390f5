"""Answers in words: yes or no, a short phrase, or anything that only a judge can grade."""

import re

from zebra_cot.scoring.answer_types.numbers import NUMBER_WORDS
from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import (
    EXPLANATION,
    NEGATION,
    REFUSAL,
    Mention,
    split_sentences,
)

YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
BULLET = re.compile(r"^ ?(?:[-*•]|(?:[Ss]tep )?\d{1,3}[.):]) ", re.M)
LEAD_IN = re.compile(r"\b(?:is|are|was|be|[Ii]t's|reads|says|shows)\b:? |: ")

# "No" is an answer before punctuation or a new clause, but not in "no cycle" or "no idea".
_YES_OR_NO = re.compile(
    r"\b(?:yes\b|(?:no|true|false)(?=$|[^\w '-]| -| \("
    r"| (?:it|the|there|they|because|since|or|and)\b))",
    re.I | re.A,
)
_TOKEN = re.compile(r"(?<!\w)-?\d++(?:\.\d++)?|\w++|[^\w\s.,;:!?\"'()\[\]-]")
_SELF_CORRECTION = re.compile(
    r"\b(?:wait|sorry|oops|correction)[ ,.:!-]{1,5}(?:no[ ,.!-]{1,5})?"
    r"(?:it's|it is|it should be|make that) ([^\n,.]{1,40})\.?\s*\Z",
    re.I,
)
_ARTICLES = ("a", "an", "the")
_DOUBT = re.compile(rf"{NEGATION}|\b(?:or|maybe|if|whether)\b", re.I)


def find_yes_or_no(sentence: str) -> list[Mention]:
    return [Mention(*m.span(), YES_OR_NO[m[0].lower()]) for m in _YES_OR_NO.finditer(sentence)]


def first_block(text: str) -> str:
    """The first line, or all of the bulleted list that the text opens with."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if len(lines) > 1 and lines[0].endswith(":"):
        lines = lines[1:]
    end = next((index for index, line in enumerate(lines) if not BULLET.match(line)), len(lines))
    return "\n".join(lines[: max(end, 1)])


class PhraseParser:
    def parse_marked(self, span: str) -> str | None:
        if revised := _SELF_CORRECTION.search(span):
            span = revised[1]
        return first_block(without_latex(span)).rstrip(" .").strip("\"' ") or None

    def parse_unmarked(self, reply: str) -> str | None:
        sentences = split_sentences(reply)
        if not sentences or REFUSAL.search(sentences[-1]):
            return None
        return self.parse_marked(reply if "\n" not in reply.strip() else sentences[-1])


class OpenParser:
    def parse_marked(self, span: str) -> str | None:
        return span.strip() or None

    parse_unmarked = parse_marked


def same_text(given: str, truth: str) -> bool:
    """The whole phrase must match, though a lead-in or an explanation may stand around it."""
    sentences = split_sentences(BULLET.sub("", given)) or [given]
    variants = [given, BULLET.sub("", given)]
    for sentence in (sentences[0], sentences[-1]) if not _DOUBT.search(given) else sentences[:1]:
        claim = re.split(r" \((?!or\b)|, not ", EXPLANATION.split(sentence, maxsplit=1)[0])[0]
        variants.append(claim)
        if not _DOUBT.search(claim):
            variants.append(LEAD_IN.split(claim)[-1])
    return any(words(variant) == words(truth) for variant in variants)


def words(text: str) -> tuple[str, ...]:
    """A phrase's tokens, without case, punctuation and a leading article."""
    tokens = _TOKEN.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.casefold()))
    if len(tokens) > 1 and tokens[0] in _ARTICLES and tokens[1][1:]:
        tokens = tokens[1:]
    return tuple(str(NUMBER_WORDS.get(token, token)) for token in tokens) or (text.strip(),)
