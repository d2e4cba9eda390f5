"""The maze and tetris readers still judge the pictures of version 0.1.0, here at 48 pixels."""

import json
from base64 import b64decode
from pathlib import Path

import pytest

from zebra_cot import score_drawings
from zebra_cot.io.images import as_image

STORED = Path(__file__).parents[2] / "data" / "grid_pictures_0.1.0.jsonl"
ROWS = [json.loads(line) for line in STORED.read_text().splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["task"])
def test_the_true_pictures_are_legal_and_a_repeat_is_not(row):
    problem, *steps = (as_image(b64decode(text)) for text in [row["problem"], *row["steps"]])
    stored = {"task": row["task"], "state": row["state"], "images": [problem]}
    verdicts = score_drawings([*steps, steps[-1]], stored)
    assert [verdict.legal for verdict in verdicts] == [True] * len(steps) + [False]
