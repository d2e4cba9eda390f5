"""The stages that build, train and evaluate a model, all through the public interface."""

import time
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import datasets

from benchmarks.miniature.problems import load_rows, pictures_in
from benchmarks.miniature.scores import score_samples
from benchmarks.miniature.stages import Stage
from zebra_cot import Trace, ZebraSFTConfig, ZebraSFTTrainer, load_model, view_row
from zebra_cot.eval_harness import evaluate
from zebra_cot.eval_harness.run_folder import SAMPLES_NAME
from zebra_cot.eval_harness.samples import read_samples

# The view that each arm trains on.
VIEWS = {"interleaved": "interleaved", "text_only": "text", "answers_only": "answer"}
FIT_ROWS = 512
VALIDATION_ROWS = 100
EXAMPLES_PER_TASK = 2
# No picture is cached, so that no run's time depends on the runs before it.
QUIET: dict[str, Any] = {"save_strategy": "no", "image_cache_gb": 0, "use_cpu": True}


def mixed_rows(
    data: Stage, configs: list[str], split: str, view: str, most: int
) -> datasets.Dataset:
    """The configs' first rows, interleaved, so that a short run's rows start a longer run's."""
    parts = [load_rows(data, config, split) for config in configs]
    rows = datasets.interleave_datasets([part.take(min(most, len(part))) for part in parts])
    rows = rows.take(min(most, len(rows)))
    return rows.map(
        lambda row: view_row(row, VIEWS[view]), features=rows.features, keep_in_memory=True
    )


def make_preset(
    folder: Path, preset: str, data: Stage, configs: list[str], settings: Mapping[str, Any]
) -> dict[str, int]:
    """An untrained transformer with fitted tokenizers. Every arm starts from it."""
    rows = mixed_rows(data, configs, "train", "interleaved", FIT_ROWS)
    trainer = ZebraSFTTrainer(preset, ZebraSFTConfig(str(folder), **QUIET, **settings), rows)
    trainer.save_model()
    return {"parameters": trainer.model.num_parameters()}


def train(
    folder: Path,
    start: Stage,
    data: Stage,
    configs: list[str],
    view: str,
    settings: Mapping[str, Any],
    checks: int,
) -> dict[str, Any]:
    """The validation loss is measured `checks` times, evenly spaced up to the last step."""
    model, steps = load_model(start.folder), settings["max_steps"]
    held_out = mixed_rows(data, configs, "validation", view, VALIDATION_ROWS)
    length = fmean(model.count_tokens(Trace.from_row(row)) for row in held_out)
    rows = mixed_rows(data, configs, "train", view, round(steps * settings["max_length"] / length))
    every = {
        "eval_strategy": "steps",
        "eval_steps": steps // checks,
        "logging_steps": steps // checks,
    }
    args = ZebraSFTConfig(str(folder), **QUIET, **every, **settings)
    trainer = ZebraSFTTrainer(model, args, rows, held_out)
    before = time.process_time()
    trainer.train()
    curve: dict[int, dict[str, float]] = {}
    for entry in trainer.state.log_history:
        curve.setdefault(entry["step"], {}).update(entry)
    return {
        "learning_rate": settings["learning_rate"],
        "rows": len(rows),
        "passes": trainer.state.epoch,
        "training_seconds": time.process_time() - before,
        "curve": list(curve.values()),
    }


def evaluate_model(folder: Path, model: Stage, data: Stage, **options: Any) -> dict[str, Any]:
    """Scores by config and condition. The harness leaves its own report in `folder`."""
    evaluate(data.folder / "rows", str(model.folder), out=folder, temperature=0, **options)
    return score_run(folder, data)


def score_run(folder: Path, data: Stage) -> dict[str, Any]:
    samples = list(read_samples(folder / SAMPLES_NAME))
    if failed := [sample for sample in samples if sample.error]:
        raise RuntimeError(f"{len(failed)} replies failed. The first: {failed[0].error}")
    scores: dict[str, Any] = {}
    for config in dict.fromkeys(sample.config for sample in samples):
        rows = load_rows(data, config, "test").select_columns(["id", "messages"])
        pictures = {row["id"]: pictures_in(row) for row in rows}
        own = [sample for sample in samples if sample.config == config]
        scores[config] = {
            condition: score_samples([s for s in own if s.condition == condition], pictures)
            for condition in dict.fromkeys(sample.condition for sample in own)
        }
    return scores


def generate_examples(
    model: Stage, data: Stage, configs: list[str], **options: Any
) -> list[tuple[Trace, Trace]]:
    """The first test problems' true traces, each with the model's own."""
    rows = [load_rows(data, config, "test").take(EXAMPLES_PER_TASK) for config in configs]
    truths = [Trace.from_row(row) for part in rows for row in part]
    questions = [truth.question for truth in truths]
    seeds = [0] * len(questions)
    replies = load_model(model.folder).reason_batch(
        questions, temperature=0, seeds=seeds, **options
    )
    return list(zip(truths, replies, strict=True))
