"""A problem of every task, as a release stored it."""

import json

import pytest

from zebra_cot import score
from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.registry import tasks_of
from zebra_cot.splits import bare_group, rule_of


@pytest.fixture
def problems(stored):
    return json.loads((stored / "problems.json").read_text())


def test_stored_problems_are_graded_and_audited(problems):
    assert len({row["task"] for row in problems}) == 80
    for row in problems:
        assert score(f"Final Answer: {row['answer']}", row).correct, row["task"]
        assert canonical_digest(row["task"], json.loads(row["state"])), row["task"]


def test_a_config_has_a_new_rule_just_if_its_groups_have_changed(problems):
    """Or else an evaluation could not say that an older model may have seen its rows."""
    regrouped, renamed = set(), set()
    for row in problems:
        (task,) = (task for task in tasks_of(row["config"]) if task.name == row["task"])
        group = task.group(json.loads(row["state"]))
        if bare_group(group) != bare_group(row["group"]):
            regrouped.add(row["config"])
        if rule_of(group) != rule_of(row["group"]):
            renamed.add(row["config"])
    assert regrouped == renamed
