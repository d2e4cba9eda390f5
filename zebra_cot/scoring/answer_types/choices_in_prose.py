"""Multiple choice without a marker: the option that a reply favours among those it discusses."""

import re
from dataclasses import dataclass

from zebra_cot.scoring.mentions import (
    CONCLUDING,
    CORRECTION,
    HEDGED,
    ITEM,
    NEGATION,
    Mention,
    MentionParser,
    is_hedged,
)

_MAX_CLAUSE = 120
_PRAISE = re.compile(
    r"\b(?:(?<!\ba )(?:more|most) \w+ly"
    r"|(?:more|most) (?:likely|appropriate|similar|suitable|accurate|logical|plausible|probable"
    r"|consistent|realistic)|most(?=\.|$)|best|better|closer|closest|(?!other|rather)\w+er than"
    r"|matches|corresponds|fits|completes|(?:shares|has) the same|(?:is|be) correct"
    r"|(?:is|be) the (?:\w+ ){0,3}(?:one|piece|part|portion|choice|option|answer|match|fit))\b",
    re.I,
)
_CRITICISM = re.compile(
    rf"{NEGATION}|\b(?:no|less|least|worse|worst|fails?|wrong|odd|hardly|unlikely)\b",
    re.I,
)
_CLAUSE_END = re.compile(r"[;:]|\b(?:but|while|whereas|because|since|although|though|if)\b")
_LOSES = re.compile(r"\)?(?: \w+){0,5} (?:less|worse)\b(?: \w+){0,4} (?:than|compared)\b")
_SUMMARY = re.compile(r"(?:based on|given|going by|judging|considering|after|from th)", re.I)
_PROVISIONAL = re.compile(
    r"\b(?:at first|initially|at a glance|first glance|tempting|whether"
    r"|m(?:ight|ay) think)\b|^if\b",
    re.I,
)
_CONTRAST = re.compile(r"(?:but|however|yet),? (?:it|its|on|that|this)\b|on (?:a )?closer", re.I)


@dataclass(frozen=True)
class OptionParser(MentionParser):
    def _in_prose(self, sentences: list[str]) -> str | None:
        """Take the first, last or summary sentence. Only a summary outweighs praise of a rival."""
        relevant = [index for index, sentence in enumerate(sentences) if self._affirmed(sentence)]
        verdict, praised, withdrawn = None, set(), set()
        turns = (
            n
            for n, part in enumerate(sentences)
            if CORRECTION.search(part) or _CONTRAST.match(part)
        )
        last_turn = max(turns, default=0)
        last_denial = {name: n for n, part in enumerate(sentences) for name in self._denied(part)}
        for index in relevant:
            sentence = sentences[index]
            if ITEM.match(sentence) or not (option := self._favoured(sentence)):
                continue
            if _PROVISIONAL.search(sentence) or index < max(last_turn, last_denial.get(option, 0)):
                withdrawn.add(option)
            elif index > relevant[0] and (CONCLUDING.match(sentence) or _SUMMARY.match(sentence)):
                verdict, praised = option, {option}
            else:
                verdict = option if index in (relevant[0], relevant[-1]) else verdict
                praised.add(option)
        plain = super()._in_prose(sentences)
        if verdict is None:
            return HEDGED if plain in withdrawn else plain
        last = sentences[relevant[-1]]
        if plain and plain != HEDGED and CONCLUDING.match(last) and not self._favoured(last):
            return plain
        return verdict if praised == {verdict} else HEDGED

    def _affirmed(self, sentence: str) -> list[Mention]:
        mentions = super()._affirmed(sentence)
        return [mention for mention in mentions if not _LOSES.match(sentence, mention.end)]

    def _favoured(self, sentence: str) -> str | None:
        mentions = self._affirmed(sentence)
        favoured = [mention for mention in mentions if _is_praised(sentence, mention, mentions)]
        if len({mention.value for mention in favoured}) != 1:
            return None
        return HEDGED if is_hedged(sentence, mentions, favoured[0]) else favoured[0].value

    def _denied(self, sentence: str) -> set[str]:
        named = {mention.value for mention in self.find(sentence)}
        return named - {mention.value for mention in self._affirmed(sentence)}


def _is_praised(sentence: str, mention: Mention, mentions: list[Mention]) -> bool:
    rivals = (m.start for m in mentions if m.start > mention.start and m.value != mention.value)
    rest = sentence[mention.end : min(next(rivals, len(sentence)), mention.end + _MAX_CLAUSE)]
    clause = _CLAUSE_END.split(rest, maxsplit=1)[0]
    praise = _PRAISE.search(clause)
    return praise is not None and not _CRITICISM.search(clause, 0, praise.end())
