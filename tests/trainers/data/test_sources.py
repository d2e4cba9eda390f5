"""Mixtures, generated streams and the authors' layout."""

import io
import pickle
from collections import Counter
from itertools import islice

import datasets
import pytest
import torch

from tests.builders.published.support import (
    CHESS,
    MAZE,
    read_rows,
    record,
    write_jsonl,
    write_parquet,
)
from tests.trainers.models.bagel.support import TINY
from tests.trainers.support import (
    TINY_ANOLE,
    SeedRecorder,
    as_dataset,
    logged,
    make_trainer,
    toy_row,
)
from zebra_cot import ZebraCoT, load_model
from zebra_cot.builders.published import import_published
from zebra_cot.builders.published.streaming import stream_published
from zebra_cot.errors import InputError
from zebra_cot.trainers import Mixture, Sources
from zebra_cot.trainers.recipe import run

TINY_MAZES = {"tasks": ["shortest_path"], "difficulties": ["easy"], "image_size": 24, "brief": True}


def parts():
    few, many = (as_dataset(toy_row(n, 0) for n in numbers) for numbers in ([0, 1], range(2, 8)))
    return {"few": few, "many": many.to_iterable_dataset(2), "none": few}


def test_a_mixture_keeps_its_weights_and_passes_over_each_part_whole(tmp_path):
    mixture = Mixture(parts(), {"few": 3, "none": 0})
    rows = list(islice(make_trainer(tmp_path, rows=mixture).train_dataset, 400))
    few = [row["id"] for row in rows if row["id"] in ("toy-0", "toy-1")]
    assert 270 < len(few) < 330
    assert set(zip(few[::2], few[1::2], strict=False)) == {("toy-0", "toy-1"), ("toy-1", "toy-0")}
    assert len({row["id"] for row in rows}) == 8
    assert len({(row["id"], row["epoch"]) for row in rows}) == 400  # so each has its own noise


def test_a_mixture_read_by_workers_resumes(tmp_path):
    def train(checkpoint=None):
        settings = {"max_steps": 4, "save_strategy": "steps", "save_steps": 2}
        mixture = Mixture(parts(), {"none": 0})
        trainer = make_trainer(tmp_path, rows=mixture, dataloader_num_workers=2, **settings)
        recorder = SeedRecorder(trainer)
        trainer.train(checkpoint)
        return logged(trainer), recorder.seeds

    losses, seeds = train()
    assert len(set(seeds)) == 8
    assert train(str(tmp_path / "checkpoint-2")) == (pytest.approx(losses), seeds[4:])


@pytest.mark.parametrize(
    ("weights", "settings", "message"),
    [
        ({"mny": 1}, {}, "Did you mean 'many'"),
        ({"few": -1}, {}, "0 or more"),
        ({"few": "lots"}, {}, "must be a number"),
        (dict.fromkeys(("few", "many", "none"), 0), {}, "above 0"),
        ({}, {"max_steps": -1}, "set max_steps"),
        ({}, {"dataloader_num_workers": 3}, "dataloader_num_workers to 2 or less"),
        ({"few": 0, "none": 0}, {"max_length": 5}, "In many: All 6 rows"),
    ],
)
def test_a_wrong_mixture_is_explained(tmp_path, weights, settings, message):
    with pytest.raises(InputError, match=message):
        make_trainer(tmp_path, rows=Mixture(parts(), weights), **settings)


def test_a_recipe_trains_on_the_builders_rows_as_they_are_made(tmp_path):
    options = {**TINY_MAZES, "rows": 10**9}
    flags = [f"--model={TINY_ANOLE}", f"--output_dir={tmp_path}", f"--generate={options}"]
    flags += ["--eval_split=validation", "--eval_rows=1", "--eval_by_config", "--max_steps=1"]
    trainer = run(None, [*flags, "--per_device_train_batch_size=1", "--disable_tqdm"])
    assert logged(trainer, "eval_maze_image_loss")[0] > 0
    built = ZebraCoT(config_name="maze", **options).as_streaming_dataset("train")
    trained, wanted = (next(iter(rows)) for rows in (trainer.train_dataset, built))
    assert (trained["id"], trained["messages"]) == (wanted["id"], wanted["messages"])
    assert isinstance(trained["images"][0]["bytes"], bytes)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"generate": {"size": 24}}, "image_size"),
        ({"generate": {"rows": "many"}}, "rows must be of type int"),
        ({"generate": {}, "configs": ["mase"]}, "Did you mean 'maze'"),
        ({"generate": TINY_MAZES, "configs": ["maze", "tetris"]}, "no task of tetris"),
    ],
)
def test_wrong_options_to_generate_are_explained(settings, message):
    with pytest.raises(InputError, match=message):
        Sources(**settings).train_rows()


