import json
from pathlib import Path

import datasets
import pytest
from accelerate import FullyShardedDataParallelPlugin
from torch.distributed.fsdp import CPUOffloadPolicy
from typer.testing import CliRunner

from tests.trainers.support import TINY_ANOLE, fsdp_variables, logged, toy_dataset
from zebra_cot.cli import app
from zebra_cot.errors import InputError
from zebra_cot.trainers.bundled_recipes import ACCELERATE_CONFIGS, RECIPES, recipe_file
from zebra_cot.trainers.core import fsdp
from zebra_cot.trainers.recipe import parse, run

RECIPE = """\
model: anole-nano
dataset: mazes
configs: [maze, chess]
output_dir: out
learning_rate: 1e-3
save_strategy: no
bf16: false
image_size:
lr_scheduler_type: cosine_with_min_lr
lr_scheduler_kwargs: {min_lr: 1e-6}
"""


def write(folder, text=RECIPE, encoding="utf-8"):
    (folder / "recipe.yaml").write_bytes(text.encode(encoding))
    return folder / "recipe.yaml"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RECIPE, "utf-8"),
        (RECIPE.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (RECIPE.replace("learning_rate", "Learning-Rate"), "utf-16"),
    ],
)
def test_a_recipe_is_read_and_flags_win(tmp_path, text, encoding):
    sources, args = parse(write(tmp_path, text, encoding), ["--max-steps", "7", "--dataset=other"])
    assert (sources.dataset, sources.configs) == ("other", ["maze", "chess"])
    assert (args.learning_rate, args.max_steps, args.save_strategy) == (0.001, 7, "no")
    assert args.lr_scheduler_kwargs == {"min_lr": 1e-6}


def test_a_flag_for_one_source_of_rows_replaces_the_recipes_other(tmp_path):
    sources, _ = parse(write(tmp_path), ["--generate={}"])
    assert (sources.dataset, sources.generate) == (None, {})
    sources, _ = parse(
        write(tmp_path, RECIPE.replace("dataset: mazes", "generate: {}")), ["--dataset=other"]
    )
    assert (sources.dataset, sources.generate) == ("other", None)


def test_a_flag_turns_a_recipes_evaluation_off():
    sources, args = parse(RECIPES["anole-lora"], ["--eval_split=none", "--bf16=false"])
    assert (sources.held_out_rows(), args.eval_strategy) == (None, "no")


@pytest.mark.parametrize(("word", "is_on"), [("true", True), ("false", False)])
def test_fsdp_is_a_switch(tmp_path, monkeypatch, word, is_on):
    monkeypatch.setenv("FSDP_CPU_RAM_EFFICIENT_LOADING", "false")  # which parsing would leave set
    assert parse(write(tmp_path, f"{RECIPE}fsdp: {word}"), [])[1].fsdp is is_on


def test_resuming_can_be_turned_off(tmp_path):
    for word, flags in (("false", []), ("last", ["--resume_from_checkpoint=false"])):
        recipe = write(tmp_path, f"{RECIPE}resume_from_checkpoint: {word}")
        assert parse(recipe, flags)[1].resume_from_checkpoint is None


def test_the_demos_recipe_parses():
    sources, args = parse(Path(__file__).parents[2] / "examples" / "maze-nano.yaml", [])
    assert (sources.dataset, args.output_dir) == ("demo/mazes", "demo/model")


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (RECIPE + "max_stesp: 3", [], "Did you mean max_steps"),
        (RECIPE, ["--lora-rnk=2"], "Did you mean lora_rank"),
        (RECIPE + "max_steps: many", [], "max_steps.*many"),
        (RECIPE + "learning_rate: 1", [], "learning_rate twice"),
        (RECIPE, ["--eval_strategy", "epoch"], "eval_split"),
        (RECIPE, ["--model_init_kwargs", "{oops"], "Bad setting"),
        (RECIPE, ["--lr_scheduler_kwargs", "{}"], "cosine_with_min_lr needs.*min_lr"),
        (RECIPE, ["--lr_scheduler_type=linear"], "linear needs.*min_lr"),
        (RECIPE, ["--weights", "{maze: "], "cannot read"),
        (RECIPE + "weights: 3", [], "weights must map"),
        (RECIPE + "generate: {}", [], "either dataset or generate"),
        ("model: anole-nano", [], "No dataset"),
        ("", [], "must hold settings"),
        ("model: [", [], "Cannot read"),
        ("model: " + "[" * 2000, [], "nested"),
        ("model: &a [1]\ndataset: *a", [], "alias"),
        ("#" * 200_000, [], "limit of 100,000 bytes"),
    ],
    ids=range(17),
)
def test_mistakes_are_explained(tmp_path, text, flags, message):
    with pytest.raises(InputError, match=message):
        parse(write(tmp_path, text), flags)


