"""The thoughts' claims against the state, and against what the pictures really show."""

import json
import re
from collections import Counter

import numpy as np
import pytest

from tests.builders.visual_2d.support import task_named, told
from zebra_cot import score
from zebra_cot.builders.drawing import COLOURS, label_boxes
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.visual_2d.sprites import PAINTS
from zebra_cot.builders.visual_2d.visual_search.base import MARKER

PLACE = r"(?:top|middle|bottom) (?:left|centre|right)|centre"


def traces(name, count=3, size=256):
    return told(task_named("visual_search", name), count, size)


def marked_box(picture):
    ys, xs = np.nonzero((np.asarray(picture) == MARKER).all(-1))
    return xs.min(), ys.min(), xs.max(), ys.max()


def framed_labels(picture):
    left, top, right, bottom = marked_box(picture)
    return [
        text
        for text, (x1, y1, x2, y2) in label_boxes(picture)
        if left < x1 and x2 < right and top < y1 and y2 < bottom
    ]


def framed_paint(picture):
    pixels = np.asarray(picture.crop(marked_box(picture)))
    return max(PAINTS, key=lambda paint: (pixels == COLOURS[paint]).all(-1).sum())


@pytest.mark.parametrize("name", ["read_chart", "read_form", "read_receipt", "read_table"])
def test_the_last_close_up_frames_what_is_read_and_the_question_shows_it_too(name):
    task = task_named("visual_search", name)
    for state, explanation, thoughts in traces(name, 2, 512):
        gap = re.search(r"shows (\d+)|reads (\d+)", thoughts[-1]) if "gap" in thoughts[-1] else None
        read = gap[1] or gap[2] if gap else task.answer(state)
        assert read in " ".join(framed_labels(explanation.steps[-2])).split()
        assert read in " ".join(text for text, _ in label_boxes(explanation.question[0])).split()
        heights = [
            max(box[3] - box[1] for text, box in label_boxes(picture) if read in text.split())
            for picture in (explanation.question[0], explanation.steps[-2])
        ]
        assert heights[0] <= 10
        assert heights[1] >= 1.7 * heights[0]


@pytest.mark.parametrize("name", ["read_chart", "read_form", "read_table", "spot_relation"])
def test_a_box_lies_where_the_thought_says(name):
    checked = 0
    for _, explanation, _ in traces(name, 2):
        steps = explanation.steps
        for before, picture, after in zip(steps[::4], steps[1::4], steps[2::4], strict=False):
            claim = before if "box" in before.rpartition(". ")[2] else after
            place = re.findall(rf"(?:at|in) the ({PLACE})", claim)[-1]
            left, top, right, bottom = marked_box(picture)
            column = 0 if "left" in place else 2 if "right" in place else 1
            row = 0 if "top" in place else 2 if "bottom" in place else 1
            assert abs((left + right) / 512 * 3 - column - 0.5) < 0.6
            assert abs((top + bottom) / 512 * 3 - row - 0.5) < 0.6
            checked += 1
    assert checked == 12


def test_chart_thoughts_quote_the_data():
    for state, _, thoughts in traces("read_chart"):
        text, months = " ".join(thoughts), state["months"]
        data = {c["town"]: dict(zip(months, c["values"], strict=True)) for c in state["charts"]}
        reads = re.findall(r"In the (\w+) chart, the label for (\w+) reads (\d+)", text)
        reads += [
            (t, m, v) for m, t, v in re.findall(r"For (\w+), the (\w+) chart shows (\d+)", text)
        ]
        assert {town for town, _, _ in reads} == set(state["towns"])
        assert all(data[town][month] == int(value) for town, month, value in reads)
        if "extreme" in state:
            ranked = sorted(data[state["extreme"]["town"]].items(), key=lambda item: item[1])
            two = ranked[:-3:-1] if "highest" in thoughts[2] else ranked[:2]
            assert {(m, int(v)) for m, v in re.findall(r"(\w+) \((\d+)\)", text)} == set(two)
            assert f"So the month is {two[0][0]}." in text
            assert abs(two[0][1] - two[1][1]) <= 6


