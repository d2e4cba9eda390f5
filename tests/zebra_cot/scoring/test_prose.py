"""Verdicts in plain prose, and prose that gives none. The expected readings are model-labelled."""

import pytest

from tests.zebra_cot.scoring.support import LETTERS, verdict
from zebra_cot import score
from zebra_cot.scoring import extract_answer

IMAGES = ["the second image", "the third image"]
BOXES = ["Box A", "Box B"]
CLOSER = ["A is closer", "B is closer"]
SIDES = ["left", "right"]
YES_NO = ["Yes", "No"]
ANGLES = ["25°", "40°", "55°"]


@pytest.mark.parametrize(
    ("choices", "reply", "letter"),
    [
        (
            LETTERS,
            "A has a gap. B is too tall.\n\nOverall, option D looks the most plausible.",
            "D",
        ),
        (LETTERS, "Figure A has a dot. Figure B has two. Hence figure B completes the row.", "B"),
        (LETTERS, "Tower A is taller than tower D.", "A"),
        (LETTERS, "Compared with B, shape C is closer to the target.", "C"),
        (LETTERS, "Final Answer: (B) A and D turn clockwise", "B"),
        (LETTERS, "Shape A has more sides. Shape B has a hole. Shape C is shaded.", None),
        (LETTERS, "Option A seems best at first. Option B has a hole.", None),
        (LETTERS, "Option A fits best. However, it leaves a gap. Option B has none.", None),
        (LETTERS, "Option A fits best. Option B has a hole. So option C is the one.", "C"),
        (LETTERS, "Option A fits best. Option B has a hole. Option C fits better.", None),
        (LETTERS, "C has a hole. Option A or option B is the most likely.", None),
        (LETTERS, "A matches the first panel. B matches the second. D is new.", None),
        (LETTERS, "If A fits best, then B is wrong. C has a dot.", None),
        (LETTERS, "One might think option A is the best. It is option C.", "C"),
        (LETTERS, "Final Answer: (A) or (B)", None),
        (LETTERS, "Final Answer: (A), (B)", None),
        (LETTERS, "Final Answer: (A) and (C)", None),
        (IMAGES, "The second image matches the wall. The third image shows a field.", "A"),
        (IMAGES, "The second image is less similar. The third image shows the same cat.", "B"),
        (IMAGES, "The second image shows a barn. The third image shows a tractor.", None),
        (IMAGES, "The second image has a more cluttered desk. The third image has a cat.", None),
        (BOXES, "Box A hugs the dog more closely, while Box B cuts off its tail.", "A"),
        (BOXES, "Box A is less accurate than Box B.", None),
        (BOXES, "Box A fits worse than Box B.", None),
        (BOXES, "Box A covers the dog less tightly than Box B.", None),
        (CLOSER, "Point A is closer to us than point B.", "A"),
        (CLOSER, "Point A is farther from us than point B.", None),
        (CLOSER, "Point B is further away.", None),
        (CLOSER, "Point A is not closer than point B.", None),
        (SIDES, "It moves left. This is clear because the door slides to the right.", "A"),
        (YES_NO, "No, it is not.", "B"),
        (YES_NO, "There is no way to tell without the figure.", None),
        (YES_NO, "I see no image in your message. Please upload it.", None),
        (YES_NO, "Yes, since there is no cycle.", "A"),
        (["3", "cannot be determined"], "It cannot be determined.", "B"),
        (ANGLES, "\\boxed{40}", "B"),
        (ANGLES, "The answer is (A).\nGiven: y = 55°", "A"),
        (ANGLES, "Final Answer: x = 40 degrees", "B"),
        (ANGLES, "Final Answer: 55° - 15° = 40°", "B"),
        (ANGLES, "Final Answer: 55° - 25°", None),
        (["2", "4", "8"], "\\boxed{4\\pi}", None),
        (["2", "4", "8"], "\\boxed{\\sqrt[3]{8}}", None),
        (["2\\pi", "3\\pi"], "\\boxed{\\frac{2\\pi}{3}}", None),
        (["√{5}", "\\frac{3√{5}}{2}"], "\\boxed{\\dfrac{3\\sqrt{5}}{2}}", "B"),
        (["5 cm", "5 m", "50 cm"], "Final Answer: 0.5 m", "C"),
        (["5 cm", "7 cm"], "Final Answer: 5 km", None),
        (["(b)", "(a)"], "Final Answer: (A)", "A"),
        (["(b)", "(a)"], "Final Answer: (a)", "B"),
    ],
)
def test_options(choices, reply, letter):
    assert extract_answer(reply, "choice", choices) == letter


