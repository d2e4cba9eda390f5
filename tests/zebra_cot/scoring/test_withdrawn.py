"""Values that a reply takes back or names in passing. The expected readings are model-labelled."""

import time

import pytest

from tests.zebra_cot.scoring.support import LETTERS, verdict
from zebra_cot.scoring import extract_answer


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The answer is A. Wait, that's wrong: A is mirrored. It should be C.", "C"),
        ("Final Answer: A\n\nActually, on reflection, it's D.", "D"),
        ("The answer is B. No wait, B is wrong.", None),
        ("Answer: C\n\nWait, let me check option A. No, it has a hole. So C stands.", "C"),
        ("One might think the answer is A. However, D is the only one with three dots.", "D"),
        ("The answer is C. A common wrong answer is B.", "C"),
        ("<unused94>thought\nMaybe the answer is A.<unused95>C", "C"),
        ("I'm unable to see option D in the picture.", None),
        ("Option B can be eliminated first.", None),
        ("Option C is the most unlikely.", None),
        ("Option A almost matches.", None),
        ("Option A almost certainly matches.", "A"),
        ("A has a gap and B has a hole. I lean towards C.", "C"),
        ("Answer: N/A", None),
        ("The answer is B. Wait, B has a hole. Therefore C.", None),
        ("Answer: B. Actually A is mirrored too, so A is out.", "B"),
        ("Option C has no gaps and continues the pattern.", "C"),
        ("D\n\nCan you provide the next one?", "D"),
    ],
)
def test_options(reply, letter):
    assert extract_answer(reply, "choice", LETTERS) == letter


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("The answer is 12. Oops, I miscounted: 13.", "13"),
        ("\\boxed{8}\n\nWait, I forgot the corner cell. That makes 9.", "9"),
        ("\\boxed{8}\n\nWait, I forgot the corner cell.", None),
        ("\\boxed{8}\n\nWait, let me check the top row: 3 + 2 = 5.", "8"),
        ("The student's answer is 10, which is incorrect. The total is 12.", "12"),
        ("The answer is 6 if diagonals count, and 8 otherwise.", None),
        ("The answer is 6 if we count the 2 diagonals.", "6"),
        ("The answer is 10. But wait, two of them are hidden, so there are 12.", None),
        ("With no overlap they pay 18.", "18"),
        ("3 on top and 4 below and that makes 7.", "7"),
        ("The chart has no data for 2019.", None),
        ("The number of cubes that are not red is 3.", "3"),
        ("Red has no drop that makes four. Yellow wins by starting in column 6.", None),
        ("The image is too blurry to count row 3.", None),
        ("I see only 1 image. Please re-upload the other.", None),
    ],
)
def test_numbers(reply, number):
    assert extract_answer(reply, "integer") == number


@pytest.mark.parametrize(
    ("reply", "word"),
    [
        ("Yes... actually no, F is isolated.", "no"),
        ("Yes, I'd be happy to help! Could you share the graph?", None),
        ("If the edge is directed, no; otherwise yes.", None),
    ],
)
def test_yes_or_no(reply, word):
    assert verdict(reply, "yes", "text").extracted == word


def test_a_verdict_in_a_negative_clause_names_no_option():
    assert extract_answer("The camera is not moving left.", "choice", ["left", "right"]) is None


@pytest.mark.parametrize(
    ("reply", "answer", "answer_type"),
    [("The answer is ∛27", "3", "integer"), ("It's a mug.", "mug", "text")],
)
def test_other_spellings(reply, answer, answer_type):
    assert verdict(reply, answer, answer_type).correct


def test_a_model_that_repeats_its_verdict_is_read_quickly():
    start = time.process_time()
    assert extract_answer("B is better. " * 1500, "choice", LETTERS) == "B"
    assert time.process_time() - start < 5