def test_table_thoughts_quote_the_rows():
    for state, explanation, thoughts in traces("read_table"):
        rows, text = {row[0]: row for row in state["rows"]}, " ".join(thoughts)
        claims = re.findall(r"(\w+) \((\w+)\).*?(third|last) column.*?(?:reads|has) (\w+)", text)
        assert len(claims) == state["hops"] + 1
        for code, name, column, value in claims:
            assert (name, value) == (rows[code][1], str(rows[code][2 if column == "third" else 3]))
        assert set(re.findall(r"also has (\w+)", text)) <= set(rows)
        for close_up in explanation.steps[3:-2:4]:
            assert claims[-1][3] not in [label for label, _ in label_boxes(close_up)]


def test_receipt_thoughts_quote_the_receipts():
    for state, _, thoughts in traces("read_receipt"):
        receipts, text = {r["shop"]: r for r in state["receipts"]}, " ".join(thoughts)
        if "same_day_as" in state:
            shop, date = re.search(r"The (\w+ \w+) receipt is indeed dated ([^.]+)", text).groups()
            assert receipts[shop]["date"] == receipts[state["same_day_as"]]["date"] == date
            assert f"It is dated {date}." in text
        if "item" not in state:
            claim = re.search(r"item is (\w+) at ([\d.]{4}), ahead of (\w+) at ([\d.]{4})", text)
            ranked = sorted(receipts[shop]["cents"].items(), key=lambda item: -item[1])[:2]
            assert list(claim.groups()) == [x for n, c in ranked for x in (n, f"{c / 100:.2f}")]


def test_form_thoughts_quote_the_form():
    for state, explanation, thoughts in traces("read_form", 2, 512):
        role, firm, field, entry = re.search(
            r"The (\w+) is (\w+ Ltd), and its (\w+) line reads ([^.]+)", " ".join(thoughts)
        ).groups()
        assert (state["parties"][role]["Firm"], str(state["parties"][role][field])) == (firm, entry)
        if "ticked_under" in state:
            assert role == state["ticks"][state["ticked_under"]]
            assert framed_labels(explanation.steps[3]) == [role]


def test_each_neighbour_is_framed_in_the_colour_said():
    for _, explanation, _ in traces("spot_relation"):
        for close_up, thought in zip(explanation.steps[3::4], explanation.steps[4::4], strict=True):
            assert framed_paint(close_up) == re.search(r"(?:is|holds) an? (\w+)", thought)[1]


def test_candidates_are_described_truly_and_the_right_one_comes_at_any_turn():
    for state, explanation, thoughts in traces("spot_attribute"):
        patterns = {o[1]: o[2] for o in state["objects"] if o[0] == state["kind"]}
        assert f"There are {len(patterns)} " in thoughts[1]
        claims = re.findall(r"he (\w+) \w+ is (plain|striped|dotted),", " ".join(thoughts))
        assert all(patterns[paint] == pattern != state["pattern"] for paint, pattern in claims)
        assert [paint for paint, _ in claims] == explanation.ruled_out[-1]
        assert patterns[framed_paint(explanation.steps[-2])] == state["pattern"]
        hidden = explanation.ruled_out[: explanation.reveal_step - 1]
        assert all(len(paints) < len(patterns) - 1 for paints in hidden)
    task, turns = task_named("visual_search", "spot_attribute"), Counter()
    for index in range(200):
        state = sample_problem(task, "medium", "train", 0, index)
        patterns = [o[2] for o in state["objects"] if o[0] == state["kind"]]
        turns[patterns.index(state["pattern"])] += 1
    assert all(30 <= turns[turn] <= 60 for turn in range(4))


def test_a_neighbour_may_be_named_with_its_colour():
    task = task_named("visual_search", "spot_relation")
    state = sample_problem(task, "easy", "train", 0, 0)
    kind = task.answer(state)
    row = {"task": task.name, "state": json.dumps(state), "answer": kind, "answer_type": "text"}
    replies = (
        f"A red {kind}",
        f"It is the blue {kind}.",
        f"not a {kind}",
        f"{kind} or kite",
        "red",
    )
    verdicts = [score(f"Final Answer: {reply}", row).correct for reply in replies]
    assert verdicts == [True, True, False, False, False]