@pytest.mark.parametrize("reply", ["18", "Final Answer: 18", "C", "(D) 18", "\\boxed{18.0}"])
def test_an_option_that_is_listed_twice_is_right_under_either_letter_or_its_text(reply):
    assert verdict(reply, "C", "choice", ["9", "12", "18", "18"]).correct


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("Rain was heaviest in **1998**, with 80 mm.\n\nIn 1997 it reached 61.", "1998"),
        ("The gap comes to **14**.\n\nName | Score\n--- | ---\nAda | 20\nBo | 6", "14"),
        ("There are 4 bars over the line.\n\n- red: 7\n- blue: 9", "4"),
        ("There are 4 red ones.\n\n- blue: 7\n- total: 11", "11"),
        ("There are 9 fruits: 4 pears, 3 figs and 2 plums.", "9"),
        ("I see 3 cubes and 2 cones. Thus the shelf holds 5 things.", "5"),
        ("The radius measures **5**.\n\nSo 3 circles cover 235 tiles.", None),
        ("It cannot be **5**, with 3 left over from 20.", None),
        ("**4** and **6** both appear, among 9 values.", None),
        ("At most 7 trains can get through.", "7"),
        ("At least 4 moves are needed.", "4"),
        ("Final Answer: at most 7", None),
        ("Final Answer: greater than 7", None),
        ("The answer is 6!", "6"),
        ("So it is 6!", "6"),
        ("So 5! = 120.", "120"),
        ("The range is 9 - (-3) = 12.", "12"),
        ("Final Answer: 46 cm - 10 cm = 36 cm", "36"),
        ("Final Answer: 8\n\nHere is why this is the answer:\n1. Count.\n2. Add.", "8"),
        ("Final Answer: 8\n\nSteps to the final answer:\n1. Count.\n2. Add.", "8"),
        ("\\boxed{8}\n\nThe final answer is consistent with the 3 clues.", "8"),
        ("Here is the answer: 8", "8"),
        ("Final Answer: 8\n\nQuestion: And 2 + 3?\nFinal Answer: 5", "8"),
        ("Question: How many?\nAnswer: 8", "8"),
        ("I can't assist with naming the 2 people.", None),
        ("There is no image attached, so the 3 bars are unknown.", None),
        ("I cannot see the image. A chart like this often has 5 bars.", None),
        ("If there were 5 crates, that would do.", None),
        ("With 5 crates shown, there is not enough information.", None),
    ],
)
def test_numbers(reply, number):
    assert extract_answer(reply, "integer") == number


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("◁think▷", "◁/think▷"),
        ("[THINK]", "[/THINK]"),
        ("<seed:think>", "</seed:think>"),
        ("<Thinking>", "</Thinking>"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|channel|>final<|message|>"),
    ],
)
def test_a_guess_among_any_models_thoughts_is_no_answer(opening, closing):
    thought = f"{opening}The answer is B."
    assert extract_answer(f"{thought}{closing}D", "choice", LETTERS) == "D"
    assert extract_answer(f"{thought}{closing}", "choice", LETTERS) is None
    assert extract_answer(thought, "choice", LETTERS) is None


@pytest.mark.parametrize("answer_type", ["list", "set"])
@pytest.mark.parametrize(
    "reply",
    [
        "The graph shows the results of a survey of pupils, teachers and parents.",
        "The graph shows the results of a survey.",
        "Final Answer: The chart is a summary of the sales in each region",
        "Sales rose over the years, and then they fell in the spring.",
        "I would need a sharper picture.",
    ],
)
def test_prose_is_not_a_list(reply, answer_type):
    assert verdict(reply, "oak, elm", answer_type).route == "unparsed"


@pytest.mark.parametrize("reply", ["The graph shows population growth.", "Sales rose, then fell."])
def test_words_are_not_a_list_of_numbers(reply):
    assert verdict(reply, "[2014, 2016]", "list").route == "unparsed"


def test_a_list_of_long_phrases_is_read_where_it_is_announced():
    steps = "open the door, go to the sink"
    assert verdict(f"The steps are: {steps}", steps, "list").correct


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("The left pile has 3, so there are 12", None),
        ("12", None),
        ("The answer is 12. Let me check that, since", None),
        ("Final Answer: 12", None),
        ("Final Answer: 12.", None),
        ("<answer>12", None),
        ("\\boxed{12", None),
        ("Final Answer: 12\nTo check, 3 times", "12"),
        ("Final Answer: 12. To check", "12"),
        ("So \\boxed{12}", "12"),
        ("<answer>12</answer> Now", "12"),
        ("<think>So \\boxed{12}. But", None),
        ("<think>It is 12.<answer>12</answer> Now", "12"),
        ("Final Answer: 12\nWait, that is wrong, because the", None),
    ],
)
def test_a_reply_that_was_cut_off_needs_a_whole_marked_answer(reply, number):
    row = {"answer": "12", "answer_type": "integer"}
    assert score(reply, row, truncated=True).extracted == number


def test_an_open_reply_that_was_cut_off_needs_no_judge():
    row = {"answer": "Walk.", "answer_type": "open"}
    assert score("Perhaps I walk, or", row, truncated=True).correct is False
    assert score("Final Answer: Run.\nFor", row, truncated=True).route == "open"
