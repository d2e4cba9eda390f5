import json
from itertools import islice

import pytest

from tests.trainers.support import as_dataset, logged, make_trainer, toy_dataset, toy_row
from zebra_cot import Trace, view_row
from zebra_cot.errors import InputError


def worded(number):
    steps = [{"words": f"Tile {number} is red.", "call": None}] * (number % 3)
    return {**toy_row(number), "steps": json.dumps(steps)}


ROWS = [worded(number) for number in range(6)]


def losses(folder, rows, **settings):
    trainer = make_trainer(folder, rows=rows, eval_rows=rows, **settings)
    trainer.train()
    return [*logged(trainer), trainer.evaluate()["eval_loss"]]


def test_a_view_trains_as_its_rows_do(tmp_path):
    found = {}
    for view in ("interleaved", "words", "text", "answer"):
        found[view] = losses(tmp_path / view, as_dataset(ROWS), view=view)
        viewed = as_dataset(view_row(row, view) for row in ROWS)
        assert found[view] == losses(tmp_path / f"{view}-rows", viewed)
    assert len({tuple(each) for each in found.values()}) == 4
    assert "words" in (tmp_path / "words" / "README.md").read_text()


def test_a_presets_tokenizer_and_the_packs_fit_the_view(tmp_path):
    stream = as_dataset(ROWS).to_iterable_dataset()
    settings = {"view": "words", "packing": True, "nano_fit_steps": 1}
    trainer = make_trainer(tmp_path, "anole-nano", stream, **settings)
    assert len(trainer.reasoner.tokenizer.tokenize(" is red.")) == 1
    for row in next(iter(trainer.train_dataset)):
        assert row["tokens"] == trainer.reasoner.count_tokens(
            Trace.from_row(view_row(row, "words"))
        )


def test_rows_without_words_are_refused_before_training(tmp_path):
    with pytest.raises(InputError, match="toy-1 has no words"):
        make_trainer(tmp_path, rows=toy_dataset(), view="words")


def test_a_run_does_not_resume_in_another_view(tmp_path):
    make_trainer(tmp_path, save_strategy="steps", save_steps=1).train()
    with pytest.raises(InputError, match=r"view interleaved \(here text\)"):
        make_trainer(tmp_path, view="text", max_steps=3).train(resume_from_checkpoint=True)


def test_a_list_of_traces_trains_as_their_rows_do(tmp_path):
    traces = [Trace.from_row(row) for row in ROWS]
    assert losses(tmp_path / "traces", traces) == losses(tmp_path / "rows", as_dataset(ROWS))
    with pytest.raises(InputError, match="no rows"):
        make_trainer(tmp_path, rows=[])


@pytest.mark.parametrize("streaming", [False, True])
def test_a_control_leaves_out_the_rows_that_are_too_long_with_pictures(tmp_path, streaming):
    count = make_trainer(tmp_path).reasoner.count_tokens
    limit = max(count(Trace.from_row(row)) for row in ROWS) - 1
    kept = {}
    for view in ("interleaved", "answer"):
        rows = as_dataset(ROWS).to_iterable_dataset() if streaming else as_dataset(ROWS)
        trainer = make_trainer(tmp_path, rows=rows, view=view, max_length=limit)
        kept[view] = {row["id"] for row in islice(trainer.train_dataset, 2 * len(ROWS))}
    assert kept["answer"] == kept["interleaved"] < {row["id"] for row in ROWS}
