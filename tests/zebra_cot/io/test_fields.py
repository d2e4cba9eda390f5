import pytest

from zebra_cot.io.fields import Fields, List, Number, OptionalText, Sentence, Text, validate
from zebra_cot.io.rejects import UnusableError


class Item(Fields):
    answer: Text
    note: OptionalText = ""
    steps: List[Sentence] = ()
    count: Number[int] = 0


def test_keys_and_values_may_be_spelled_as_tools_leave_them():
    fields = {
        " Answer": 5,
        "NOTE": float("nan"),
        "steps": [" a\n cafe\u0301"],
        "count": "2",
        "x": 1,
    }
    assert validate(Item, fields) == Item(answer="5", steps=["a caf\u00e9"], count=2)


@pytest.mark.parametrize(
    ("changes", "detail"),
    [
        ({"answer": " "}, "answer: .* at least 1"),
        ({"answer": None}, "answer: .* at least 1"),
        ({"answer": True}, "answer: .* string"),
        ({"answer": "\ud800"}, "answer: .* unicode"),
        ({"answer": "x" * 100_001}, "answer: .* at most 100000"),
        ({"steps": ["a", "x" * 2001]}, "steps.1: .* at most 2000"),
        ({"steps": ["a\0"]}, "steps.0: "),
        ({"count": True}, "count: .* number"),
        ({"ANSWER": "b"}, "record: Two keys"),
    ],
)
def test_an_error_names_the_field(changes, detail):
    with pytest.raises(UnusableError, match=f"bad field: {detail}"):
        validate(Item, {"answer": "a", **changes})
