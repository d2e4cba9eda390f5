"""What holds for every answer, however a reply dresses it up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.zebra_cot.scoring.test_score import PIECES
from zebra_cot.scoring import extract_answer
from zebra_cot.scoring.answer_types.numbers import as_fraction

CHOICES = ["ash", "birch", "cedar", "yew"]
STATEMENTS = ["Final Answer: {}", "<answer>{}</answer>", "\\boxed{{{}}}", "The answer is {}."]

scraps = st.sampled_from(PIECES) | st.text(max_size=2)
thoughts = st.lists(scraps.filter(lambda scrap: "think>" not in scrap), max_size=12).map("".join)
answers = st.one_of(
    st.tuples(st.just("integer"), st.integers().map(str)),
    st.tuples(st.just("number"), st.decimals(-999, 999, places=2).filter(bool).map(str)),
    st.tuples(st.just("choice"), st.sampled_from("ABCD")),
    st.tuples(st.just("text"), st.sampled_from(["yes", "no"])),
)


@given(thoughts, st.sampled_from(STATEMENTS), answers)
def test_a_stated_answer_is_found_after_any_thinking(thought, statement, typed):
    answer_type, answer = typed
    reply = f"<think>{thought}</think>\n{statement.format(answer)}"
    assert extract_answer(reply, answer_type, CHOICES) == answer


INNER = ["{}", "\\text{{{}}}", "\\mathbf{{{}}}", "\\underline{{{}}}", "\\color{{red}}{{{}}}"]
MATH = ["{}", "${}$", "\\({}\\)", "\\[ {} \\]", "$${}$$", "\\boxed{{{}}}"]
OUTER = ["{}", "**{}**", "*{}*", "`{}`", "<b>{}</b>", '"{}"', "({})", " {}\u200b"]
PLACES = [*STATEMENTS[:2], STATEMENTS[3], "{}", "<|begin_of_box|>{}<|end_of_box|>"]


@settings(max_examples=300)
@given(answers, st.tuples(*map(st.sampled_from, (INNER, MATH, OUTER, PLACES))))
def test_wrappers_never_change_a_value(typed, wrappers):
    answer_type, reply = typed
    for wrapper in wrappers:
        reply = wrapper.format(reply)
    assert extract_answer(reply, answer_type, CHOICES) == typed[1], reply


FORMULAS = [
    *(f"A{unit}{sign}B{unit}" for unit in ("", "°", "%", " cm") for sign in (" + ", " − ", "×")),
    *(f"A {sign} B" for sign in ("\\cdot", "\\times", "\\div", "*", "÷", "plus", "minus", "times")),
    *("A^B", "A^{B}", "A^{-B}", "A(B)", "(A + B)", "(A)(B)", "A - (-B)", "A - x", "x - A", "A + n"),
    *("\\sqrt{A}", "\\sqrt[B]{A}", "√A", "∛A", "\\sqrt A", "A\\sqrt{B}", "A\\pi", "Aπ", "Ax", "An"),
    *("\\frac{A}{\\pi}", "\\frac{A + 1}{B}", "\\frac{x}{A}", "\\binom{A}{B}", "C(A, B)", "f(A)"),
    *("\\log_B A", "\\log_{B}(A)", "\\ln A", "\\sin A°", "A\\cos B°", "e^{A}", "0.\\overline{A}"),
    *("\\lfloor A.5 \\rfloor", "|-A|", "$A!$", "A! + B", "A squared", "the square root of A"),
    *("A% of B", "half of A", "A:B", "A^\\circ - B^\\circ", "A \\bmod B"),
]


@pytest.mark.parametrize("formula", FORMULAS)
@settings(max_examples=8)
@given(st.integers(2, 400), st.integers(2, 400), st.sampled_from([*STATEMENTS, "So it is {}."]))
def test_no_operand_of_a_formula_is_taken_for_its_value(formula, a, b, statement):
    written = formula.replace("A", str(a)).replace("B", str(b))
    read = extract_answer(statement.format(written), "number")
    assert read is None or as_fraction(read) is None, written
    assert extract_answer(statement.format(f"{written} = 777"), "number") == "777", written
    options = [str(a), str(b + 400 * (a == b))]
    assert extract_answer(statement.format(written), "choice", options) is None, written
