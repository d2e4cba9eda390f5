from itertools import count, islice
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainers.support import SeedRecorder, logged, make_trainer, toy_dataset
from zebra_cot import Trace, load_model
from zebra_cot.hashing import derive_seed
from zebra_cot.trainers import Mixture
from zebra_cot.trainers.data.packing import LOOKAHEAD, pack, plan_packs


@given(st.lists(st.integers(1, 100), min_size=1, max_size=60), st.integers(1, 8))
def test_every_row_is_in_one_pack_within_the_budget(lengths, multiple):
    packs = plan_packs(lengths, 100, multiple, seed=0)
    assert sorted(row for rows in packs for row in rows) == list(range(len(lengths)))
    assert all(0 < sum(lengths[row] for row in rows) <= 100 for rows in packs)
    assert len(packs) % multiple == 0 or len(packs) == len(lengths)


@given(st.lists(st.integers(1, 100), min_size=1, max_size=60), st.integers(1, 8))
def test_without_a_seed_rows_keep_their_order(lengths, multiple):
    packs = plan_packs(lengths, 100, multiple, seed=None)
    assert [row for rows in packs for row in rows] == list(range(len(lengths)))
    assert all(0 < sum(lengths[row] for row in rows) <= 100 for rows in packs)
    assert len(packs) % multiple == 0 or len(packs) == len(lengths)


@pytest.mark.parametrize("kind", ["dataset", "stream", "mixture"])
def test_sequential_sampling_keeps_the_order_in_packs(tmp_path, kind):
    rows = toy_dataset(9)
    given = {
        "dataset": rows,
        "stream": rows.to_iterable_dataset(),
        "mixture": Mixture({"only": rows}, {}),
    }
    settings = {"packing": True, "max_length": 300, "train_sampling_strategy": "sequential"}
    batches = make_trainer(tmp_path, rows=given[kind], **settings).get_train_dataloader()
    ids = (row.columns["id"] for batch in batches for row in batch["rows"])
    assert list(islice(ids, 9)) == list(rows["id"])


def test_packs_of_rows_like_bagels_are_nearly_full():
    random = Random(0)
    drawings = [min(16, int(random.expovariate(1 / 3)) + 1) for _ in range(3000)]
    lengths = [1500 + sum(random.randint(2000, 3500) for _ in range(n)) for n in drawings]
    packs = plan_packs(lengths, 60_000, 1, seed=0)
    assert sum(lengths) / (60_000 * len(packs)) > 0.97


def test_an_endless_stream_keeps_no_long_row_waiting():
    stream = ((row, 90 if row % 50 == 0 else 7) for row in count())
    seen = {row for rows in islice(pack(stream, 100), 200) for row in rows}
    assert seen >= set(range(max(seen) - 2 * LOOKAHEAD))


def test_anole_in_packs_trains_as_in_padded_batches_and_still_decodes(tmp_path):
    padded = make_trainer(tmp_path / "a", per_device_train_batch_size=8)
    settings = {"gradient_accumulation_steps": 3, "activation_checkpointing": True}
    packed = make_trainer(tmp_path / "b", packing=True, max_length=400, **settings)
    shapes = []
    packed.reasoner.model.embed_tokens.register_forward_pre_hook(
        lambda _, args: shapes.append(args[0].shape)
    )
    padded.train()
    packed.train()
    assert len(shapes) == 6
    assert all(rows == 1 and tokens <= 400 for rows, tokens in shapes)
    for name in ("loss", "grad_norm", "num_tokens", "text_loss", "image_loss", "begin_image_loss"):
        assert logged(packed, name) == pytest.approx(logged(padded, name), rel=1e-4)
    options = {"max_new_tokens": 8, "max_images": 1, "temperature": 0}
    models = packed.reasoner, load_model(tmp_path / "b")
    assert len({str(model.reason("Why?", **options).thoughts) for model in models}) == 1


@pytest.mark.parametrize("stream", [False, True])
def test_the_trainer_packs_every_row_once_a_pass_and_resumes(tmp_path, stream):
    def run(name, checkpoint=None):
        rows = toy_dataset(9).to_iterable_dataset() if stream else toy_dataset(9)
        schedule = {"max_steps": 8, "save_strategy": "steps", "save_steps": 5}
        trainer = make_trainer(tmp_path / name, rows=rows, packing=True, max_length=300, **schedule)
        recorder = SeedRecorder(trainer)
        trainer.train(checkpoint)
        return logged(trainer), recorder.seeds

    losses, seen = run("whole")
    first_pass = {derive_seed(42, 0, f"toy-{number}") for number in range(9)}
    assert first_pass <= {seed for _, seed in seen}
    assert len(set(seen)) == len(seen) > 2 * len(losses)
    resumed_losses, resumed_seen = run("resumed", str(tmp_path / "whole" / "checkpoint-5"))
    assert resumed_losses == pytest.approx(losses, rel=1e-6)
    assert resumed_seen == seen[-len(resumed_seen) :]


@pytest.mark.parametrize("stream", [False, True])
def test_a_pack_may_be_longer_than_the_longest_row(tmp_path, stream):
    def first_pack(**settings):
        rows = toy_dataset(9).to_iterable_dataset() if stream else toy_dataset(9)
        trainer = make_trainer(tmp_path, rows=rows, packing=True, max_length=300, **settings)
        rows = next(iter(trainer.train_dataset))
        return sum(trainer.reasoner.count_tokens(Trace.from_row(row)) for row in rows)

    assert first_pack() <= 300 < first_pack(pack_length=600) <= 600
