"""Numbers in digits or words, and when two of them agree."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import HEDGED, Mention
from zebra_cot.scoring.operands import is_operand
from zebra_cot.scoring.units import Unit, ratio, unit_at

_UNDER_20 = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_UNDER_20.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}

_UNDER_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{'|'.join(_UNDER_20.split()[1:10])}))?"
    rf"|{_UNDER_20.replace(' ', '|')})\b"
)
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_NUMBER = re.compile(
    rf"""
    (?<![\w.])(?P<sign>(?<![)\]])-|minus\ |negative\ )?
    (?:
        (?:(?P<whole>\d{{1,9}})\ )?(?P<top>\d++(?:\.\d++)?)\ ?/\ ?(?P<bottom>-?\d++(?:\.\d++)?)
      | (?P<digits>(?:\d{{1,3}}(?:,\d{{3}})++(?!\d)|\d{{1,3}}(?:\ \d{{3}})++(?!\d)|\d++)(?:\.\d++)?
                   |\.\d++)
        (?:e(?P<power>[-+]?\d{{1,3}})(?!\d)|\ (?P<scale>{_SCALE}))?
      | (?P<words>(?:{_UNDER_100}|a(?=\ (?:{_SCALE}|half)))
                  (?:\ {_SCALE}(?:(?:\ and)?\ {_UNDER_100})?){{0,6}})
        (?:[ -](?P<part>{"|".join(_PARTS)})s?\b
          | (?P<half>\ and\ a\ half\b)
          | \ point(?P<decimals>(?:\ (?:{"|".join(_UNDER_20.split()[:10])})\b){{1,9}}))?
    )
    (?P<percent>\ ?(?:%|per\ ?cent\b))?
    """,
    re.I | re.X,
)
_FRACTION = re.compile(
    r"(\d ?)?\\[dt]?frac ?(?:\{ ?(-?[\d.]{1,50}) ?\}|(\d)) ?(?:\{ ?([\d.]{1,50}) ?\}|(\d))"
)
_SIGNS = {
    r"\\(?:SI|qty|num)\{([^{}]{1,50})\}(?:\{\\?([a-z/^\d]{1,30})\})?": r"\1 \2",
    r" ?\^ ?\{? ?\\circ(?: ?\})?|\\degree\b": "°",
    r" ?\\approx ?": " ≈ ",
    r"\\mu ?": "μ",
    r"\b([ck]?m)([sh])(?=\^\{?-)": r"\1 \2",  # ms^-1 is metres per second
    r"\\Omega\b": "Ω",
    r"(?<=[a-zA-Z]) ?\\cdot ?(?=[a-zA-Z])": "·",
}
_TIMES_TEN = re.compile(r"(?<=\d) ?(?:[x×*·]|\\times|\\cdot) ?10\^[{(]?([-+]?\d{1,3})(?!\d)[})]?")
_PRONOUN_BEFORE = re.compile(r"\b(?:the|this|that|which|each|no|any|every|other) $", re.I)
# "One" is more often an article or a pronoun than a count.
_COUNT_BEFORE = re.compile(
    r"(?:^|[^\w ] ?|(?:\b(?:is|be|only|just|exactly|takes|needs|see|count|has|or)|'s) )$", re.I
)
# A bound or a ± is not an answer. "> 12" at the start is a Markdown quotation.
_BOUND_BEFORE = re.compile(
    r"(?:(?:^|[ (])[<>]=?|\w [<>]=? |(?:[≤≥±]|\\(?:[lg]eq?|pm)) ?|(?:^|\bis )(?:over|under) )$",
    re.I,
)
_BOUND_AFTER = re.compile(r"\+(?! ?[\d(\\])| or (?:more|fewer|less)\b")
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d{1,9}),(?=\d\d?(?!\d|[,.]\d))")
_SPACED_MINUS = re.compile(r"(?:(?<=[$({])|(?<== ))- (?=[\d\\])")
_NONE = re.compile(r"none(?: (?:is|are) left| remains?)?|there are (?:none|no)\b[a-z ]{0,60}", re.I)
_ORDINAL = re.compile(r"(?:the )?(\d{1,9})(?:st|nd|rd|th)(?: [a-z]{1,20})?", re.I | re.A)
_COORDINATES = re.compile(r"\(-?\d{1,4}, ?-?\d{1,2}\)")
_CANONICAL = re.compile(r"(-?\d++(?:\.\d++)?(?:e-?\d{1,3})?)(?:/(\d++(?:\.\d++)?))?(%?)")


def plain_numbers(text: str) -> str:
    """Write LaTeX's fractions, degrees and powers of ten as plain text would."""
    # Bracket a factorial at the end of LaTeX, so that it is not read as an exclamation.
    text = re.sub(r"\b(\d++!)(?= ?(?:\$|\\[)\]]))", r"(\1)", text)
    text = without_latex(_SPACED_MINUS.sub("-", text))
    for latex, sign in _SIGNS.items():
        text = re.sub(latex, sign, text)
    text = _FRACTION.sub(
        lambda m: f"{m[1].strip() + ' ' if m[1] else ''}{m[2] or m[3]}/{m[4] or m[5]}", text
    )
    return _TIMES_TEN.sub(r"e\1", text)


