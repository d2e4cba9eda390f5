"""The reword guard: a rewrite must keep each thought's meaning and not leak the answer early."""

import re
from collections.abc import Sequence

from zebra_cot.builders.refine.dataset_mode import TraceStep
from zebra_cot.builders.refine.reword.facts import Fact, check_facts, find_facts, is_idiom
from zebra_cot.builders.refine.reword.meaning_checks import check_meaning, words
from zebra_cot.io.rejects import UnusableError
from zebra_cot.rows import Row
from zebra_cot.scoring.mentions import split_sentences
from zebra_cot.verifiers.answer_leaks import announces_answer

CHANGED_ANSWER = "the rewrite changes the answer"
EARLY_ANSWER = "the rewrite states the answer earlier"

_MARKUP = re.compile(
    r"</?(?:image|think|answer)|\bTHOUGHT\b|(?i:final answer\W{0,3}:|\[picture)|\\boxed|\*\*"
)
_CONDITIONAL = re.compile(r"\b(?:whether|if|unless|when|once|either)\b|\?", re.I)


def check_rewrite(row: Row, steps: Sequence[TraceStep], thoughts: Sequence[str]) -> None:
    """`thoughts` has one rewrite for each step. Raises UnusableError at the first fault."""
    closing, shown = steps[-1].thought, 0
    for number, (step, after) in enumerate(zip(steps, thoughts, strict=True), 1):
        before, is_closing = step.thought, number == len(steps)
        is_hidden = row["reveal_step"] is None or shown < row["reveal_step"]
        try:
            _check_length_and_markup(before, after)
            if is_closing:
                _check_conclusion(row, before, after)
            elif is_hidden and _reveals_answer(row, before, after, closing):
                raise UnusableError(EARLY_ANSWER, after[:200])
            check_facts(before, after)
            check_meaning(before, after)
        except UnusableError as error:
            raise UnusableError(error.reason, f"step {number}: {error.detail}") from None
        shown += len(step.pictures)


def _check_length_and_markup(before: str, after: str) -> None:
    is_blanked = bool(before) != bool(after)
    if is_blanked or not len(before) / 4 <= len(after) <= 3 * len(before) + 200:
        sizes = f"{len(before):,} characters became {len(after):,}"
        raise UnusableError("the rewrite is far shorter or longer than its thought", sizes)
    if (found := _MARKUP.search(after)) and not _MARKUP.search(before):
        raise UnusableError("the rewrite holds tags or labels", found[0])


def _check_conclusion(row: Row, before: str, after: str) -> None:
    if lost := (_answer_words(row) & words(before).keys()) - words(after).keys():
        raise UnusableError(CHANGED_ANSWER, f"the conclusion lacks {min(lost)!r}")
    if _yes_or_no(row, after, before) - _yes_or_no(row, before, before) - {row["answer"].lower()}:
        raise UnusableError(CHANGED_ANSWER, after[-200:])
    if _mentions(row, before) and not _mentions(row, after):
        raise UnusableError(CHANGED_ANSWER, f"the conclusion lacks {row['answer'][:60]}")
    # A fact may be repeated, but "C is out, so D" must not pass for "D is out, so C".
    if _ends_on_answer(row, before) and not _ends_on_answer(row, after):
        raise UnusableError(CHANGED_ANSWER, after[-200:])


def _ends_on_answer(row: Row, text: str) -> bool:
    if not (mentions := _mentions(row, text)):
        return False
    rivals = [fact for fact in find_facts(text) if fact.kind == mentions[0].kind]
    return [f for f in rivals if f in mentions or not f.in_words][-1] in mentions


def _reveals_answer(row: Row, before: str, after: str, closing: str) -> bool:
    """Any extra mention counts: "A, B or C, most likely C" leaks it without an answer marker."""
    old, new = _mentions(row, before), _mentions(row, after)
    plain = [sum(not is_idiom(fact) for fact in facts) for facts in (old, new)]
    return bool(
        (len(new) > len(old) and plain[1] > plain[0])
        or _answer_words(row) & (words(after) - words(before)).keys()
        or _yes_or_no(row, after, closing) - _yes_or_no(row, before, closing)
        or (announces_answer(after, row) and not announces_answer(before, row))
    )


def _mentions(row: Row, text: str) -> list[Fact]:
    """Mentions of a one-fact answer, such as 12, C or Qh7#. `check_facts` covers lists."""
    answer = find_facts(row["answer"])
    return [f for f in find_facts(text) if f.value == answer[0].value] if len(answer) == 1 else []


def _answer_words(row: Row) -> set[str]:
    """The words of a plain answer, such as "green" or "amine, ester"."""
    answer = row["answer"]
    is_plain = re.fullmatch(r"(?:[A-Z]?[a-z]+(?:,? |\Z)){1,12}", answer) and not _is_yes_or_no(row)
    return (
        {word for word in words(answer) if len(word) > 2 and word != "the"} if is_plain else set()
    )


def _is_yes_or_no(row: Row) -> bool:
    return row["answer"].lower() in ("yes", "no")


def _yes_or_no(row: Row, text: str, closing: str) -> set[str]:
    """The yes or no that `text` claims. `closing` names the property: "is not connected"."""
    if not _is_yes_or_no(row):
        return set()
    claims = {word.lower() for word in re.findall(r"(?i)\b(yes\b|no(?=[,.!]))", text)}
    if quality := re.search(r"\bis (?:not )?(\w+)\.\Z", closing):
        claim = re.compile(
            rf"(?:\bis|\bbe|'s)(n't)? (?:\w+ ){{0,2}}(dis|un|non-)?{quality[1]}\b(?! to| by| with)"
        )
        for sentence in split_sentences(text.replace("’", "'")):
            # A conditional such as "If so, it is connected" is not a claim.
            if (found := claim.search(sentence)) and not _CONDITIONAL.search(sentence):
                clause = re.split(r"[,:;]", sentence[: found.end()])[-1]
                is_negated = found[2] or re.search(r"n't|\b(?:not|cannot|never)\b", clause)
                claims.add("no" if is_negated else "yes")
    return claims
