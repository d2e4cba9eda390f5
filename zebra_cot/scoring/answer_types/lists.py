"""Lists and sets of numbers, letters, coordinates or short phrases."""

import re
from collections import Counter

from zebra_cot.scoring.answer_types.texts import BULLET, LEAD_IN, first_block, words
from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import (
    EXPLANATION,
    HEDGED,
    NEGATION,
    REFUSAL,
    Mention,
    MentionParser,
    split_sentences,
)

_SIMPLE = r"(?:-?\d{1,50}+(?:\.\d{1,50}+)?|[A-Z]\d{0,2}|[a-z]\d{1,2})"
_TUPLE = r"[(\[] ?-?[\w.]{1,20}+(?: ?, ?-?[\w.]{1,20}+){1,3} ?[)\]]"
_ATOM = rf"(?<![\w'])(?:{_TUPLE}|{_SIMPLE}(?:-{_SIMPLE}(?!-))?(?![\w']))"
_SEPARATOR = r" ?(?:[,;] ?(?:and |then ){0,2}|-{1,2}>|=>|[→>&]|\band then |\band |\bthen ) ?"
_RUN = re.compile(rf"{_ATOM}(?:(?:{_SEPARATOR}| ){_ATOM})*+")
_ITEM = re.compile(_ATOM)
_CHAIN = re.compile(r"(?<![\w-])\w{1,2}(?: ?- ?\w{1,2}\b){2,}+")
_NOUN = re.compile(rf"\b(?i:exits?|nodes?|vertex|vertices|cells?|options?) (?={_ATOM})")
_ROW_AND_COLUMN = re.compile(
    r"\(?\brow[ =:]{0,3}(\d{1,4}),? (?:and )?col(?:umn)?[ =:]{0,3}(\d{1,4})\b\)?", re.I
)
_DEGREES = re.compile(r"(?<=\d) ?(?:°|\^\{?\\circ\}?|degrees\b)")
_NAMED = r"\b([A-Za-z]) ?[:=] ?(-?\d{1,50}+(?:\.\d{1,50}+)?)(?!\w)"
_NAMED_RUN = re.compile(
    rf"(?:^[-*•] )?{_NAMED}(?:(?:{_SEPARATOR}|,?\n(?:[-*•] )?){_NAMED})++", re.M
)
_ONE_A_LINE = re.compile(rf"\A{_ATOM}(?: ?\n{_ATOM}(?= ?$))++", re.M)
_ELLIPSIS = re.compile(r"(?:,|->|→) ?(?:\.{3}|etc\b|\\[lc]?dots)")
_PRONOUN = re.compile(r"I [a-z]|A (?!and|is|only|then|or|but|can)[a-z]")
_NOTHING = re.compile(
    r"\[ ?\]|\{ ?\}|∅|\\emptyset|(?:none|nothing|empty)\b[^,;]{0,60}|no \w+s\b[^,;]{0,60}", re.I
)
_EXCLUDED = re.compile(rf"(?:,|,? but|;) ?{NEGATION}| \((?=[a-z]{{2}})", re.I)
_REMARK = re.compile(r" [a-z]{3}")
# Function words, which tell a sentence from a short name.
_PROSE = re.compile(
    r"\S (?:the|an?|this|that|these|its?|their|about|how|what|has|have|can|will)\b"
    r"|^(?:I|we|it|this|there|sorry|here)\b.|^the(?: \S+){3}"
    r"|\S \S+ (?:of|in|on|to|for|with|over) \S",
    re.I,
)
_MAX_WORDS = 40


class ListParser:
    """Returns a list as `[a, b]` and a set as `a, b`. If `numeric`, it must hold a number."""

    def __init__(self, *, ordered: bool, numeric: bool = False) -> None:
        self._ordered, self._numeric = ordered, numeric
        self._runs = MentionParser(_find_runs, _plain)

    def parse_marked(self, span: str) -> str | None:
        text = _ONE_A_LINE.sub(lambda lines: lines[0].replace("\n", ", "), _plain(span))
        block = first_block(text)
        if BULLET.match(block):
            lines = [line.rstrip(" .,") for line in BULLET.sub("", block).split("\n")]
            return self._format(", ".join(lines))
        sentences = split_sentences(block)
        if not sentences or REFUSAL.search(sentences[0]):
            return None
        if _ELLIPSIS.search(sentences[0]):
            return HEDGED
        return self._format(
            _run_or_phrases(self._runs.parse_marked(text[text.find(block) :]), sentences[0])
        )

    def parse_unmarked(self, reply: str) -> str | None:
        text = _plain(reply).strip()
        sentences = split_sentences(text)
        if not sentences or REFUSAL.search(sentences[-1]):
            return None
        if all(BULLET.match(line) for line in text.split("\n")[1:] or [text]):
            return self.parse_marked(text)
        run = self._runs.parse_unmarked(text)
        joined = _run_or_phrases(run, sentences[-1])
        is_announced = ": " in sentences[-1] or sentences[-1].startswith("[")
        if (
            joined
            and joined != run
            and not is_announced
            and any(map(_PROSE.search, _split(joined)))
        ):
            return None
        # A lone number in a sentence is not a one-item list.
        is_stray = self._ordered and run and ", " not in run and _PROSE.search(sentences[-1])
        return None if is_stray else self._format(joined)

    def _format(self, joined: str | None) -> str | None:
        if joined is None or joined == HEDGED:
            return joined
        if self._numeric and joined and not any(map(_has_number, _items(joined))):
            return None
        return f"[{joined}]" if self._ordered else joined or "none"


