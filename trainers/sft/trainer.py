"""Supervised fine-tuning on traces that interleave text and pictures."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import datasets
import torch
from accelerate.utils import gather_object, save_fsdp_optimizer
from peft import PeftConfig
from transformers import set_seed
from transformers.trainer import SCHEDULER_NAME

from zebra_cot.errors import InputError
from zebra_cot.hashing import derive_seed
from zebra_cot.splits import SplitMethod
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.core.ema import MovingAverage
from zebra_cot.trainers.core.lora import LORA_DEFAULTS, aim_adapter, choose_adapter
from zebra_cot.trainers.core.metrics import Tally, means
from zebra_cot.trainers.core.run_lifecycle import LifecycleTrainer
from zebra_cot.trainers.core.sample_callback import SampleTraces
from zebra_cot.trainers.core.sharding import check_launch, load_weights, shard
from zebra_cot.trainers.data.image_cache import ImageCache
from zebra_cot.trainers.data.length_filter import Filled, LengthFilter, token_counter
from zebra_cot.trainers.data.mixing import Mixture
from zebra_cot.trainers.data.packing import Packs, PackStream, plan_packs
from zebra_cot.trainers.data.traces import (
    AnyDataset,
    LoadedRow,
    TraceSample,
    TrainingData,
    collate,
    undecoded,
)
from zebra_cot.trainers.models.loading import load_model
from zebra_cot.trainers.models.protocol import Reasoner, TrainingBatch, TrainingExample
from zebra_cot.trainers.models.registry import family_of, presets

logger = logging.getLogger(__name__)

NANO_FIT_ROWS = 512


class ZebraSFTTrainer(LifecycleTrainer):
    """Teaches a model to write thoughts, to draw, and to choose between the two.

    `model` is a Hub id, a folder, a model from `load_model`, or a preset such as "anole-nano".
    Datasets hold Zebra-CoT rows. Further arguments, such as `callbacks`, go to `SFTTrainer`.
    """

    # Losses are already divided by the counts of the whole optimiser step.
    loss_is_scaled_for_ga = True

    def __init__(
        self,
        model: str | PathLike[str] | Reasoner,
        args: ZebraSFTConfig | None = None,
        train_dataset: TrainingData | None = None,
        eval_dataset: AnyDataset | Mapping[str, AnyDataset] | None = None,
        peft_config: PeftConfig | None = None,
        **options: Any,
    ) -> None:
        args = ZebraSFTConfig() if args is None else args
        if not isinstance(args, ZebraSFTConfig):
            raise InputError(f"args must be a ZebraSFTConfig, not {type(args).__name__}.")
        # The model's defaults go into a copy, or a preset's learning rate would reach the next run.
        args = copy(args)
        check_launch(args)
        rows = undecoded(train_dataset)
        if not isinstance(rows, datasets.Dataset) and args.max_steps <= 0:
            raise InputError("A stream or a mixture has no length, so set max_steps.")
        if isinstance(rows, Mixture):
            rows.check_workers(args.dataloader_num_workers)
        adapter = choose_adapter(args, peft_config)
        set_seed(args.seed)
        self.reasoner, source = _open(model, rows, args, frozen=adapter is not None)
        family = family_of(self.reasoner)
        args.fill(LORA_DEFAULTS if adapter else {})
        args.fill_for_family(family)
        self.reasoner.prepare_training(args.options_for(family))
        self.reasoner.image_cache = ImageCache(args.image_cache_dir, args.image_cache_gb)
        adapter = adapter and aim_adapter(adapter, self.reasoner)

        self._max_length = args.max_length or 0
        self._train_filter = LengthFilter(token_counter(self.reasoner), self._max_length)
        train_rows = self._prepare_train(rows, args)
        eval_rows = self._prepare_eval(eval_dataset, args)
        self._begin_saving(source, adapter is not None, args)
        is_preset = source is None and not isinstance(model, Reasoner)
        self._begin_run(rows, str(model) if is_preset else None, args)
        self._begin_record(train_dataset, args)
        self._sums, self._counts, self._eval_sums, self._eval_counts = (Tally() for _ in range(4))

        # Batches hold traces, which cannot be cut up and sent to other ranks or other GPUs.
        if args.n_gpu > 1:
            logger.warning("One process trains one copy of the model. For more, use torchrun.")
            args._n_gpu = 1
        args.accelerator_config.dispatch_batches = False
        args.dataset_kwargs = {"skip_prepare_dataset": True}
        # TRL inspects the first row to choose a chat template and a collator. Ours need neither.
        stand_in = datasets.Dataset.from_dict({"id": [""]})
        # It would also warn of the first of these, and pack in its own way.
        hidden = args.model_init_kwargs, args.packing
        args.model_init_kwargs, args.packing = None, False
        network: Any = self.reasoner
        forward = network.forward
        super().__init__(
            model=self.reasoner,
            args=args,
            data_collator=collate,
            train_dataset=stand_in,
            eval_dataset=None if eval_rows is None else stand_in,
            processing_class=self.reasoner.tokenizer,
            peft_config=adapter,
            **options,
        )
        args.model_init_kwargs, args.packing = hidden
        # TRL wraps it in a closure, through which a copy of the model would run these weights.
        network.forward = forward
        self.train_dataset, self.eval_dataset = train_rows, eval_rows
        self.steps_skipped = 0
        self._average: MovingAverage | None = None
        if args.ema_decay is not None:
            if self.is_fsdp_enabled or self.is_deepspeed_enabled:
                raise InputError("ema_decay needs whole weights. Unset it with FSDP or DeepSpeed.")
            self._average = MovingAverage(self.model, args.ema_decay)
            self.add_callback(self._average)
        if args.sample_steps:
            asked = TraceSample(rows if eval_dataset is None else eval_dataset, args.sample_count)
            trackers = self.callback_handler.callbacks
            self.add_callback(SampleTraces(self.reasoner, asked[:], args, trackers))
        self._flops_per_token = 6 * self.model.num_parameters(exclude_embeddings=True)
        if self.is_fsdp_enabled:
            shard(self.model, self.reasoner, self.accelerator)
        elif args.fsdp:
            logger.warning("Nothing is sharded: without GPUs, accelerate ignores fsdp.")
        trained = (x for x in self.model.parameters() if x.requires_grad)
        if not self.is_deepspeed_enabled and any(x.element_size() < 4 for x in trained):
            logger.warning(
                "The trained weights have 16 bits, so small updates will round to nothing. Leave "
                "dtype out of model_init_kwargs."
            )

    @property
    def rows_too_long(self) -> int:
        """Training rows left out for being over `max_length`. Of a stream, those met so far."""
        return self._train_filter.dropped

    @property
    def rows_unusable(self) -> int:
        """Rows in the authors' layout, of those met so far, that could not be converted."""
        return self._train_filter.unusable

    def train(self, resume_from_checkpoint: str | bool | None = None, **options: Any) -> Any:
        if self.accelerator.num_processes > 1 and not self.is_fsdp_enabled:
            # An earlier evaluate() leaves this mark, and accelerate would then not wrap the model
            # in DDP: each rank would train a model of its own.
            self.model._is_accelerate_prepared = False
        return super().train(resume_from_checkpoint, **options)

    def get_batch_samples(
        self, epoch_iterator: Iterator[Any], num_batches: int, device: torch.device
    ) -> tuple[list[dict[str, Any]], dict[str, float] | None]:
        """The batches of one optimiser step, and the factor of each of their losses."""
        loaded, _ = super().get_batch_samples(epoch_iterator, num_batches, device)
        if not loaded:
            return [], None
        batches = [self._make_batch(item["rows"], int(self.state.epoch or 0)) for item in loaded]
        met = (row.columns for item in loaded for row in item["rows"])
        self._placements |= {SplitMethod.of(row) for row in met if row.get("group")}
        step = Tally()
        for batch in batches:
            step.add({**batch.counts, "tokens": batch.tokens})
        self._counts.add(step.totals)
        counts = step.take(self.accelerator)
        del counts["tokens"]
        scales = self.reasoner.loss_scales(counts, self.args)
        # Ranks average their gradients, and these scales are meant for a sum.
        ranks = self.accelerator.num_processes
        return [batch.inputs for batch in batches], {n: s * ranks for n, s in scales.items()}

    def compute_loss(
        self,
        model: torch.nn.Module,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Any:
        """`num_items_in_batch` holds the factors from `get_batch_samples`."""
        outputs = model(**inputs)
        sums = outputs["sums"]
        self._sums.add(sums)
        loss: Any = sum(sums[name] * scale for name, scale in num_items_in_batch.items())
        loss = loss.to(self.args.device)  # a model that is spread over GPUs ends on the last
        return (loss, outputs) if return_outputs else loss

    def floating_point_ops(self, inputs: dict[str, Any]) -> int:
        """As Trainer's, which would count the parameters again for every batch."""
        return self._flops_per_token * inputs["input_ids"].numel() if "input_ids" in inputs else 0

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            counts = self._counts.take(self.accelerator)
            self._total_train_tokens += round(counts.get("tokens", 0))
            logs |= means(self._sums.take(self.accelerator), counts)
            logs["num_tokens"] = self._total_train_tokens
        if "loss" in logs or "train_loss" in logs:
            # Every rank comes here, and each has met rows of its own.
            self._placements |= set(gather_object(list(self._placements)))
            logs["rows_too_long"] = self.rows_too_long
            if self.rows_unusable:
                logs["rows_unusable"] = self.rows_unusable
            if self.steps_skipped:
                logs["steps_skipped"] = self.steps_skipped
        super().log(logs, start_time)

    def evaluate(self, eval_dataset: Any = None, *args: Any, **options: Any) -> dict[str, float]:
        # Trainer calls this again with each part of a dict, which is prepared then.
        if not isinstance(eval_dataset, str | dict):
            eval_dataset = self._prepare_eval(eval_dataset, self.args)
        return super().evaluate(eval_dataset, *args, **options)

    def prediction_step(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Any:
        rows, state = inputs["rows"], self.accelerator.gradient_state
        if self.accelerator.num_processes > 1 and state.end_of_dataloader and state.remainder > 0:
            # The last batch is filled up with repeated rows, so that every rank has one.
            rows = rows[: max(0, state.remainder - self.args.process_index * len(rows))]
        rows = [row for row in rows if not row.is_filler]
        batch = self._make_batch(rows or inputs["rows"], epoch=0, held_out=True)
        with torch.no_grad(), self.compute_loss_context_manager():
            sums = model(**self._prepare_inputs(batch.inputs))["sums"]
        self._eval_sums.add({name: value * bool(rows) for name, value in sums.items()})
        self._eval_counts.add({name: value * bool(rows) for name, value in batch.counts.items()})
        return None, None, None

    def evaluation_loop(self, *args: Any, metric_key_prefix: str = "eval", **options: Any) -> Any:
        """Held-out losses are means over the whole set, so they do not depend on the batch size."""
        output = super().evaluation_loop(*args, metric_key_prefix=metric_key_prefix, **options)
        sums = self._eval_sums.take(self.accelerator)
        counts = self._eval_counts.take(self.accelerator)
        scales = self.reasoner.loss_scales(counts, self.args)
        metrics = {"loss": sum(sums[name] * scale for name, scale in scales.items())}
        for name, value in (metrics | means(sums, counts)).items():
            output.metrics[f"{metric_key_prefix}_{name}"] = value
        return output

    def _make_batch(
        self, rows: Sequence[LoadedRow], epoch: int, held_out: bool = False
    ) -> TrainingBatch:
        samples = [
            TrainingExample(
                row.trace(), derive_seed(self.args.seed, row.epoch or epoch, row.id), held_out
            )
            for row in rows
        ]
        try:
            with torch.no_grad():
                return self.reasoner.make_batch(samples)
        except (OSError, SyntaxError, ValueError):
            for row in rows:
                row.check_pictures()  # Pillow's error does not say which row is damaged
            raise

    def _prepare_train(self, rows: TrainingData, args: ZebraSFTConfig) -> Any:
        in_order = args.train_sampling_strategy == "sequential"
        fitting = self._train_filter.apply(rows, endless=True, seed=args.seed, in_order=in_order)
        if not args.packing:
            return fitting
        budget = args.pack_length or self._max_length
        if not isinstance(fitting, datasets.Dataset):
            return PackStream(fitting, budget, in_order)
        per_step = args.world_size * args.gradient_accumulation_steps
        lengths = self._train_filter.lengths
        return Packs(
            fitting, plan_packs(lengths, budget, per_step, None if in_order else args.seed)
        )

    def _prepare_eval(self, dataset: Any, args: ZebraSFTConfig) -> Any:
        if dataset is None:
            return None
        if isinstance(dataset, Mapping):
            return {name: self._prepare_eval(part, args) for name, part in dataset.items()}
        if isinstance(dataset, Mixture):
            raise InputError("A mixture has no end. As eval_dataset, give its parts in a dict.")
        limit = LengthFilter(self._train_filter.count_tokens, self._max_length)
        rows = limit.apply(undecoded(dataset), endless=False)
        if isinstance(rows, datasets.Dataset) or args.world_size == 1:
            return rows
        return Filled(rows, args.world_size * args.per_device_eval_batch_size)

    def _get_grad_norm(self, model: Any, grad_norm: Any = None) -> Any:
        """Skip a step that would ruin the weights. Ranks see one norm, so they skip together."""
        norm = super()._get_grad_norm(model, grad_norm)
        is_guarded = self.accelerator.scaler is not None or self.is_deepspeed_enabled
        if not is_guarded and not math.isfinite(norm):
            model.zero_grad()
            self.steps_skipped += 1
            logger.warning(f"Skipping step {self.state.global_step + 1}: its gradient is {norm}.")
        return norm

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        if self._shards_all_weights:
            plugin = self.accelerator.state.fsdp_plugin
            save_fsdp_optimizer(plugin, self.accelerator, self.optimizer, self.model, output_dir)
            if self.args.should_save:
                torch.save(self.lr_scheduler.state_dict(), Path(output_dir, SCHEDULER_NAME))
        else:
            super()._save_optimizer_and_scheduler(output_dir)
        if self._average is not None and self.args.should_save:
            self._average.save(Path(output_dir))

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        if self._average is not None and checkpoint is not None:
            self._average.load(Path(checkpoint))

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        if self._shards_all_weights:
            load_weights(self.model, self.accelerator, Path(resume_from_checkpoint))
        else:
            super()._load_from_checkpoint(resume_from_checkpoint, model)

    def _load_best_model(self) -> None:
        if self._shards_all_weights:
            self._load_from_checkpoint(self.state.best_model_checkpoint)
        else:
            super()._load_best_model()

    @property
    def _shards_all_weights(self) -> bool:
        """Trainer would then save the weights a second time, and read only that copy."""
        return self.is_fsdp_enabled and self._base is None


def _open(
    model: Any, rows: TrainingData, args: ZebraSFTConfig, frozen: bool
) -> tuple[Reasoner, str | None]:
    """The model, and the name of the checkpoint that it came from, if any."""
    if isinstance(model, Reasoner):
        # On a GPU, load_model gives bfloat16, in which small updates would round to nothing.
        return (model if frozen else model.float()), None  # type: ignore[attr-defined]
    if not isinstance(model, str | PathLike):
        raise InputError(f"Cannot train a {type(model).__name__}. Open the model with load_model.")
    if (family := presets().get(fspath(model))) and family.nano:
        args.fill(family.nano_defaults)
        return family.nano(TraceSample(rows, NANO_FIT_ROWS), args.options_for(family)), None
    # Only weights that are updated need float32, in which Bagel's take 58 GB.
    dtype = torch.bfloat16 if frozen and args.bf16 else torch.float32
    options = {"dtype": dtype, "device_map": None, **(args.model_init_kwargs or {})}
    return load_model(model, **options), fspath(model)
