"""Extracting the answer and its type from a published "Final Answer", where that is unambiguous.

The patterns here only decide whether a wording is safe to parse. `parse_answer` parses it.
"""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from zebra_cot.errors import InputError
from zebra_cot.scoring import parse_answer
from zebra_cot.trace import ANSWER_PREFIX
from zebra_cot.verifiers.answers import score

# A 30x30 ARC grid, the longest bare answer, takes 2,800 characters.
MAX_WORDING = 6_000
# These configs always need a judge: their answers are plans,
# programs, play-outs, or molecules with many valid SMILES.
ALWAYS_OPEN = ("embodied_cot", "robot_planning", "competitive_programming", "chemistry")
# The labels of options that are drawn in the picture, and not listed in the question.
PICTURED_OPTIONS = {"visual_jigsaw": "ABCD", "tetris": "ABCD", "chess": "ABCD", "rpm": "12345678"}
MATHEMATICAL = ("geometry", "physics")
COUNTS_IN_SENTENCES = ("maze", "multi_hop_counting", "graph_algorithms")

_LEAD_IN = re.compile(
    r"(?:the )?(?:(?:correct|right|best|final) )?(?:answer|option|choice|move)(?: is:?|:) ", re.I
)
_OPTION_LINE = re.compile(r"^ {0,4}\(?([A-Z])[:.)] {1,4}(\S.*)$", re.M)
_OPTION = re.compile(r"(?:[Oo]ption )?\(?(\w)\)?(?:[:.)]? \(?(.+?)\)?)?")
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,17}|[1-9]\d{0,2}(?:,\d{3}){1,5})", re.A)
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,17}%?|%)", re.A)
_FRACTION = re.compile(r"-?[1-9]\d{0,8}/[1-9]\d{0,8}", re.A)
_UNIT = re.compile(
    r"(?<=\d) ?(?:°|\^\{?\\circ\}?|degrees|(?:square |cubic )?(?:units?|cm|inches|feet|meters))$"
)
_WRAPPED = re.compile(r"\*\*(.+)\*\*|\$([^$]+)\$|\\\((.+)\\\)|\\boxed\{(.+)\}")
_FORMULA = re.compile(r"(?:[\d+\-*/^(){} .]|\\(?:[dt]?frac|sqrt|pi|cdot)(?![a-z]))++", re.A)
_TWO_NUMBERS = re.compile(r"\d +\d")
_COUNT = re.compile(
    r"(?:There (?:are|is)|It takes|The(?: [a-z-]+){1,9} (?:is|has|contains|takes|requires)"
    r"|The(?: [a-z-]+){1,9} has a(?: total)? [a-z]+ of) \d{1,9}(?: [a-z-]+){0,14}",
    re.A,
)
# Words that qualify the number in a sentence, so that it is not the whole answer.
_QUALIFIER = re.compile(
    r"\b(?:and|or|but|not|no|cannot|than|least|most|more|fewer|less|with|if|each|times|plus|"
    r"one|two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|million|percent|"
    r"up|down|left(?= \w)|(?<=steps )left|right|north|south|east|west)\b"
)
_YES_OR_NO = re.compile(r"(?:yes|no)(?:[,.] [^.\n]{1,200})?", re.I)
_ASKS_FOR_MORE = re.compile(r"\b(?:if (?:so|yes|not)|how|what|which|why)\b", re.I)
_GRID = re.compile(r"(?:Test (?:Input \d )?Output(?: \d)?:\s*)?(\[\s*\[[\d\s,\[\]]*\]\s*\])", re.A)
_CIPHER_TEXT = re.compile(r"(?:(?:En|De)(?:cod|crypt)ed|(?:Cipher|Plain)text): ([A-Z]+)")
_COORDINATES = re.compile(r"Coordinates: (\[\(\d, ?\d\)(?:, ?\(\d, ?\d\))*\])")
_SENTENCE_WORD = re.compile(r"\b(?:is|are|was|were|has|have|it|they|or|and)\b|[\n;]|\. ", re.I)
MAX_PHRASE_WORDS = 4


