"""Options of a multiple-choice question, named by letter or by their text."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from string import ascii_uppercase

from zebra_cot.scoring.answer_types.expressions import as_latex
from zebra_cot.scoring.answer_types.numbers import (
    as_fraction,
    converted,
    find_numbers,
    plain_numbers,
)
from zebra_cot.scoring.answer_types.texts import find_yes_or_no
from zebra_cot.scoring.markup import tidy
from zebra_cot.scoring.mentions import HEDGED, Mention
from zebra_cot.scoring.operands import is_operand
from zebra_cot.scoring.units import Unit, unit_at

_LETTERS_WITHOUT_OPTIONS = "ABCDEFGH"
_MAX_FORMULA_LENGTH = 120
_CAPITAL = re.compile(r"(?<![\w'°^\\])(?<!\w[-.])(?<!\bN/)[A-Z](?![\w']|-[a-z]|\.[a-zA-Z])")
# "A cat" and "I think" start with words, but "A is right" and "A or B" with letters.
_WORD = re.compile(
    r"(?<![Oo]ption )(?<![Cc]hoice )[AI] "
    r"(?!(?:is|was|and|or|nor|because|since|as|but|not|fits|wins|seems|looks|has|matches"
    r"|does|then|with|rather|instead)\b)[a-z]|I (?:was|then)\b"
)
_NAMED = re.compile(r"(?<=[a-z] )A")
_STATEMENT_OPTION = re.compile(r"[A-Z] is (\w+)\.?")
_COMPARISON = re.compile(
    r"\b(?:than|compared|(?:is|appears|looks|seems)(?: \w+)? \w+er)\b(?<!answer)"
)
_LOWER_CASE = re.compile(
    r"(?:(?<!\w)\(|\b(?i:option|choice) |^|\b(?:or|is) |^[a-z], ?)"
    r"([a-z])(?=$|[):,]|\.(?!\w)| or\b| - | because\b)"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_BY_ORDINAL = re.compile(rf"(?:the )?({'|'.join(_ORDINALS)}) (?:option|choice|one)\.?", re.I | re.A)
_NONE_OF_THEM = re.compile(r"none of (?:the above|the options|these|them)\.?", re.I)
_LABEL_GAP = re.compile(r"[ .:)(\"'-]{1,5}")


def option_letters(choices: Sequence[str]) -> str:
    return ascii_uppercase[: len(choices)] or _LETTERS_WITHOUT_OPTIONS


def same_option(given: str, truth: str, choices: Sequence[str]) -> bool:
    """A benchmark may list the right answer twice, and then either letter names it."""
    texts = dict(zip(ascii_uppercase, choices, strict=False))
    return given == truth or (bool(texts.get(given)) and texts[given] == texts.get(truth))


def find_options(sentence: str, choices: Sequence[str]) -> list[Mention]:
    options = _options(tuple(choices))
    texts = _text_mentions(sentence, options)
    covered = {index for text in texts for index in range(text.start, text.end)}
    letters = [m for m in _letter_mentions(sentence, choices) if m.start not in covered]
    merged: list[Mention] = []
    for mention in sorted(letters + texts):
        label = merged[-1] if merged else None
        if (
            label
            and label.start not in covered
            and mention.start in covered
            and _LABEL_GAP.fullmatch(sentence, label.end, mention.start)
        ):
            agrees = label.value in mention.value
            merged[-1] = Mention(label.start, mention.end, label.value if agrees else HEDGED)
        else:
            merged.append(mention)
    if not letters:
        merged = _indirect_mentions(sentence, options, choices) or merged
    return [m._replace(value=_one_letter(m.value, options)) for m in merged]


def _one_letter(letters: str, options: Mapping[str, str]) -> str:
    """Letters with the same text are one answer. Letters with different texts are a hedge."""
    is_one = letters != HEDGED and len({options.get(letter, letter) for letter in letters}) == 1
    return letters[0] if is_one else HEDGED


def _letter_mentions(sentence: str, choices: Sequence[str]) -> list[Mention]:
    claims = {match[1] for choice in choices if (match := _STATEMENT_OPTION.fullmatch(choice))}
    # Where the options are things called A and B, "tower A leans" has no article in it.
    are_names = bool(claims) or all(len(choice) == 1 for choice in choices)
    indices = {
        match.start()
        for match in _CAPITAL.finditer(sentence)
        if not _WORD.match(sentence, match.start())
        or (are_names and match[0] == "A" and _NAMED.match(sentence, match.start()))
    }
    indices |= {match.start(1) for match in _LOWER_CASE.finditer(sentence)}
    # "A is farther than B" does not choose the option "A is closer".
    is_other_claim = (
        len(claims) == 1 and _COMPARISON.search(sentence) and claims.pop() not in sentence
    )
    return [
        Mention(index, index + 1, HEDGED if is_other_claim else sentence[index].upper())
        for index in indices
        if sentence[index].upper() in option_letters(choices)
    ]


def _indirect_mentions(
    sentence: str, options: Mapping[str, str], choices: Sequence[str]
) -> list[Mention]:
    """A whole sentence such as "the second option", or "14.0" where an option is 14."""
    if any(sentence.strip(" .").casefold() == text.casefold() for text in options.values()):
        return []
    start = 0
    if _NONE_OF_THEM.fullmatch(sentence):
        named = HEDGED
    elif ordinal := _BY_ORDINAL.fullmatch(sentence):
        named = option_letters(choices)[_ORDINALS.index(ordinal[1].lower()) :][:1]
    elif len(sentence) <= _MAX_FORMULA_LENGTH:
        result = re.split("[=≈] ?", sentence)[-1]
        start, result = len(sentence) - len(result), result.strip().removesuffix(".")
        named = "".join(letter for letter, text in options.items() if _same_value(result, text))
    else:
        named = ""
    return [Mention(start, len(sentence), named)] if named else []


def _same_value(given: str, option: str) -> bool:
    ours, theirs = _quantity(given), _quantity(option)
    if ours is None or theirs is None:
        return _formula(given) is not None and _formula(given) == _formula(option)
    (number, unit), (target, asked) = ours, theirs
    value = as_fraction(converted(number, unit, asked) if unit and asked else number)
    return value is not None and value == as_fraction(target)


def _quantity(text: str) -> tuple[str, Unit | None] | None:
    """The number and the unit, if the text holds nothing else."""
    found = find_numbers(text) if len(text) <= _MAX_FORMULA_LENGTH and "%" not in text else []
    if not found or found[0].start:
        return None
    unit, end = unit_at(text, found[0].end)
    return (found[0].value, unit) if end == len(text) else None


def _formula(text: str) -> str | None:
    """Canonical LaTeX, whatever the spacing and the signs for roots and pi."""
    latex = as_latex(text) if re.search(r"[\\√π^]", text) else None
    return latex and re.sub(
        r"\{(\w)\}", r"\1", re.sub(r"\\[dt]frac", r"\\frac", latex).replace(" ", "")
    )


@lru_cache(maxsize=64)
def _options(choices: tuple[str, ...]) -> dict[str, str]:
    """The option texts by letter, normalised like a reply. Texts that are letters are left out."""
    letters = list(option_letters(choices))
    return {
        letter: text
        for letter, choice in zip(ascii_uppercase, choices, strict=False)
        if (text := plain_numbers(tidy(choice)).strip(" ."))
        and text.upper() not in letters
        and text.strip("()") not in letters
    }


def _text_mentions(sentence: str, options: Mapping[str, str]) -> list[Mention]:
    """Option texts in the sentence, each with the letters of all the options that it could be."""
    if not options:
        return []
    stems = sorted({_without_check_mark(text) for text in options.values()}, key=len, reverse=True)
    alternatives = "|".join(re.escape(stem).replace(r",\ ", ", ?") for stem in stems)
    pattern = rf"(?<![\w-])(?<!\d[.,/])(?:{alternatives})[+#]?(?!\w|-\w|[.,/]\d|=[QRBN])"
    return [
        Mention(*match.span(), letters)
        for match in re.finditer(pattern, sentence, re.I)
        if (letters := _matching_letters(match[0], options)) and _names_option(sentence, match)
    ]


def _names_option(sentence: str, text: re.Match[str]) -> bool:
    """False for "no" in "no chart", 4 in "4π", or the letter (D) where a text is "(d)"."""
    if text[0].lower() == "no":
        return any(word.start == text.start() for word in find_yes_or_no(sentence))
    if re.fullmatch(r"\([A-Z]\)", text[0]):
        return False
    return not (re.match(r"-?[\d\\√π]", text[0]) and is_operand(sentence, *text.span()))


def _matching_letters(written: str, options: Mapping[str, str]) -> str:
    """Try an exact match first, then ignore chess check marks (+, #), then letter case."""
    for key in (
        str,
        _without_check_mark,
        str.casefold,
        lambda text: _without_check_mark(text).casefold(),
    ):
        wanted = key(written).replace(" ", "")
        letters = [name for name, text in options.items() if key(text).replace(" ", "") == wanted]
        if letters:
            return "".join(letters)
    return ""


def _without_check_mark(text: str) -> str:
    return re.sub(r"(?<=[1-8OQRBN])[+#]$", "", text)
