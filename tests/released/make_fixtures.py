"""Store a small folder of each format, and what the installed release reads from it.

Run it once for a release, with that release installed, and never again for the same archive:

    python -m tests.released.make_fixtures tests/released/0.1.0.tar.xz
"""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

from datasets import load_dataset

from tests.builders.refine.curator import honest
from tests.released.readings import model_reading, row_digests
from tests.service import Service
from zebra_cot import ZebraSFTConfig, ZebraSFTTrainer, load_model
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.builders.refine import refine
from zebra_cot.builders.registry import tasks_of
from zebra_cot.eval_harness import evaluate
from zebra_cot.rows import DIFFICULTIES
from zebra_cot.subdomains import SUBDOMAINS

# A LoRA names its base by an absolute path, so everything is made in a neutral place.
WORK = Path("/tmp/zebra-cot-fixtures")
MODELS = ("anole", "bagel", "lora", "lora-with-base")


def train(model, folder, **settings):
    defaults = {"max_steps": 2, "per_device_train_batch_size": 2, "save_strategy": "no"}
    args = ZebraSFTConfig(folder, nano_fit_steps=5, **defaults | settings)
    rows = load_dataset("dataset", "maze", split="train")
    trainer = ZebraSFTTrainer(model, args, rows)
    trainer.train()
    if not args.lora_rank:
        # Coarse weights pack into a tenth of the space.
        for weight in trainer.model.parameters():
            weight.data = (weight.data * 32).round() / 32 + 0.0
        trainer.save_model()


def verify(dataset, out, service):
    # Under a name, saved replies do not depend on the server's port.
    model = {"model": "openai:small", "name": "small", "base_url": service.url("openai")}
    refine(dataset, "verify", out, configs=["maze"], splits=["train"], **model)


def make(service):
    mazes = Recipe(image_size=24, tasks="shortest_path", difficulties="easy")
    build("maze", "dataset", rows=4, workers=1, recipe=mazes)
    # Its answers are graded by the task's own checker, from the stored state.
    orders = Recipe(image_size=256, tasks="topological_order", difficulties="easy", brief=True)
    build("graph_algorithms", "dataset", rows=1, workers=1, recipe=orders)
    export_published("dataset", "export", configs=["maze"])
    import_published("export/zebra_cot.jsonl", "imported", images="export")

    lora = {"lora_rank": 1, "learning_rate": 0.05, "warmup_steps": 0}
    train("anole-nano", "anole")
    train("bagel-nano", "bagel")
    train("anole", "lora", **lora, save_strategy="steps", save_steps=2)
    train(load_model("anole"), "lora-with-base", **lora)

    options = {"configs": ["maze"], "limit": 2, "conditions": "q,1mt"}
    service.script = lambda request: "I count them.\nFinal Answer: 5"
    url = service.url("openai")
    evaluate("dataset", "openai:small", name="small", base_url=url, out="api-run", **options)
    decoding = {"max_new_tokens": 8, "max_images": 1, "temperature": 0}
    evaluate("dataset", "anole", out="local-run", **options, **decoding)
    service.script = honest
    verify("dataset", "refined", service)


def problems():
    """One of every task and difficulty, with the columns that grading and splitting read."""
    for task in (task for config in SUBDOMAINS for task in tasks_of(config)):
        for difficulty in DIFFICULTIES:
            state = sample_problem(task, difficulty, "train", 0, 0)
            yield {
                "config": task.config,
                "task": task.name,
                "state": json.dumps(state),
                "answer": task.answer(state),
                "answer_type": task.answer_type,
                "choices": list(task.choices(state)),
                "group": task.group(state),
            }


def main(target):
    service = Service()
    WORK.mkdir()
    os.chdir(WORK)
    make(service)
    expected = {name: row_digests(WORK / name) for name in ("dataset", "imported", "refined")}
    expected |= {name: model_reading(WORK / name, WORK / "dataset") for name in MODELS}
    (WORK / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    (WORK / "problems.json").write_text(json.dumps(list(problems())))
    with tarfile.open(target, "w:xz", preset=9) as archive:
        archive.add(WORK, ".")
    shutil.rmtree(WORK)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
