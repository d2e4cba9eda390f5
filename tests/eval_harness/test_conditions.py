import pytest

from tests.eval_harness.support import label, toy_row, write_dataset
from zebra_cot.clients.prompts import Prompt
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.conditions import parse_conditions
from zebra_cot.eval_harness.eval_sets import Example
from zebra_cot.eval_harness.running.plan import EvalPlan


@pytest.mark.parametrize(
    ("name", "pictures", "steps"),
    [
        ("2mt", 3, ["Step 1.", (7, 1), "Step 2.", (7, 2)]),
        ("2mt", 1, ["Step 1.", (7, 1)]),
        ("9mt-text", 2, ["Step 1.", "Step 2."]),
        ("1mt", 0, []),
        ("1mt-swapped", 0, []),
        ("full-text", 1, ["Step 1.", "Closing thought."]),
    ],
)
def test_a_short_trace_gives_what_it_has_and_never_the_answer(name, pictures, steps):
    (condition,) = parse_conditions(name)
    row = toy_row(7, pictures=pictures)
    prompt = condition.prompt(Example(row, Prompt.from_row(row), 0, ""))
    assert list(map(label, prompt.question)) == [(7, 0), "What is 7?"]
    assert list(map(label, prompt.steps)) == steps


def test_names_may_be_listed_in_any_way():
    conditions = parse_conditions(["Q, 1MT", "2mt-text,", "1mt"])
    assert [condition.name for condition in conditions] == ["q", "1mt", "2mt-text"]


@pytest.mark.parametrize("names", ["", "kmt", "0mt", "2mt-txt", "2mt-", "q-text", "full"])
def test_unknown_names_are_refused(names):
    with pytest.raises(InputError, match="q,1mt,2mt,2mt-text"):
        parse_conditions(names)


def swap_sources(folder, limit=None):
    (eval_set,), _ = EvalPlan(
        str(folder), [], [], ["2mt-swapped"], "test", limit, None, 0
    ).eval_sets()
    return {
        int(i.row["answer"]): label(i.swapped_images[0])[0]
        for i in eval_set.examples()
        if i.swapped_images
    }


def test_pictures_are_borrowed_from_another_problem_of_the_same_task(tmp_path):
    rows = [toy_row(n, task=f"task{n % 2}", group=str(n // 4)) for n in range(16)]
    rows += [toy_row(16, task="task0", pictures=0), toy_row(17, task="alone")]
    found = swap_sources(write_dataset(tmp_path, test=rows))
    assert sorted(found) == [*range(16), 17]
    assert all(found[n] % 2 == n % 2 and found[n] // 4 != n // 4 for n in range(16))
    assert swap_sources(tmp_path, limit=5).items() <= found.items()


def test_a_lone_problem_has_nobody_to_borrow_from(tmp_path):
    with pytest.raises(InputError, match="toy has no second problem"):
        swap_sources(write_dataset(tmp_path, test=[toy_row(1, group="g"), toy_row(2, group="g")]))