def same_list(given: str, truth: str) -> bool:
    ours, theirs = _items(given), _items(truth)
    # "up left down" is three items if the true ones are single words.
    return ours == theirs or (len(ours) == 1 and [(word,) for word in ours[0]] == theirs)


def same_set(given: str, truth: str) -> bool:
    return Counter(_items(given)) == Counter(_items(truth))


def is_numeric(formatted: str) -> bool:
    items = _items(formatted)
    return bool(items) and all(map(_has_number, items))


def _has_number(item: tuple[str, ...]) -> bool:
    return any(re.match(r"-?\d", word) for word in item)


def format_like(given: str, truth: str, stored: str) -> str:
    """`given` with the brackets and separator of `stored`, the text that `truth` was read from."""
    ours, theirs = _split(given), _split(truth)
    if not ours or not theirs:
        return given
    opening, _, rest = stored.partition(theirs[0])
    separator = rest.partition(theirs[1])[0] if theirs[1:] else ", "
    closing = stored.rpartition(theirs[-1])[2]
    if opening + separator.join(theirs) + closing != stored:
        return given
    return opening + separator.join(ours) + closing


def _split(formatted: str) -> list[str]:
    inner = formatted.removeprefix("[").removesuffix("]")
    return [item.strip() for item in re.findall(r"(?:\([^()]{0,200}+\)|[^,])++", inner)]


def _items(formatted: str) -> list[tuple[str, ...]]:
    return [words(re.sub(r"(?<=\d)\.0++\b", "", item)) for item in _split(formatted)]


def _plain(text: str) -> str:
    text = re.sub(r"(?<!\w)['\"]|['\"](?!\w)", "", without_latex(text))
    # A bracketed list may be printed an item to a line.
    text = re.sub(r"(?<=[\[,]) ?\n ?|\n ?(?=\])", " ", text)
    text = _CHAIN.sub(lambda chain: re.sub(" ?- ?", ", ", chain[0]), text)
    text = _NAMED_RUN.sub(_sorted_by_name, _DEGREES.sub("", text))
    return _NOUN.sub("", _ROW_AND_COLUMN.sub(r"(\1, \2)", text))


def _sorted_by_name(run: re.Match[str]) -> str:
    """The values of "Q: 90, P: 0" are 0, 90."""
    named = sorted(re.findall(_NAMED, run[0]), key=lambda pair: pair[0])
    return ", ".join(value for _, value in named)


def _find_runs(sentence: str) -> list[Mention]:
    mentions = []
    for run in _RUN.finditer(sentence):
        if _PRONOUN.match(sentence, run.start()):
            continue
        items = _ITEM.findall(run[0])
        # In "(4, 9), 23 steps away" the number starts a remark.
        if items[1:] and items[-2][0] == "(" and _REMARK.match(sentence, run.end()):
            items = items[:-1] if items[-1].isdigit() else items
        enclosed = run.start() > 0 and sentence[run.start() - 1] in "[{"
        if len(items) == 1 and items[0][0] in "([" and not enclosed:
            items = items[0][1:-1].split(",")
        mentions.append(Mention(*run.span(), ", ".join(map(_format_item, items))))
    return mentions


def _format_item(item: str) -> str:
    item = item.strip()
    if item[0] in "([":
        return f"({', '.join(part.strip() for part in item[1:-1].split(','))})"
    return item


def _run_or_phrases(run: str | None, sentence: str) -> str | None:
    """Choose between a run of numbers or letters, and the sentence read as a list of phrases."""
    if run is not None and ", " in run:
        return run
    claim = _EXCLUDED.split(EXPLANATION.split(sentence, maxsplit=1)[0], maxsplit=1)[0].strip(" .")
    if _NOTHING.fullmatch(claim) or _NOTHING.fullmatch(LEAD_IN.split(claim)[-1]):
        return ""
    if re.search(rf"\bor\b|{NEGATION}", claim):
        return run or HEDGED
    listed = LEAD_IN.split(claim)[-1].strip(" []{}")
    phrases = [phrase.strip() for phrase in re.split(_SEPARATOR, listed) if phrase.strip()]
    if LEAD_IN.search(claim) and ": " not in claim and any(map(_PROSE.search, phrases)):
        return run
    if len(phrases) > 1:
        return ", ".join(phrases)
    if run is None and phrases and len(phrases[0].split()) <= _MAX_WORDS:
        return phrases[0]
    return run