@lru_cache(maxsize=16)  # a parser asks about one sentence several times
def find_numbers(sentence: str) -> list[Mention]:
    mentions = []
    without_cells = _COORDINATES.sub(lambda cell: " " * len(cell[0]), sentence)
    for match in _NUMBER.finditer(_DECIMAL_COMMA.sub(r"\1.", without_cells)):
        before = sentence[max(0, match.start() - 12) : match.start()]
        if match[0].lower() == "one" and not _COUNT_BEFORE.search(before):
            continue
        if match["words"] and (
            _PRONOUN_BEFORE.search(before) or sentence.startswith((" of ", "-"), match.end())
        ):
            continue
        # Its own signs may be operators, as in "9 minus 2" and "20% of 50".
        bare = match.start() + len(match["sign"] or ""), match.end() - len(match["percent"] or "")
        is_value = not any(is_operand(sentence, *span) for span in {match.span(), bare})
        if is_value and as_fraction(value := _canonical(match)) is not None:
            is_bound = _BOUND_BEFORE.search(before) or _BOUND_AFTER.match(sentence, match.end())
            mentions.append(Mention(*match.span(), HEDGED if is_bound else value))
    return mentions


def find_quantities(sentence: str, asked: Unit) -> list[Mention]:
    """The numbers, in the unit asked for. Other units count only if the sentence lacks that one."""
    found: list[tuple[Mention, Unit | None]] = []
    end = 0
    for mention in find_numbers(sentence):
        is_adjacent = bool(found) and sentence[end : mention.start] in (" ", " and ")
        unit, end = unit_at(sentence, mention.end)
        if is_adjacent and unit and (total := _total(*found[-1], mention, unit)):
            mention = Mention(found.pop()[0].start, mention.end, total)
        found.append((mention, unit))
    if any(unit == asked for _, unit in found):
        return [mention for mention, unit in found if unit in (asked, None)]
    return [m._replace(value=converted(m.value, unit or asked, asked)) for m, unit in found]


def _total(first: Mention, larger: Unit | None, second: Mention, unit: Unit) -> str | None:
    """The one quantity in "1 hour 30 minutes", in the smaller unit."""
    factor = ratio(larger, unit) if larger else None
    whole, rest = as_fraction(first.value), as_fraction(second.value)
    if factor is None or whole is None or rest is None or not 0 <= rest < factor or factor <= 1:
        return None
    total = whole * factor + (rest if whole >= 0 else -rest)
    return f"{_decimal(total):f}"


def converted(number: str, given: Unit, asked: Unit) -> str:
    """HEDGED if the dimensions differ. A decimal keeps its significant digits."""
    factor, value = ratio(given, asked), as_fraction(number)
    if factor is None or value is None:
        return HEDGED
    if factor == 1:
        return number
    scale = _decimal(factor).normalize()
    if "/" in number or scale.as_tuple().digits != (1,):
        return f"{_decimal(value * factor):f}"
    return f"{Decimal(number.rstrip('%')) * scale:f}"


