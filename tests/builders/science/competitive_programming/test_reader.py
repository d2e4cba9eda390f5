"""The readers of tables, on a few rows. benchmarks/table_reader.py uses more."""

import pytest

from benchmarks.drawing_faults import CORRUPTIONS
from benchmarks.table_reader import TASKS, make_case, trials, wrong_entry
from zebra_cot import Trace, score_drawings
from zebra_cot.builders import Recipe, Style
from zebra_cot.builders.generation import generate_row, sample_problem
from zebra_cot.builders.science.competitive_programming.table import stage_pictures

every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


@every_task
def test_true_pictures_are_legal_however_worn_and_faults_are_not(task):
    verdicts = trials(make_case(task, 0, 0, 0), list(CORRUPTIONS), is_worn=True)
    assert [name for name, is_right in verdicts if not is_right] == []


@every_task
@pytest.mark.parametrize(("level", "size"), [(1, 256), (3, 600)])
def test_any_level_and_size_is_read(task, level, size):
    row = generate_row(task, level, "train", 0, Recipe(image_size=size))
    verdicts = score_drawings(Trace.from_row(row).images, row)
    assert {(verdict.legal, verdict.matches_gold) for verdict in verdicts} == {(True, True)}


def test_white_padding_is_told_from_white_paper():
    case = make_case(TASKS["interval_scheduling"], 8, 2, 0)
    assert case.style.theme.paper == (255, 255, 255)
    verdicts = score_drawings(map(CORRUPTIONS["padded"], case.gold[:3]), case.row)
    assert [verdict.legal for verdict in verdicts] == [True] * 3


@pytest.mark.parametrize(
    ("is_new", "reason"), [(True, "recurrence gives"), (False, "earlier entry")]
)
def test_a_wrong_entry_is_named_and_the_next_true_picture_is_legal(is_new, reason):
    case = make_case(TASKS["knapsack"], 2, 0, 0)
    given, picture = wrong_entry(case, is_new=is_new)
    wrong, *later = score_drawings([picture, *case.gold[given:]], case.row, given)
    assert reason in wrong.reason
    assert all(verdict.legal for verdict in later)


@every_task
def test_a_row_in_another_layout_gets_no_verdict(task):
    case = make_case(task, 0, 0, 0)
    shifted = case.problem.rotate(0, translate=(20, 20), fillcolor=case.style.theme.paper)
    row = {key: case.row[key] for key in case.row if key != "messages"} | {"images": [shifted]}
    assert score_drawings(case.gold, row) is None


@every_task
def test_a_stage_painted_over_the_one_before_is_as_if_painted_afresh(task):
    table = task.table(sample_problem(task, 1, "train", 0, 0))
    for picture, filled in stage_pictures(table, Style(300)):
        assert picture.tobytes() == filled.draw(Style(300)).tobytes()
