"""Parsing a bank item's answer and options, undoing a spreadsheet's number formatting."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from zebra_cot.builders.refine.structure.bank_cells import Cells, split_list, text_of
from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.io.rejects import UnusableError
from zebra_cot.scoring.markers import last_box

_NO_VALUE = re.compile(r"nan|null|#?n/a|#[A-Z/0]{3,7}[!?]|-|\?|tbd|todo", re.I)
# A number as any locale writes it.
_BARE_NUMBER = re.compile(
    r"([-−+]?)(\d{1,20}(?:[.,]\d{1,20}|[ '’]\d{3}(?!\d)){0,7})(e[-+]?\d{1,2})?", re.I
)
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
_ACCOUNTING_NEGATIVE = re.compile(r"\( ?(\d[\d.,]{0,30}) ?\)|(\d[\d.,]{0,30})[-−]")
_NEGATIVE = re.compile(rf"(?<![\w)])[-−–]({_NUMBER.pattern})")
_OPTION_LABEL = re.compile(r"\(?([A-Za-z])[:.)]\s+")
_RUN_TOGETHER = "choices cannot be told apart"


def answer_wording(written: str, solution: str) -> str:
    """The answer's cell, or else the solution's last \\boxed{}."""
    wording = last_box(solution) if not written or _NO_VALUE.fullmatch(written) else written
    if not wording:
        raise UnusableError("has no answer", "fill in `answer`, or put it in \\boxed{}")
    # Only full-width forms are folded, since NFKC would also turn 10² into 102.
    wording = re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), wording)
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(wording):
        return _accounting_negative(wording, negative[1] or negative[2], solution)
    if not (number := _BARE_NUMBER.fullmatch(wording)):
        return wording
    sign, digits, exponent = number.groups("")
    return sign.replace("−", "-") + _number_as_in_solution(digits, exponent, solution)


def _accounting_negative(wording: str, digits: str, solution: str) -> str:
    """Accounting writes -2 as (2). That may also be a label or a point, so check the solution."""
    is_point = wording.startswith("(") and "," in digits
    if not (is_point and wording in solution.replace(" ", "")):
        negatives = " ".join(_NEGATIVE.findall(solution))
        with suppress(UnusableError):
            value = _decimal_value(_number_as_in_solution(digits, "", negatives), "", ".")
            for stated in negatives.replace(",", "").split():
                if value == Decimal(stated):
                    return f"-{stated}"
    if is_point:
        return wording
    raise UnusableError("answer's sign is ambiguous", f"write {wording} as -{digits} or {digits}")


def _number_as_in_solution(digits: str, exponent: str, solution: str) -> str:
    """A spreadsheet may have turned 4.9 into 4,9 or 4.9E+00. The solution's text shows which."""
    if not exponent and re.search(rf"(?<![\d.,]){re.escape(digits)}(?![.,]?\d)", solution):
        return digits.replace(",", "") if re.fullmatch(r"[\d,]+\.\d+", digits) else digits
    stated = {Decimal(it.replace(",", "")): it.replace(",", "") for it in _NUMBER.findall(solution)}
    with_point, with_comma = (_decimal_value(digits, exponent, mark) for mark in ".,")
    readings = {value for value in (with_point, with_comma) if value is not None}
    found = readings & stated.keys()
    if "," not in digits and (with_point in found or not found):
        # A data frame writes 12 as 12.0. Any other trailing zero is a significant figure.
        if found and (exponent or digits.endswith(".0")):
            return stated[found.pop()]
        is_code = not found and re.fullmatch(r"0\d+", digits)  # such as the bits 0110
        return digits + exponent if with_point is None or is_code else f"{with_point:f}"
    if len(found) == 1 and ("," in digits or with_point is None):
        return stated[found.pop()]
    raise UnusableError(
        "answer's decimal mark is ambiguous", f"write {digits}{exponent} as the solution does"
    )


def _decimal_value(digits: str, exponent: str, mark: str) -> Decimal | None:
    """The value if `mark` is the decimal mark, or None if the other marks then make no sense."""
    whole, _, decimals = digits.partition(mark)
    if re.fullmatch(r"\d+|[1-9]\d{0,2}(?:\D\d{3})+", whole) and not re.search(r"\D", decimals):
        return Decimal(re.sub(r"\D", "", whole) + f".{decimals}{exponent}")
    return None


def options_of(cells: Cells) -> tuple[str, ...]:
    options = cells["choices"]
    if len(options) == 1:
        options = _split_options(options[0])
    if not options:
        options = [text_of(cells, f"choice_{letter}") for letter in OPTION_LETTERS]
    while options and not options[-1]:
        options = options[:-1]
    if options and not (all(options) and 2 <= len(options) <= len(OPTION_LETTERS)):
        detail = f"give 2 to {len(OPTION_LETTERS)} with no gap, as a list or with | between them"
        raise UnusableError(_RUN_TOGETHER, detail)
    labels = [_OPTION_LABEL.match(option) for option in options]
    if OPTION_LETTERS.startswith("".join(label[1].upper() if label else "?" for label in labels)):
        options = [_OPTION_LABEL.sub("", option, count=1) for option in options]
    return tuple(options)


def _split_options(cell: str) -> list[str]:
    """With mixed separators, a bar may be mathematics, as in |x| or P(A|B), so it is refused."""
    options = split_list(cell, "\n|;")
    marks = set(re.findall(r" ?\| ?|(?<!\\);", cell))
    is_split_at_bars = "|" in cell and not any("|" in option for option in options)
    if is_split_at_bars and len(marks) > 1:
        raise UnusableError(_RUN_TOGETHER, "give a list, or each option on a line of its own")
    return options


def chosen_letter(wording: str, options: Sequence[str]) -> str:
    """A small number could be an option's text, or its index counted from 0 or from 1."""
    letters = {
        letter
        for letter, option in zip(OPTION_LETTERS, options, strict=False)
        if wording.casefold() == option.casefold()
        or re.fullmatch(rf"\(?{letter}[:.)]?(?:\s+{re.escape(option)})?", wording, re.I)
    }
    if len(letters) != 1 or wording in map(str, range(len(options) + 1)):
        detail = f"write {wording!r:.40} as an option's letter"
        raise UnusableError("answer does not name one of the choices", detail)
    return letters.pop()


def lists_options(question: str, options: Sequence[str]) -> bool:
    return all(
        re.search(rf"\b{letter}[:.)]\s*{re.escape(option)}", question)
        for letter, option in zip(OPTION_LETTERS, options, strict=False)
    )