def implied_number(reply: str) -> str | None:
    """The number in "none" or "the 3rd column", which count only as a whole answer."""
    phrase = reply.strip(" .\n")
    ordinal = _ORDINAL.fullmatch(phrase)
    return ordinal[1] if ordinal else "0" if _NONE.fullmatch(phrase) else None


def as_fraction(number: str) -> Fraction | None:
    """The exact value of a number as `find_numbers` returns it, ignoring any percent sign."""
    match = _CANONICAL.fullmatch(number)
    if not match or Decimal(match[2] or 1) == 0:
        return None
    # Decimal reads any number of digits, where int refuses more than 4,300.
    return Fraction(Decimal(match[1])) / Fraction(Decimal(match[2] or 1))


def same_integer(given: str, truth: str) -> bool:
    return as_fraction(given) == as_fraction(truth)


def same_number(given: str, truth: str) -> bool:
    """Equal, or one is a valid rounding of the other. 75% is both 75 and 0.75."""
    value, target = as_fraction(given), as_fraction(truth)
    if value is None or target is None:
        return False
    # A whole number, or a short one such as 0.5, is taken to be exact.
    given_tolerance = _tolerance(given, digits=2 if "/" in truth else 3)
    truth_tolerance = _tolerance(truth, digits=2)
    readings = [(Fraction(1), Fraction(1))]
    if given.endswith("%") != truth.endswith("%"):
        hundredth = Fraction(1, 100)
        readings.append((hundredth, Fraction(1)) if "%" in given else (Fraction(1), hundredth))
    return any(
        abs(value * ours - target * theirs)
        <= max(given_tolerance * ours, truth_tolerance * theirs, abs(target * theirs) / 10**12)
        for ours, theirs in readings
    )


def round_alike(given: str, truth: str, decimals: int) -> bool:
    """Equal once both are rounded, with halves going away from zero."""
    value, target = as_fraction(given), as_fraction(truth)
    if value is None or target is None:
        return False
    ours, theirs = (
        int(number * 10**decimals + Fraction(1 if number > 0 else -1, 2))
        for number in (value, target)
    )
    return ours == theirs


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def _tolerance(number: str, digits: int) -> Fraction:
    """Half a unit of the last decimal, if the number has at least `digits` significant ones."""
    if "." not in number or "/" in number:
        return Fraction(0)
    _, significant, exponent = Decimal(number.rstrip("%")).as_tuple()
    return Fraction(10) ** int(exponent) / 2 if len(significant) >= digits else Fraction(0)


def _canonical(match: re.Match[str]) -> str:
    negative = bool(match["sign"])
    if match["top"]:
        top, bottom = match["top"], match["bottom"].lstrip("-")
        negative ^= match["bottom"].startswith("-")
        if match["whole"] and len(top + bottom) < 20:
            top = f"{Decimal(match['whole']) * Decimal(bottom) + Decimal(top):f}"
        number = f"{top}/{bottom}"
    elif match["words"]:
        number = str(_from_words(match["words"]))
        if match["part"]:
            number += f"/{_PARTS.get(match['part'].casefold(), 0)}"
        elif match["half"]:
            number += ".5"
        elif match["decimals"]:
            number += "." + "".join(str(_from_words(word)) for word in match["decimals"].split())
    else:
        value = Decimal(re.sub("[, ]", "", match["digits"]))
        if match["scale"]:
            value = (value * _SCALES.get(match["scale"].casefold(), 1)).normalize()
        number = f"{value:f}" + (f"e{int(match['power'])}" if match["power"] else "")
    return "-" * negative + number + "%" * bool(match["percent"])


def _from_words(words: str) -> int:
    total = group = 0
    for word in re.split("[ -]", words.casefold()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += 1 if word == "a" else NUMBER_WORDS.get(word, 0)
    return total + group
