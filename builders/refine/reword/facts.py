"""The numbers, moves, coordinates and labels in a thought, and whether a rewrite keeps them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from zebra_cot.io.rejects import UnusableError
from zebra_cot.scoring.answer_types.numbers import NUMBER_WORDS

NUMBER, COORDINATE, MOVE, LABEL = "number", "coordinate", "move or formula", "label"

_TENS = [word for word, value in NUMBER_WORDS.items() if value >= 20]
_WORDS = {**NUMBER_WORDS, "dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}
_PLAIN = str.maketrans("−–‑’", "---'")
_FACT = re.compile(
    rf"""
      (?P<coordinate>\(\ ?-?\d+(?:\.\d+)?(?:,\ ?-?\d+(?:\.\d+)?)+\ ?\))
    | (?P<move>
          \b[a-z_]{{2,20}}\([a-z][^()]{{0,80}}\)            # go_to(red sofa)
        | \b\d+(?:[-x]\d+)+\b(?!\.\d)                       # 9-14, 2x11x20
        | \b[A-Z]\w{{0,2}}(?:-[A-Z]\w{{0,2}})+\b[+\#]?      # S-A-T, B1-E4, O-O
        | \b(?=[\w\[\]@=\#+/\\-]{{0,300}}[(\[=\#])          # SMILES
          [A-Z][\w()\[\]@=\#+/\\-]{{2,}}
        | \b[A-Za-z]+\d\w*(?:=[QRBN])?[+\#]?                # Qxh7#, e4, C8H15
        | \b[A-Z][a-z]*[A-Z]\w*?[a-z]\w*                    # CCBr
      )
    | (?P<number>
          (?:(?<![\w)°])-)?(?:\d+(?:\.\d+)?|(?<![\w.])\.\d+) | [π√²³½¼¾]
      )
    | (?P<word>(?i:\b(?:(?:{"|".join(_TENS)})-)?(?:{"|".join(_WORDS)})\b))
    | (?P<label>\b[A-Z]+\b(?:[′″]+|'(?![a-z]))?)
    """,
    re.X,
)
# What follows "A" or "I" where it names something, and is no article or pronoun.
_AS_A_NAME = re.compile(
    r" (?:is|and|or|at|to|in|on|with|by|for|from|alone|(?!was|always|lens|gas|series)\w+[^\Wsu]s)\b"
    r"|(?! ['\"]?\w|'[a-z])"
)
_MODAL = re.compile(
    r" (?:must|can|cannot|will|would|may|should|was|did|also|now|then|still|too|therefore|thus"
    r"|instead|already|again|itself)\b"
)
_SENTENCE_START = re.compile(r"(?:\A|[.?!]\s|\n)\s*\Z")
_ONE_AS_PRONOUN = re.compile(
    r"\b(?:this|that|the|no|each|which|any|every|(?:the|a|an) \w+) one\b"
    r"|\bone (?:by one|at a time|after|another|\w+ at a time)",
    re.I,
)
# After a number, "minus" is an operator.
_SIGN_IN_WORDS = re.compile(r"\b(?:negative|(?<![\d)°π²] )minus) (?=\d)", re.I)
# Between two facts, this makes them part of one list or sum.
_JOINT = re.compile(r"[\s°,;+×/=≈()\[\]-]*(?:and |or )?")


@dataclass(frozen=True)
class Fact:
    """`spelled` marks a number in words, and `listed` a fact that has a neighbour in a list."""

    kind: str
    value: str
    spelled: bool = False
    listed: bool = False


def facts_of(thought: str) -> list[Fact]:
    text = _ONE_AS_PRONOUN.sub("it", _SIGN_IN_WORDS.sub("-", thought.translate(_PLAIN)))
    found = [match for match in _FACT.finditer(text) if not _is_a_word(match)]
    joined = [
        bool(_JOINT.fullmatch(text, first.end(), second.start()))
        for first, second in pairwise(found)
    ]
    return [_fact(match, any(joined[max(0, n - 1) : n + 1])) for n, match in enumerate(found)]


def check_facts(before: str, after: str) -> None:
    """Each kind of fact must come in the same order, so that two cannot change places.

    Prose may mention a fact more or less often, outside lists and sums. It may leave out a number
    in words, and may add "one" or "two".
    """
    old_facts, new_facts = facts_of(before), facts_of(after)
    for kind in (COORDINATE, MOVE, NUMBER, LABEL):
        old, new = ([f for f in facts if f.kind == kind] for facts in (old_facts, new_facts))
        old_counts, new_counts = (Counter(f.value for f in facts) for facts in (old, new))
        lost, gained = old_counts - new_counts, new_counts - old_counts
        if lost and gained:
            change = f"{next(iter(lost))[:60]} became {next(iter(gained))[:60]}"
            raise UnusableError(f"the rewrite alters a {kind}", change)
        if invented := [f for f in new if f.value not in old_counts and not is_idiom(f)]:
            raise UnusableError(f"the rewrite invents a {kind}", invented[0].value[:60])
        if dropped := [f for f in old if f.value not in new_counts and not f.spelled]:
            raise UnusableError(f"the rewrite leaves out a {kind}", dropped[0].value[:60])
        if not _is_within(*((new, old) if lost else (old, new))):
            order = " became ".join(", ".join(f.value for f in facts)[:150] for facts in (old, new))
            raise UnusableError(f"the rewrite puts a {kind} in another place", order)


def _is_within(fewer: Sequence[Fact], more: Sequence[Fact]) -> bool:
    """Whether taking facts that are in no list out of `more` can leave `fewer`."""
    if len(fewer) == len(more):
        return [fact.value for fact in fewer] == [fact.value for fact in more]
    matched = {0}
    for fact in more:
        matched = set(_advanced(matched, fact, fewer))
    return len(fewer) in matched


def _advanced(matched: set[int], fact: Fact, wanted: Sequence[Fact]) -> Iterator[int]:
    for count in matched:
        # A list of 1, 1 and 1 is not kept by 1 and 1, and a later mention of piece 1.
        due = wanted[count] if count < len(wanted) else None
        if (
            due
            and due.value == fact.value
            and (due.listed or not fact.listed or fact.kind != NUMBER)
        ):
            yield count + 1
        if not fact.listed:
            yield count


def is_idiom(fact: Fact) -> bool:
    return fact.spelled and fact.value in ("1", "2")


def _is_a_word(match: re.Match[str]) -> bool:
    text, start, end = match.string, match.start(), match.end()
    if match[0] not in ("A", "I") or _AS_A_NAME.match(text, end):
        return False
    opens_sentence = _SENTENCE_START.search(text, max(0, start - 4), start)
    return match[0] == "I" or bool(opens_sentence and not _MODAL.match(text, end))


def _fact(match: re.Match[str], listed: bool) -> Fact:
    text = match[0]
    if match["word"]:
        return Fact(NUMBER, str(sum(_WORDS[w] for w in text.lower().split("-"))), True, listed)
    if match["move"]:
        # The bracket that closes an aside is no part of a formula.
        text = text[:-1] if text.count(")") > text.count("(") and text.endswith(")") else text
        return Fact(MOVE, " ".join(text.split()), listed=listed)
    kind = COORDINATE if match["coordinate"] else NUMBER if match["number"] else LABEL
    return Fact(kind, text.replace(" ", "").replace("'", "′"), listed=listed)