@dataclass(frozen=True)
class Answer:
    """`bare` is the answer without any sentence around it."""

    bare: str
    type: str
    choices: tuple[str, ...] = ()

    def accepts(self, wording: str) -> bool:
        """Whether a trace that ends with `wording` scores as right."""
        row = {"answer": self.bare, "answer_type": self.type, "choices": self.choices}
        try:
            return score(f"{ANSWER_PREFIX} {wording}", row).correct is not False
        except InputError:
            return False


def infer_answer(config: str, question: str, wording: str) -> Answer:
    if config not in ALWAYS_OPEN and len(wording) <= MAX_WORDING:
        answer = _unambiguous_answer(config, question, _strip_wrapping(wording))
        if answer is not None and answer.accepts(wording):
            return answer
    return Answer(wording, "open")


def _strip_wrapping(wording: str) -> str:
    """The wording without "The answer is", its full stop, and emphasis or math around it all."""
    lead_in = _LEAD_IN.match(wording)
    core = wording[lead_in.end() if lead_in else 0 :].removesuffix(".")
    for _ in range(3):
        if wrapped := _WRAPPED.fullmatch(core):
            core = next(filter(None, wrapped.groups())).strip()
    return core


def _unambiguous_answer(config: str, question: str, core: str) -> Answer | None:
    if choices := _listed_options(question) or tuple(PICTURED_OPTIONS.get(config, "")):
        named = _named_option(core, choices)
        letter = parse_answer(named, "choice", choices) if named else None
        if letter is None:
            return None
        # RPM's pictures number their options, so the answer is a number and not a letter.
        bare = choices[ascii_uppercase.index(letter)] if config == "rpm" else letter
        return Answer(bare, "choice", choices)
    if config == "geometry":
        core = _UNIT.sub("", core)
    text, answer_type = _parsable_part(config, question, core)
    if answer_type != "open":
        parsed = parse_answer(text, answer_type)
        return Answer(parsed, answer_type) if parsed else None
    # A short phrase read from a picture is kept as written.
    return Answer(core, "text") if config == "visual_search" and _is_phrase(core) else None


def _parsable_part(config: str, question: str, core: str) -> tuple[str, str]:
    """The part of `core` that holds the answer, and the type to read it as."""
    if _INTEGER.fullmatch(core):
        return core, "integer"
    if _DECIMAL.fullmatch(core) or (config in MATHEMATICAL and _FRACTION.fullmatch(core)):
        return core, "number"
    if config in MATHEMATICAL and _FORMULA.fullmatch(core) and not _TWO_NUMBERS.search(core):
        return core, "expression"
    if _YES_OR_NO.fullmatch(core) and (core.isalpha() or not _ASKS_FOR_MORE.search(question)):
        return core, "text"
    if (grid := _GRID.fullmatch(core)) and (config == "arc_agi" or core.startswith("Test")):
        return grid[1], "grid"
    if message := _CIPHER_TEXT.fullmatch(core):
        return message[1], "text"
    if config == "ciphers" and (coordinates := _COORDINATES.fullmatch(core)):
        return coordinates[1], "list"
    if config in COUNTS_IN_SENTENCES and _COUNT.fullmatch(core) and not _QUALIFIER.search(core):
        return core, "integer"
    return core, "open"


def _listed_options(question: str) -> tuple[str, ...]:
    lines = _OPTION_LINE.findall(question)
    letters = "".join(letter for letter, _ in lines)
    in_order = len(lines) > 1 and ascii_uppercase.startswith(letters)
    return tuple(text.strip() for _, text in lines) if in_order else ()


def _named_option(core: str, choices: tuple[str, ...]) -> str | None:
    """The option's label or text, if `core` names one option and says nothing else."""
    if choices.count(core) == 1:
        return core
    if not (match := _OPTION.fullmatch(core)):
        return None
    label, text = match.groups()
    by_letter = dict(zip(ascii_uppercase, choices, strict=False))
    if label in by_letter:
        return label if text in (None, by_letter[label]) else None
    return label if label in choices and text is None else None


def _is_phrase(core: str) -> bool:
    return len(core.split()) <= MAX_PHRASE_WORDS and not _SENTENCE_WORD.search(core)
