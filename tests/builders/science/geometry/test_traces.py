import json
import re
from fractions import Fraction

import pytest

from tests.builders.science.geometry.checkers import measure
from tests.builders.science.solutions import crowded_labels, problem_labels, sums, words
from zebra_cot import score
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.science.geometry.base import ALPHABETS

TASKS = {task.name: task for task in tasks_of("geometry")}
LETTERED = ["angle_chasing", "circle_theorems", "similar_triangles"]
# A name, perhaps a sum, and the value at the end of it.
CLAIM = re.compile(r"\b([A-Z]{2,3}) = (?:[^A-Za-z,.]+ = )?([\d/]+)°?(?=[,.]| and)")


def told(name):
    """Each problem's whole text, and a function that measures what the text names."""
    for state, question, thoughts in words(TASKS[name]):
        letters = str.maketrans(state["letters"], ALPHABETS[0])
        yield (
            " ".join([question, *thoughts]),
            lambda n, s=state, t=letters: measure(s, n.translate(t)),
        )


@pytest.mark.parametrize("name", TASKS)
def test_every_sum_is_right(name):
    for _, _, thoughts in words(TASKS[name]):
        found = list(sums(thoughts))
        assert found
        assert not [text for text, left, right in found if abs(left - right) > 1e-9]


@pytest.mark.parametrize("name", LETTERED)
def test_every_stated_angle_and_length_is_as_drawn(name):
    claims = [(size(it), value) for text, size in told(name) for it, value in CLAIM.findall(text)]
    assert len(claims) > 75
    assert all(drawn == pytest.approx(float(Fraction(value))) for drawn, value in claims)


@pytest.mark.parametrize("name", TASKS)
def test_relettering_changes_every_point_and_no_word(name):
    openings = set()
    for state, question, thoughts in words(TASKS[name]):
        for text in (question, *thoughts):
            opening = r"(?:^|(?<=[.?] ))[A-Z] [a-z]+"
            openings |= {found for found in re.findall(opening, text) if found[0] != "I"}
            names = re.findall(r"\b[A-Z]+\b", re.sub(opening, "", text))
            assert set("".join(names)) <= {*state.get("letters", ""), "O", "I"}
    assert openings == ({"A chord"} if name == "circle_theorems" else set())


def test_triangles_called_similar_are_so_corner_for_corner():
    for text, size in told("similar_triangles"):
        pairs = re.findall(r"triangles? (\w{3}) (?:and|is a scaled copy of triangle) (\w{3})", text)
        assert pairs
        for one, other in pairs:
            assert size(one) == pytest.approx(size(other))
            assert size(one[1:] + one[0]) == pytest.approx(size(other[1:] + other[0]))


def test_sides_called_equal_and_rays_called_bisectors_are_so():
    pairs = []
    for text, size in told("angle_chasing"):
        pairs += [(size(a), size(b)) for a, b in re.findall(r"\b([A-Z]{2}) = ([A-Z]{2})\b", text)]
        for ray, angle in re.findall(r"(\w\w) bisects ∠(\w{3})", text):
            pairs.append((2 * size(angle[:2] + ray[1]), size(angle)))
    assert len(pairs) > 20
    assert all(one == pytest.approx(other) for one, other in pairs)


@pytest.mark.parametrize("name", LETTERED)
def test_the_givens_are_in_the_picture_and_not_the_text(name):
    for state, question, _ in words(TASKS[name])[::15]:
        assert not re.search(r"\d", question)
        shown = [text.rstrip("°") for text in problem_labels(TASKS[name], state)]
        assert sorted(filter(str.isdigit, shown)) == sorted(map(str, state["givens"].values()))


@pytest.mark.parametrize("name", TASKS)
def test_labels_are_clear_of_lines_and_of_each_other(name):
    assert not crowded_labels(TASKS[name], 2)


@pytest.mark.parametrize(
    ("answer_type", "answer", "right", "wrong"),
    [
        ("integer", "43", "x = 43°", "137°"),
        ("number", "37/3", r"$\frac{37}{3}$", "12"),
        ("expression", r"166 + 33\pi/4", "166 + 8.25π", "166 − 33π/4"),
        ("expression", r"2\sqrt{754}", "√3016", "2√753"),
    ],
)
def test_replies_are_graded_as_models_write_them(answer_type, answer, right, wrong):
    row = {"answer": answer, "answer_type": answer_type}
    assert score(f"Final Answer: {right}", row).correct
    assert not score(f"Final Answer: {wrong}", row).correct


def test_a_decimal_counts_as_an_exact_fraction_only_if_it_is_one():
    task, verdicts = TASKS["similar_triangles"], set()
    for state, _, _ in words(task):
        exact = Fraction(task.answer(state))
        row = {"task": task.name, "state": json.dumps(state), "answer_type": "number"}
        row["answer"] = str(exact)
        assert score(f"Final Answer: {2 * exact.numerator}/{2 * exact.denominator}", row).correct
        verdict = score(f"Final Answer: {float(exact):.2f}", row).correct
        assert verdict is (100 % exact.denominator == 0)
        verdicts.add(verdict)
    assert verdicts == {True, False}