@pytest.fixture
def flags(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "SLEEP_TIME_ON_THREADS_SHUTDOWN", 0)
    for split in ("train", "validation"):
        toy_dataset(4).to_parquet(tmp_path / "data" / f"{split}.parquet")
    places = ["--model", TINY_ANOLE, "--dataset", tmp_path / "data", "--output_dir", tmp_path / "o"]
    return [*map(str, places), "--per_device_train_batch_size=2", "--disable_tqdm"]


@pytest.mark.parametrize("streaming", ["false", "true"])
def test_the_command_trains_evaluates_and_resumes(tmp_path, flags, streaming):
    flags += ["--streaming", streaming, "--eval_split=validation"]
    result = CliRunner().invoke(app, ["train", *flags, "--max_steps=1"], catch_exceptions=False)
    assert "Trained for 1 steps" in result.output
    assert json.loads((tmp_path / "o" / "eval_results.json").read_text())["eval_image_loss"] > 0
    resumed = run(
        None, [*flags, "--max_steps=2", "--logging_steps=1", "--resume_from_checkpoint=last"]
    )
    assert resumed.state.global_step == 2
    assert resumed.state.log_history[0]["step"] == 2
    with pytest.raises(InputError, match="set overwrite_output_dir"):  # before anything is read
        run(None, [*flags, "--model=missing", "--dataset=missing"])
    run(None, [*flags, "--max_steps=1", "--overwrite_output_dir"])
    assert [path.name for path in tmp_path.glob("o/checkpoint-*")] == ["checkpoint-1"]


@pytest.mark.parametrize(
    ("flag", "message"),
    [("--split=tarin", "Did you mean 'train'"), ("--resume_from_checkpoint=last", "no checkpoint")],
)
def test_a_wrong_source_is_explained(flags, flag, message):
    with pytest.raises(InputError, match=message):
        run(None, [*flags, flag])


@pytest.mark.parametrize("name", RECIPES)
def test_a_bundled_recipe_runs_on_the_nano_preset(flags, tmp_path, name):
    preset = name.partition("-")[0] + "-nano"
    flags += [f"--model={preset}", "--nano_fit_steps=0", "--image_size=16", "--max_steps=1"]
    flags += ["--logging_steps=1", "--sample_count=1", "--sample_options={max_new_tokens: 2}"]
    flags += ["--bf16=false", "--dataloader_num_workers=0", "--save_strategy=no"]
    trainer = run(recipe_file(Path(name)), flags)
    assert min(logged(trainer, "grad_norm") + logged(trainer, "eval_image_loss")) > 0
    assert (tmp_path / "o" / "adapter_config.json").exists() == name.endswith("lora")
    assert len(list(tmp_path.glob("o/samples/*.png"))) == 1


@pytest.mark.parametrize("name", ACCELERATE_CONFIGS)
def test_a_bundled_accelerate_config_asks_for_sharding_that_we_take(monkeypatch, name):
    shown = CliRunner().invoke(app, ["train", "--show", name], catch_exceptions=False)
    assert shown.output == ACCELERATE_CONFIGS[name].read_text()
    for variable, value in fsdp_variables(name).items():
        monkeypatch.setenv(variable, value)
    plugin = FullyShardedDataParallelPlugin()
    fsdp._check(plugin)
    assert isinstance(plugin.cpu_offload, CPUOffloadPolicy) == name.endswith("offload")


def test_an_unknown_recipe_is_explained():
    with pytest.raises(InputError, match="anole-lora, anole-paper, bagel-lora, bagel-paper"):
        recipe_file(Path("anole"))
