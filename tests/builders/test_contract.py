"""What every built-in task must meet. A new task is picked up here once it is registered.

Its checker is a function of its name, `(state, answer) -> bool`, in checkers.py of the folder
that mirrors its config. It is written apart from the solver.
"""

from contextlib import suppress
from importlib import import_module

import pytest

from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.audit.contract import CHECKS, Specimens
from zebra_cot.builders.audit.contract.specimens import NotApplicableError
from zebra_cot.builders.levels import parameter_values
from zebra_cot.builders.registry import tasks_of
from zebra_cot.subdomains import BUILT_IN

TASKS = [task for config in BUILT_IN for task in tasks_of(config)]


def case(task):
    label = f"{task.config}-{task.name}"
    return pytest.param(task, id=label, marks=pytest.mark.xdist_group(label))


@pytest.fixture(scope="module", params=[case(task) for task in TASKS])
def sample(request):
    task = request.param
    checkers = import_module(f"tests.builders.{BUILT_IN[task.config].package}.checkers")
    return Specimens(task, getattr(checkers, task.name))


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_the_task_meets_the_contract(sample, check):
    faults = []
    with suppress(NotApplicableError):
        faults = list(check(sample))
    assert not faults[:5]


def test_the_audit_has_a_canonical_form_that_keeps_problems_apart(sample):
    task, groups = sample.task, {}
    for problem in [*sample.problems[::5], *sample.large_problems[::3]]:
        form = canonical_digest(task.name, problem.state)
        assert groups.setdefault(form, task.group(problem.state)) == task.group(problem.state)
    assert len(groups) > 20


def test_levels_0_to_2_are_legible_at_the_default_size(sample):
    assert {sample.image_size(level) for level in range(3)} == {512}


def test_a_built_in_task_has_parameters_and_words(sample):
    """The contract asks for neither, since a user's task may do without."""
    assert parameter_values(sample.task.parameters(0))
    assert all(telling.explanation.states for telling in sample.tellings)
