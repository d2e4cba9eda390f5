import datetime
import json

import pytest

from tests.builders.published.support import marker, parts, picture, record
from zebra_cot.builders.published import conversion
from zebra_cot.builders.published.conversion import Credit, convert, normalise_columns
from zebra_cot.builders.published.readers import base
from zebra_cot.io.rejects import UnusableError

PROBLEM, DRAWING = marker("problem_image_1"), marker("reasoning_image_1")


def converted(cells, config="maze"):
    return convert(normalise_columns(cells), config, None, Credit("them", "CC-BY-NC-4.0"))


def group(config, **changes):
    return converted(record(**changes), config).row["group"]


def test_a_row_keeps_its_order_bytes_and_wording():
    jpeg = picture(9, "JPEG")
    result = converted(record(answer="There are 4 regions.", reasoning_image_1=jpeg))
    assert parts(result.row) == [
        [picture(0), "How many in 0?"],
        ["I draw.", jpeg, "I count.", "Final Answer: There are 4 regions."],
    ]
    assert (result.row["answer"], result.notes) == ("4", set())


def test_ids_and_groups_never_change():
    row = converted(record(question="Why?", trace="So.", problem_image_1=None)).row
    assert (row["id"], row["group"]) == (
        "maze-4214889c28828b42d078",
        "92cf2b66804a5f0cf0c96fed78407a2f",
    )


@pytest.mark.parametrize(
    ("changes", "note", "images"),
    [
        ({"question": "How many?"}, "problem image without a marker", [0, 1]),
        ({"trace": f"{PROBLEM} then {DRAWING}"}, "repeat a problem image", [0, 0, 1]),
        ({"reasoning_image_1": picture(0)}, "repeat a problem image", [0, 0]),
        ({"trace": "I count.", "reasoning_image_1": None}, "no reasoning image", [0]),
        ({"reasoning_image_2": picture(5)}, "kept only for export", [0, 1]),
        ({"reasoning_image_2": b"junk"}, "lost an image", [0, 1]),
        ({"trace": "I draw.", "answer": f"4 {DRAWING}"}, "image in the answer", [0, 1]),
        ({"day": datetime.date(2025, 7, 1)}, "lost their column 'day'", [0, 1]),
    ],
)
def test_oddities_are_noted(changes, note, images):
    result = converted(record(**changes))
    assert [note in text for text in result.notes] == [True]
    assert [image["bytes"] for image in result.row["images"]] == [picture(n) for n in images]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"answer": None}, "'Final Answer' is missing"),
        ({"answer": " \n"}, "'Final Answer' is missing"),
        ({"trace": "THOUGHT 0:"}, "'Text Reasoning Trace' is missing"),
        ({"answer": ["4"]}, "not usable text: .* valid string"),
        ({"answer": "\ud83d"}, "not usable text: .* unicode"),
        ({"trace": "x" * 1_000_001}, "at most 1000000 characters"),
        ({"trace": DRAWING * 501}, "limit of 500 images"),
        ({"trace": marker("reasoning_image_7")}, "marker names no image"),
        ({"trace": marker("Question")}, "marker names no image"),
        ({"problem_image_1": {"bytes": None, "path": None}}, "marker names no image"),
        ({"problem_image_1": 7}, "holds no picture"),
        ({"problem_image_1": picture(0, "JPEG")[:-20]}, "damaged or oversized"),
        ({"problem_image_1": b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2"}, "pixels"),
        ({"zebra_cot": {"split": "../x"}}, "key is damaged"),
    ],
)
def test_unusable_rows_give_their_reason(changes, reason):
    with pytest.raises(UnusableError, match=reason):
        converted(record(**changes))


@pytest.mark.parametrize(
    ("module", "limit"), [(base, "MAX_FILE_BYTES"), (conversion, "MAX_ROW_BYTES")]
)
def test_byte_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 20)
    with pytest.raises(UnusableError, match="limit of 20 bytes"):
        converted(record())


def test_key_spelling_numbers_and_extra_columns_leave_the_id_alone():
    plain = converted(record(answer="0")).row
    cells = {name.upper().replace(" ", "_"): cell for name, cell in record(answer=0).items()}
    row = converted({**cells, "source_folder": "a/b.png", "reasoning_image_2": float("nan")}).row
    assert {**row, "original": None} == {**plain, "original": None}
    assert json.loads(row["original"])["columns"] == {"source_folder": "a/b.png"}


def test_one_trajectory_or_picture_is_one_group():
    reworded = {"trace": f"THOUGHT 1: Go left. {DRAWING}", "answer": "Go left."}
    assert group("embodied_cot") == group("embodied_cot", **reworded)
    assert group("embodied_cot") != group("embodied_cot", number=1)
    assert group("visual_search") == group("visual_search", question=f"Where? {PROBLEM}")


def test_a_shared_question_or_key_square_is_not_a_group():
    blind = {"question": "Solve the task.", "problem_image_1": None}
    first, second = (f"Test Input 1 Output:\n[[{cell}, 0]]" for cell in (1, 2))
    for config in ("arc_agi", "unsorted"):
        assert group(config, answer=first, **blind) != group(config, answer=second, **blind)
        assert group(config, answer=first, **blind) == group(config, answer=first, number=3)
    assert group("maze", **blind) != group("maze", number=1, **blind)
    assert group("chemistry", **blind) == group("chemistry", number=1, answer="CCO", **blind)
    assert group("ciphers", answer="Encoded: AB") != group("ciphers", answer="Encoded: CD")
