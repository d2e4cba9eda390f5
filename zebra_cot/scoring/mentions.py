"""Choosing the answer among the values that a passage mentions.

Each answer type finds its own mentions. Negations, hedges and asides are handled here for all.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from zebra_cot.scoring.markup import without_latex

# A parser returns an answer, None if there is none, or this if the text offers several.
HEDGED = "\0hedged"

NEGATION = r"(?:\b(?:not|never|neither|nor|cannot|except|rather than|instead of)|n't)"
EXPLANATION = re.compile(
    r"\b(?:because|since|which|given|whereas|while|followed by|out of)\b|, (?:as|with)\b"
    r"| - (?![\d(\\])|(?<![\d)}°%]) - (?![^=]*=)",
    re.I,
)
CORRECTION = re.compile(
    r"\b(?:wait|actually|sorry|oops|correction|on second thoughts?|I meant?|scratch that"
    r"|I was wrong|(?:my|made a|was a) mistake)\b",
    re.I,
)
# A correction that admits a mistake. "Wait" alone may only open a check.
RETRACTION = re.compile(
    r"\b(?:(?:wait|actually)[ ,.!-]{1,5}no(?=[,.:!]| -)|no,? wait\b|scratch that"
    r"|(?:wait|actually|sorry|oops|hmm)[ ,.!-]{1,5}"
    r"(?:(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct))"
    r"|I (?:mis(?:counted|read|calculated|sed)|forgot|was wrong|made an? (?:mistake|error))))",
    re.I,
)
REFUSAL = re.compile(
    r"(?<!while I )(?<!though I )"
    r"(?:(?:\b(?:cannot|unable to|not able to|impossible to|not possible to|no way to)|can't) "
    r"(?:be )?(?:tell|determine|answer|say|decide|know|given?\b|provide|solve|help|assist"
    r"|view|access|work (?:\w+ )?out"
    r"|see (?:the |an |any )?(?:image|picture|figure|chart))"
    r"|\bno (?:image|picture|figure|chart) (?:is |was )?(?:attached|provided|given)"
    r"|(?:not|n't) (?:know|sure)\b"
    r"|(?:(?:not|n't)(?: \w+)? (?:enough|sufficient)|insufficient|\b(?:lack|need)s?(?: \w+)?)"
    r" (?:information|context)\b|\btoo (?:blurry|unclear)\b"
    r"|\b(?:please|(?:can|could) you) (?:re-?)?(?:provide|upload|attach|share)\b"
    r"(?! the next| another))"
    r"(?![^.?!\n]{0,60}\bbut (?:[\w']+ ){0,3}(?:guess|probably|likely|think|say)\b)",
    re.I,
)
CONCLUDING = re.compile(
    r"(?:so|therefore|thus|hence|overall|in (?:conclusion|summary|short)|all things considered"
    r"|th(?:is|at) (?:means|indicates))\b",
    re.I,
)
# A line of a list or a table.
ITEM = re.compile(r"[-*•] |[^|]{0,80}(?:\| | \|)")
_CONTEXT = 48
_SO_WORDS = "so|therefore|thus|hence"
_SENTENCE_END = re.compile(r"(?<=[^\n]{3}[.!?]) (?!(?i:or)\b|[=+/×])|\n(?!(?i:or)\b)")
_NEGATED_BEFORE = re.compile(
    rf"(?:{NEGATION}(?: be| choose| pick"
    r"| (?:think|say|believe)(?: that)? (?:it's|(?:it|the (?:\w+ )?answer) is))?"
    r"|\b(?:rules? out|eliminates?|unlike|at (?:least|most)))"
    r" (?:the |option )?[(\[{]?$"
    r"|\b(?:than|compared (?:to|with))(?: in| the| that of){0,2}(?: (?!so\b|is\b)[a-z]+)? [(\[{]?$",
    re.I,
)
_IN_DENIAL = re.compile(
    rf"(?:{NEGATION}|\b(?:(?<!with )no|unable))(?: (?!(?:and|but|so)\b)[\w']+){{0,3}} \(?$", re.I
)
# "At most 15 can pass" states a maximum, where "at most 15" only bounds the answer.
_EXTREME = re.compile(
    r"at (?:most \S+(?: \S+){0,3} can|least \S+(?: \S+){0,3} (?:are|is) (?:needed|required))\b",
    re.I,
)
_NEGATED_AFTER = re.compile(
    r"\)?(?:, which(?= (?:is|was) (?:wrong|incorrect)))?"
    r" (?:(?:is|are|was|would be) (?:wrong|incorrect|not|ruled out|impossible|illegal"
    r"|unreachable|blocked)|(?:is|are|does|do|ca)n't|(?:does|do|can) ?not|fails?|loses"
    r"|(?:is|seems|looks) (?:less|worse|the least|the worst|(?:\w+ ){0,2}unlikely)"
    r"|(?:is|can be) (?:eliminated|excluded|ruled out)|(?:almost|nearly) (?:fits|matches))\b"
    r"|\)?(?::| -) (?:no|wrong|incorrect)(?:[.,;]|$)",
    re.I,
)
_ASSERTED_BEFORE = re.compile(
    r"(?:\b(?:is|are|be|it's|equals|takes?|needs?|requires?|gives?|gets?|plays?|choose|pick"
    r"|lean towards?|settle on|opt for|go for|(?:(?<!\w )|and )th(?:at|is) (?:leaves|makes)"
    rf"|total of|{_SO_WORDS})|[=≈:]|\\approx)[,:]? ?"
    r"(?:(?:the|a|an|option|about|exactly|approximately|only|probably|clearly) ){0,2}[(\"']?$",
    re.I,
)
_ASSERTED_AFTER = re.compile(
    r"\)? (?:(?:is|are) (?:the )?(?:correct|right|best|answer|only|mate|checkmate)"
    r"|fits|wins|mates|(?:\w+ )?in (?:total|all))\b",
    re.I,
)
_CONCLUSION = re.compile(rf"\b(?:{_SO_WORDS}|in total|total of)\b|[=≈]|\\approx", re.I)
_THEREFORE = re.compile(rf"\b(?:{_SO_WORDS})\b", re.I)
_SO = re.compile(rf"\b(?:{_SO_WORDS}),? $", re.I)
_RESULT = re.compile(rf"{_CONCLUSION.pattern}|\b(?:total|sum|result|answer|correct)\b", re.I)
_ALTERNATIVE = re.compile(
    r"[^\d]{0,24}\b(?:or|maybe|possibly|perhaps|alternatively)\b[^\d]{0,24}| ?/ ?| to |-", re.I
)
_EITHER_WAY = re.compile(r"\bif\b.{0,120}\botherwise\b", re.I)
_ENUMERATION = re.compile(r"\)?(?:,|,? and| &|;) ?(?:[Oo]ption )?\(?")
_CLAUSE_END = re.compile(r"$|[.,;!)]| (?:and|or|are|both)\b")
_OPENING = re.compile(r"[ #>\"'(\[{:-]{0,8}(?:(?:option|choice) \(?)?", re.I)
_BARE_END = re.compile(r"[ .!\"')\]}]{0,6}$")
_LEAD_END = re.compile(r"[\"')\]]?(?:[.,:;!)]| - | \(| because\b| since\b|$)")
_LABEL_END = re.compile(r"[.:)]| - | \(")
_REVISION = re.compile(
    r"(?:(?:, [a-z ]{1,30},(?= it))?"
    r"[ ,.:!-]{1,5}(?:no|it's|it is|it should be|make that|that's wrong|there are)\b){0,3}"
    r"[ ,.:!-]{1,5}",
    re.I,
)
_TENTATIVE = re.compile(
    r"(?:\w+,? )?(?:let me|let's|let us|suppose|what (?:about|if)|try)\b"
    r"|(?:is|are|could|can|does) (?!you\b).*\?$|(?:if|had|otherwise)\b.*\banswer would be\b"
    r"|if\b[^,]*\b(?:had|were)\b.*\bwould\b",
    re.I,
)
_EVIDENCE = re.compile(
    r"(?:th(?:is|at) (?:is|can be) (?:\w+ )?|(?:you|we|I) can (?:tell|see)(?: this)? )"
    r"(?:because|from|by)\b",
    re.I,
)
# In "4.2 m/s at t = 3 s" the second value only says when.
# In "8 things: 5 cups and 3 bowls" the others only break it down.
_ASIDE = re.compile(
    rf"{EXPLANATION.pattern}|\b(?:at|when|where|for) \w+ ?="
    r"|(?<=[a-z]): (?=\d+ [a-z][a-z ]*(?:,| and) \d(?:(?!\b(?:so|total|mak|giv))[^=])*$)",
    re.I,
)
_LIST_NUMBER = re.compile(r"^\d{1,3}[.)] ", re.M)
_LEAD_IN_LINE = re.compile(r"(?<= is:) ?\n\s{0,9}(?=[^\n]{1,200}\Z)")
_PARENTHESES = re.compile(r"\([^()]{0,200}+\)")


class Mention(NamedTuple):
    start: int
    end: int
    value: str


@dataclass(frozen=True)
class MentionParser:
    """Parses short answers. `find` lists the mentions in one sentence of `prepare`d text."""

    find: Callable[[str], list[Mention]]
    prepare: Callable[[str], str] = without_latex

    def parse_marked(self, span: str) -> str | None:
        text = _without_list_numbers(self.prepare(span))
        sentences = split_sentences(text)
        if not sentences:
            return None
        if self._lists_alternatives(sentences):
            return HEDGED
        answer = self._in_sentence(sentences[0])
        is_overruled = answer and self._second_conclusion(text) not in (None, answer)
        return self._revised(text) or (HEDGED if is_overruled else answer)

    def parse_unmarked(self, reply: str) -> str | None:
        """Prefer how the reply ends, then how it opens."""
        text = _LEAD_IN_LINE.sub(" ", _without_list_numbers(self.prepare(reply)))
        sentences = [part for part in split_sentences(text) if not _TENTATIVE.match(part)]
        if not sentences:
            return None
        if self._refuses(sentences[-1]):
            return HEDGED
        if self._lists_alternatives(sentences) or self._lists_alternatives(sentences[::-1]):
            return HEDGED
        direct = self._bare(sentences[-1]) or self._revised(text) or self._opening(sentences)
        if direct:
            return direct
        if self._refuses(sentences[0]) and not any(map(CONCLUDING.match, sentences)):
            return HEDGED
        return self._in_prose([part for part in sentences if not _EVIDENCE.match(part)])

    def _in_prose(self, sentences: list[str]) -> str | None:
        """The only value, or that of the last or else the first sentence, if it asserts one."""
        relevant = [sentence for sentence in sentences if self._affirmed(sentence)]
        values = {mention.value for sentence in relevant for mention in self._affirmed(sentence)}
        if len(values) == 1:
            is_meant = any(
                not _is_incidental(sentence, mention)
                for sentence in relevant
                for mention in self._affirmed(sentence)
            )
            return self._in_sentence(relevant[-1]) if is_meant else None
        # A closing list or table gives details, unless it ends on a result.
        if all(map(ITEM.match, relevant[-2:])) and not _RESULT.search("".join(relevant[-1:])):
            relevant = [sentence for sentence in relevant if not ITEM.match(sentence)]
        if (
            relevant
            and CONCLUDING.match(last := relevant[-1])
            and self._in_sentence(last) != HEDGED
        ):
            return self._in_sentence(last)
        for sentence in relevant[-1:] + relevant[:1]:
            if any(_asserted(sentence, mention) for mention in self._affirmed(sentence)):
                return self._in_sentence(sentence)
        return None

    def _refuses(self, sentence: str) -> bool:
        """False where "cannot be determined" is itself an option."""
        refusal = REFUSAL.search(sentence)
        return refusal is not None and not any(
            mention.start <= refusal.start() < mention.end for mention in self.find(sentence)
        )

    def _in_sentence(self, sentence: str) -> str | None:
        mentions = self._affirmed(sentence)
        if not mentions or REFUSAL.search(sentence, 0, mentions[0].start):
            return None
        chosen = _choose(sentence, mentions)
        if chosen is None or is_hedged(sentence, mentions, chosen):
            return HEDGED
        return chosen.value

    def _affirmed(self, sentence: str) -> list[Mention]:
        kept: list[Mention] = []
        denied_until = None
        for mention in self.find(sentence):
            if _is_negated(sentence, mention) or (
                denied_until is not None and sentence[denied_until : mention.start] == " or "
            ):
                denied_until = mention.end
            elif not _NEGATED_AFTER.match(sentence, mention.end):
                kept.append(mention)
        return kept

    def _leading(self, sentence: str, ending: re.Pattern[str] = _LEAD_END) -> str | None:
        """The answer, if the sentence opens with it and `ending` follows."""
        mentions = self._affirmed(sentence)
        if mentions and _opens(sentence, mentions[0]) and ending.match(sentence, mentions[0].end):
            return self._in_sentence(sentence)
        return None

    def _opening(self, sentences: list[str]) -> str | None:
        """The answer that a reply opens with, unless it is going through the options in turn."""
        first = self._leading(sentences[0])
        if first is None or self._bare(sentences[0]):
            return first
        others = (self._leading(sentence, _LABEL_END) for sentence in sentences[1:])
        return first if set(others) <= {first, None} else None

    def _bare(self, sentence: str) -> str | None:
        return self._leading(sentence, _BARE_END)

    def _lists_alternatives(self, sentences: list[str]) -> bool:
        """Whether the text opens with two different bare answers, as in a copy of the options."""
        return len({self._bare(sentence) for sentence in sentences[:2]} - {None}) == 2

    def _second_conclusion(self, text: str) -> str | None:
        """The value in "wait, two are hidden, so there are 12", with which a reply ends."""
        doubt = CORRECTION.search(text) or re.search(r"\bHmm", text)
        last = split_sentences(text[doubt.start() :])[-1] if doubt else ""
        cue = _THEREFORE.search(last)
        clause = last[cue.start() :] if cue else ""
        return self._in_sentence(clause) if _concluded(clause, self._affirmed(clause)) else None

    def _revised(self, text: str) -> str | None:
        """The new answer in "wait, no, it's C"."""
        cues = list(CORRECTION.finditer(text))
        filler = _REVISION.match(text, cues[-1].end()) if cues else None
        following = split_sentences(text[filler.end() :]) if filler else []
        return self._leading(following[0]) if following else None


def split_sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip(" \n-=")]


def _choose(sentence: str, mentions: list[Mention]) -> Mention | None:
    """The mention that the sentence asserts, ignoring asides and parentheses."""
    aside = next(_ASIDE.finditer(sentence, mentions[0].end), None)
    if aside and not EXPLANATION.match(sentence):
        mentions = [mention for mention in mentions if mention.start < aside.start()]
    outside = _PARENTHESES.sub(lambda match: " " * len(match[0]), sentence)
    is_label = _opens(sentence, mentions[0]) and mentions[0].value.isalpha()
    if is_label and sentence.startswith(")", mentions[0].end):
        return mentions[0]
    mentions = [mention for mention in mentions if outside[mention.start] != " "] or mentions
    if _opens(sentence, mentions[0]) and _LEAD_END.match(sentence, mentions[0].end):
        return mentions[0]
    if _is_remainder(sentence, mentions[-1]):
        return mentions[-1]
    conclusions = [cue.end() for cue in _CONCLUSION.finditer(outside, 0, mentions[-1].start)]
    mentions = [
        mention for mention in mentions if not conclusions or mention.start >= conclusions[-1]
    ]
    if len({mention.value for mention in mentions}) == 1:
        return mentions[0]
    asserted = _concluded(sentence, mentions)
    if len({mention.value for mention in asserted}) == 1:
        return asserted[0]
    return mentions[0] if _opens(sentence, mentions[0]) else None


def _concluded(sentence: str, mentions: list[Mention]) -> list[Mention]:
    # In "so 3 boxes hold 12 eggs", either number could be the answer.
    return [
        mention
        for mention in mentions
        if _asserted(sentence, mention)
        and (_LEAD_END.match(sentence, mention.end) or not _SO.search(_before(sentence, mention)))
    ]


def is_hedged(sentence: str, mentions: list[Mention], chosen: Mention) -> bool:
    """Whether a different value is offered beside the chosen one, as in "3 or 4"."""
    first = last = mentions.index(chosen)
    while last + 1 < len(mentions) and _joined(sentence, mentions[last], mentions[last + 1]):
        last += 1
    while first > 0 and _joined(sentence, mentions[first - 1], mentions[first]):
        first -= 1
    return any(mention.value != chosen.value for mention in mentions[first : last + 1])


def _joined(sentence: str, left: Mention, right: Mention) -> bool:
    between = sentence[left.end : right.start]
    is_conditional = re.search(r"\b(?:if|otherwise)\b", between) and _EITHER_WAY.search(sentence)
    if _ALTERNATIVE.fullmatch(between) or is_conditional:
        return True
    is_listed = _ENUMERATION.fullmatch(between) and _CLAUSE_END.match(sentence, right.end)
    return bool(is_listed) or between in (" ", " and ")


def _is_negated(sentence: str, mention: Mention) -> bool:
    before = _before(sentence, mention)
    cue = _NEGATED_BEFORE.search(before)
    return bool(cue and not _EXTREME.match(sentence, mention.start - len(before) + cue.start()))


def _without_list_numbers(text: str) -> str:
    is_list = re.search(r"^1[.)] [A-Z][a-z]", text, re.M)
    return _LIST_NUMBER.sub("", text) if is_list else text


def _opens(sentence: str, mention: Mention) -> bool:
    return bool(_OPENING.fullmatch(sentence, 0, mention.start))


def _asserted(sentence: str, mention: Mention) -> bool:
    return bool(
        _ASSERTED_BEFORE.search(_before(sentence, mention))
        or _ASSERTED_AFTER.match(sentence, mention.end)
        or _is_remainder(sentence, mention)
    )


def _is_incidental(sentence: str, mention: Mention) -> bool:
    """True in "there is no data for 2019", but false in "the number not sold is 3"."""
    return bool(_IN_DENIAL.search(_before(sentence, mention))) and not _asserted(sentence, mention)


def _is_remainder(sentence: str, mention: Mention) -> bool:
    is_last = _BARE_END.match(sentence, mention.end)
    return bool(is_last) and sentence.endswith("leaving ", 0, mention.start)


def _before(sentence: str, mention: Mention) -> str:
    return sentence[max(0, mention.start - _CONTEXT) : mention.start]