@pytest.fixture(params=["parquet", "jsonl"])
def published(request, tmp_path):
    """Two configs of 30 rows, of which one each cannot be used."""
    records = [record(number) for number in range(60)]
    records[3]["reasoning_image_1"], records[40]["Final Answer"] = b"junk", None
    configs = {CHESS: records[:30], MAZE: records[30:]}
    if request.param == "jsonl":
        named = [cells | {"config": name} for name, rows in configs.items() for cells in rows]
        return str(write_jsonl(tmp_path / "published", named))
    for name, rows in configs.items():
        write_parquet(tmp_path / "published" / name / "train-00000-of-00001.parquet", rows)
    return str(tmp_path / "published")


@pytest.mark.parametrize("configs", [[], ["maze"], ["chess", "maze"]])
def test_published_streams_hold_the_rows_and_splits_of_an_import(published, tmp_path, configs):
    import_published(published, tmp_path / "imported", configs=configs)
    imported = {(row["id"], row["split"]) for row in read_rows(tmp_path / "imported")}
    streamed = Counter(
        (row["id"], split)
        for split in ("train", "validation", "test")
        for stream in stream_published(published, configs, split).values()
        for row in stream
    )
    assert streamed.pop((None, "train")) == len(configs or "ab")
    assert streamed == Counter(imported)
    assert {split for _, split in imported} >= {"train", "test"}


def test_training_on_the_published_layout_counts_unusable_rows(published, tmp_path, caplog):
    rows = Sources(dataset=published, weights={"chess": 1, "maze": 1}).train_rows()
    trainer = make_trainer(tmp_path / "out", rows=rows, max_steps=1)
    assert len({row["id"] for row in islice(trainer.train_dataset, 200)}) > 45
    trainer.log({"train_loss": 0.0})
    assert logged(trainer, "rows_unusable") == [2]
    assert caplog.text.count("not an image") == 1


def test_a_config_with_no_held_out_rows_is_left_out_of_evaluation(tmp_path):
    for name, size in ((CHESS, 0), (MAZE, 60)):
        rows = [record(number) for number in range(size)] or [record(0) | {"Final Answer": None}]
        write_parquet(tmp_path / name / "train-00000-of-00001.parquet", rows)
    settings = {"dataset": str(tmp_path), "eval_split": "test", "eval_rows": 1}
    held_out = Sources(**settings, eval_by_config=True).held_out_rows()
    assert {name: len(rows) for name, rows in held_out.items()} == {"maze": 1}
    with pytest.raises(InputError, match="has no test rows"):
        Sources(**settings, configs=["chess"]).held_out_rows()


@pytest.fixture
def two_configs(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "SLEEP_TIME_ON_THREADS_SHUTDOWN", 0)
    for name, first in ((CHESS, 0), (MAZE, 100)):
        rows = [record(number) for number in range(first, first + 100)]
        write_parquet(tmp_path / "theirs" / name / "train-00000-of-00001.parquet", rows)
    import_published(tmp_path / "theirs", tmp_path / "ours")
    return str(tmp_path / "ours")


def test_held_out_rows_by_config_add_nothing_to_the_arrow_cache(two_configs, tmp_path):
    settings = {"dataset": two_configs, "eval_split": "test", "eval_by_config": True}
    Sources(**settings).train_rows()
    cached = set(tmp_path.glob("cache/**/*.arrow"))
    whole, first = (Sources(**settings, eval_rows=most).held_out_rows() for most in (None, 2))
    assert set(tmp_path.glob("cache/**/*.arrow")) == cached != set()
    assert list(whole) == list(first) == ["chess", "maze"]
    for config in whole:
        ids = list(datasets.load_dataset(two_configs, config, split="test")["id"])
        assert (list(whole[config]["id"]), list(first[config]["id"])) == (ids, ids[:2])


def test_streamed_configs_can_be_read_in_order(two_configs):
    settings = {"dataset": two_configs, "configs": ["maze", "chess"]}
    streamed = Sources(**settings, streaming=True).train_rows(in_order=True)
    assert [row["id"] for row in streamed] == list(Sources(**settings).train_rows()["id"])


@pytest.mark.parametrize("source", [TINY, TINY_ANOLE], ids=["bagel", "anole"])
def test_a_stream_goes_to_a_spawned_worker_without_the_weights(tmp_path, source):
    class Inspector(pickle.Pickler):
        def reducer_override(self, value):
            assert not isinstance(value, torch.nn.Parameter)
            return NotImplemented

    model = load_model(source)
    make_trainer(tmp_path, model, bf16=True).evaluate(parts()["few"])  # which wraps its methods
    trainer = make_trainer(tmp_path, model, Mixture(parts(), {}), parts()["many"])
    for rows in (trainer.train_dataset, trainer.eval_dataset):
        Inspector(sent := io.BytesIO()).dump(rows)
        assert next(iter(pickle.loads(sent.getvalue()))) == next(iter(rows))
