"""Useful tokens a second: packs with cached encodings, against padded batches that encode always.

    python benchmarks/training_speed.py zebra-cot --model anole             # the nano preset
    python benchmarks/training_speed.py zebra-cot --model anole --layers 4  # real width, for CUDA

Every variant is the real trainer, warmed up, on the same rows and weights. A whole epoch is timed:
reading, encoding, forward, backward and the optimiser. Useful tokens exclude padding. A pack holds
as many tokens as the mean padded batch has useful ones, so all variants take about as many steps.
"""

import argparse
import gc
import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import datasets
import torch
from full_size import MAKERS, make_on
from transformers import PrinterCallback, TrainerCallback

from zebra_cot.trainers import ZebraSFTConfig, ZebraSFTTrainer
from zebra_cot.trainers.data.stored_images import open_header
from zebra_cot.trainers.data.traces import read_trace, undecoded
from zebra_cot.trainers.models.bagel.packs import Collator
from zebra_cot.trainers.models.bagel.segments import Segment, SegmentKind, count_tokens

ON_CUDA = torch.cuda.is_available()
# Dropout would make a row's length depend on the epoch.
NO_DROPOUT = {"guidance_text_dropout": 0.0, "guidance_image_dropout": 0.0}
# CUDA compiles its kernels again when it first sees a second sequence length.
WARM_UP_STEPS = 3 if ON_CUDA else 1


class PaddingCollator(Collator):
    """Our Bagel never pads, so its baseline is given padding here: text without labels."""

    def __call__(self, network: Any, rows: Sequence[Sequence[Segment]], *others: Any) -> Any:
        longest = max(map(count_tokens, rows))
        padded = [
            [*row, Segment(SegmentKind.TEXT, [0] * (longest - count_tokens(row)))] for row in rows
        ]
        return super().__call__(network, padded, *others)


class Stopwatch(TrainerCallback):
    """CPU seconds on a CPU, where other programs disturb them least, and wall seconds on CUDA."""

    def on_epoch_begin(self, *_: Any, **__: Any) -> None:
        if ON_CUDA:
            torch.cuda.reset_peak_memory_stats()
        self.start = self.now()

    def on_epoch_end(self, *_: Any, **__: Any) -> None:
        self.seconds = self.now() - self.start

    def now(self) -> float:
        if not ON_CUDA:
            return time.process_time()
        torch.cuda.synchronize()
        return time.perf_counter()


@dataclass
class Bench:
    """Each run trains a copy of `model`."""

    model: Any
    rows: datasets.Dataset
    folder: str
    settings: dict[str, Any]

    def trainer(self, **settings: Any) -> ZebraSFTTrainer:
        gc.collect()  # the last run's copy
        settings |= {"save_strategy": "no", "disable_tqdm": True, "image_cache_dir": self.folder}
        args = ZebraSFTConfig(self.folder, num_train_epochs=1, **self.settings | settings)
        # Hashing the weights is for resuming, and at full width takes as long as the epoch.
        with mock.patch("zebra_cot.trainers.core.trainer.weights_hash", return_value=""):
            return ZebraSFTTrainer(deepcopy(self.model), args, self.rows)

    def lengths(self) -> list[int]:
        count = self.trainer().reasoner.count_tokens
        return [count(read_trace(row, open_header)) for row in undecoded(self.rows)]

    def time_epoch(self, **settings: Any) -> float:
        trainer, watch = self.trainer(**settings), Stopwatch()
        trainer.add_callback(watch)
        trainer.remove_callback(PrinterCallback)
        trainer._save_final = lambda _: None
        if not trainer.args.packing and hasattr(self.model, "collator"):
            trainer.reasoner.collator = PaddingCollator()
        trainer.train()
        return watch.seconds


def make_model(options: argparse.Namespace, rows: datasets.Dataset, folder: str) -> Any:
    if options.layers is None:
        # The autoencoder's quality does not affect speed.
        args = ZebraSFTConfig(folder, nano_fit_steps=1, image_size=options.image_size)
        return ZebraSFTTrainer(f"{options.model}-nano", args, rows).reasoner.cpu()
    texts = [read_trace(row, open_header).text for row in undecoded(rows)]
    # The trainer converts its copy to float32.
    device, dtype = ("cuda", torch.bfloat16) if ON_CUDA else ("cpu", torch.float32)
    size = {"layers": options.layers, "narrow": options.narrow}
    return make_on(torch.device(device), dtype, options.model, texts=texts, **size)


def compare(bench: Bench, lengths: Sequence[int], batch: int) -> None:
    tokens = sum(lengths)
    original = sum(x.nbytes for x in bench.model.parameters() if x.is_cuda)  # not part of a run
    budget = max(*lengths, tokens * batch // len(lengths))
    padded = {"per_device_train_batch_size": batch}
    singly = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": batch}
    packed = {"packing": True, "max_length": budget}
    no_cache = {"image_cache_gb": 0}
    # In this order, the second fills the cache for those after it.
    variants = {
        "Padded, encoding on every step": padded | no_cache,
        "Packed, filling the cache": packed,
        "Packed, cached": packed,
        "Padded, cached": padded,
        "One row at a time, encoding on every step": singly | no_cache,
    }
    for settings in (padded, packed):
        bench.time_epoch(max_steps=WARM_UP_STEPS, **settings | no_cache)
    print(f"{tokens:,} useful tokens, in batches of {batch} rows or packs of {budget:,} tokens")
    print(f"Useful tokens a {'second' if ON_CUDA else 'CPU second'}, and times the first")
    baseline = None
    for name, settings in variants.items():
        seconds = bench.time_epoch(**settings)
        baseline = baseline or seconds
        used = torch.cuda.max_memory_allocated() - original
        peak = f" {used / 1e9:.1f} GB |" if ON_CUDA else ""
        print(f"| {name} | {tokens / seconds:,.0f} | {baseline / seconds:.2f} |{peak}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset")
    parser.add_argument("--model", choices=MAKERS, required=True)
    parser.add_argument("--rows", type=int, default=128, help="Sampled from the train split.")
    parser.add_argument("--batch", type=int, default=8, help="Rows in a padded batch.")
    parser.add_argument("--max-length", type=int, default=12_288, help="Longer rows are left out.")
    parser.add_argument("--layers", type=int, help="Use the 7B model's width, at this depth.")
    parser.add_argument(
        "--narrow", type=int, default=1, choices=(1, 2, 4, 8, 16), help="Divide that width."
    )
    parser.add_argument("--image-size", type=int)
    options = parser.parse_args()
    rows = datasets.load_dataset(options.dataset, split="train")
    rows = rows.shuffle(0, keep_in_memory=True).take(min(options.rows, len(rows)))
    settings = {"image_size": options.image_size, "max_length": options.max_length}
    settings |= NO_DROPOUT if options.model == "bagel" else {}

    with TemporaryDirectory() as folder:
        bench = Bench(make_model(options, rows, folder), rows, folder, settings)
        lengths = bench.lengths()
        kept = [index for index, length in enumerate(lengths) if length <= options.max_length]
        bench.rows = rows.select(kept, keep_in_memory=True)
        device = torch.cuda.get_device_name() if ON_CUDA else "the CPU"
        print(f"{len(kept)} rows of {len(set(bench.rows['config']))} configs, on {device}")
        compare(bench, [lengths[index] for index in kept], options.batch)


if __name__ == "__main__":
    main()
