"""A small random checkpoint with the files, the quirks and the token ids of Bagel-Zebra-CoT."""

import json
import shutil

import torch
from safetensors.torch import load_file, save_file

from tests.trainers.models.bagel.support import TINY

# With its trailing comma, this is not JSON.
CONFIG_TEXT = '{\n  "name": ["BAGEL-7B-MoT"],\n}\n'
TEXT_TOKENS, VOCAB_SIZE = 151_643, 152_064


def write_published(folder):
    shutil.copytree(TINY, folder, ignore=shutil.ignore_patterns("ema.safetensors"))

    def read(name):
        return json.loads((TINY / name).read_text())

    vocab, tokenizer = read("vocab.json"), read("tokenizer.json")
    shift = TEXT_TOKENS - len(vocab)
    vocab |= {f"word{number}": number for number in range(len(vocab), TEXT_TOKENS)}
    tokenizer["model"]["vocab"] = vocab
    for token in tokenizer["added_tokens"]:
        token["id"] += shift
    settings = read("tokenizer_config.json")
    added = settings["added_tokens_decoder"].items()
    settings["added_tokens_decoder"] = {int(number) + shift: token for number, token in added}
    sizes = {"vocab_size": VOCAB_SIZE, "bos_token_id": 151_643, "eos_token_id": 151_645}
    for name, value in {
        "vocab.json": vocab,
        "tokenizer.json": tokenizer,
        "tokenizer_config.json": settings,
        "llm_config.json": read("llm_config.json") | sizes,
    }.items():
        (folder / name).write_text(json.dumps(value))
    (folder / "config.json").write_text(CONFIG_TEXT)

    weights, generator = load_file(TINY / "ema.safetensors"), torch.Generator().manual_seed(0)
    for name in ("language_model.model.embed_tokens.weight", "language_model.lm_head.weight"):
        rows = torch.randn(VOCAB_SIZE, weights[name].shape[1], generator=generator)
        weights[name] = (rows * 0.02).bfloat16()
    save_file(weights, folder / "model_bf16.safetensors")
    return folder
