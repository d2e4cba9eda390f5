"""Use the toy family as a user would, and write what happened to found.json.

It needs a process of its own, since ZebraSFTConfig gathers the families' options when imported.
Its argument is a folder of empty packages, which goes on the package paths too.
"""

import json
import sys
from dataclasses import fields
from pathlib import Path

from transformers import set_seed
from typer.testing import CliRunner

from zebra_cot import trainers
from zebra_cot.trainers import models


def cli(*args):
    from zebra_cot.cli import app

    done = CliRunner().invoke(app, args, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def refusal(work):
    from zebra_cot.errors import InputError

    try:
        work()
    except InputError as error:
        return str(error)
    return None


def use():
    from tests.trainers.support import logged, make_trainer
    from zebra_cot import ZebraSFTConfig, load_model
    from zebra_cot.builders import Recipe, build
    from zebra_cot.builders.audit import audit
    from zebra_cot.eval_harness import evaluate
    from zebra_cot.trainers.models.identity import weights_hash
    from zebra_cot.trainers.models.registry import families, presets
    from zebra_cot.trainers.models.toy.model import Toy, ToyConfig

    found = {"families": [family.name for family in families()], "presets": list(presets())}
    set_seed(0)
    Toy(ToyConfig()).save_pretrained("start")
    for name, option in {"default": {}, "set": {"toy_smoothing": 0.5}}.items():
        trainer = make_trainer(name, "start", max_steps=40, learning_rate=None, **option)
        trainer.train()
        args = trainer.args
        found[name] = [args.toy_smoothing, args.learning_rate, args.max_length, logged(trainer)]
    found["reloads"] = weights_hash(load_model("set")) == weights_hash(trainer.model)
    unset = ZebraSFTConfig()
    found["shared"] = {x.name: vars(unset.options_for(x)).get("reweight_text") for x in families()}
    found["help"] = {x.name: x.metadata.get("help") for x in fields(ZebraSFTConfig)}
    found["refusals"] = [
        refusal(lambda: ZebraSFTConfig(toy_smoothing=2)),
        refusal(lambda: make_trainer("anole", toy_smoothing=0.5)),
        refusal(lambda: make_trainer("shifted", "start", time_shift=2.0)),
    ]

    tiny = Recipe(image_size=24, tasks="shortest_path", difficulties="easy")
    build("maze", "rows", rows=2, workers=1, recipe=tiny)
    Path("recipe.yaml").write_text("model: set\ndataset: rows\nmax_steps: 1\ntoy_smoothing: 0.2")
    train = ("train", "--config", "recipe.yaml", "--output_dir")
    cli(*train, "recipe")
    cli(*train, "flag", "--toy_smoothing", "0.3", "--lora_rank", "2")
    # In the toy rows a picture always follows "?".
    options = ("--question", "How many?", "--max-new-tokens", "3", "--option", "colour=red")
    found["generated"] = cli("generate", "default", *options)
    limits = {"limit": 1, "conditions": "q", "max_new_tokens": 2}
    found["evaluated"] = evaluate("rows", "flag", out="run", **limits)["conditions"]["q"]
    found["audit"] = str(audit("rows", workers=1))
    return found


if __name__ == "__main__":
    trainers.__path__.append(sys.argv[1])
    models.__path__ += [str(Path(__file__).parent), sys.argv[1]]
    Path("found.json").write_text(json.dumps(use()))
