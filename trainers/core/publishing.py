"""The trainer's part in sharing: a card in each saved folder, and pushes that can be loaded."""

import json
import math
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import datasets
from huggingface_hub import HfApi
from trl import SFTTrainer

from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.hub.uploads import open_repo, upload_errors
from zebra_cot.io.atomic import atomic_path, write_json
from zebra_cot.splits import SplitMethod
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.core.ema import EMA_FOLDER
from zebra_cot.trainers.core.output_folder import destination, explaining_failure
from zebra_cot.trainers.data.mixing import Mixture
from zebra_cot.trainers.hub.model_card import UNKNOWN, write_model_card
from zebra_cot.trainers.hub.upload import as_list, upload_model
from zebra_cot.trainers.models.checkpoint import MANIFEST, RUN_RECORD
from zebra_cot.trainers.models.lineage import TrainingRun
from zebra_cot.trainers.models.loading import ADAPTER_CONFIG
from zebra_cot.trainers.models.protocol import Reasoner

COUNTED_COLUMNS = ("config", "source", "license")


class _Token(str):
    """Pickles as nothing. Trainer saves its arguments beside the weights, and uploads them."""

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return str, ()


class PublishingTrainer(SFTTrainer):
    reasoner: Reasoner
    _base: dict[str, Any] | None

    def _begin_record(self, rows: Any, args: ZebraSFTConfig) -> None:
        """Call this before `SFTTrainer.__init__`, with the rows as the user gave them."""
        self._earlier, self._data = self.reasoner.lineage, _count_rows(rows)
        self._placements: set[SplitMethod] = set()
        self._card_options: dict[str, list[str]] = {}
        args.hub_token = args.hub_token and _Token(args.hub_token)

    def create_model_card(
        self,
        model_name: str | None = None,
        dataset_name: str | list[str] | None = None,
        tags: str | list[str] | None = None,
    ) -> None:
        """`dataset_name` is the training data's Hub id. It and `tags` stay on later cards."""
        given = {"datasets": as_list(dataset_name), "tags": as_list(tags)}
        self._card_options |= {name: values for name, values in given.items() if values}
        if self.args.should_save and self._may_describe(Path(self.args.output_dir)):
            self._describe(Path(self.args.output_dir), model_name)

    def _may_describe(self, folder: Path) -> bool:
        """Whether a card and lineage there would be beside this trainer's model, or beside none."""
        raise NotImplementedError

    def save_metrics(self, *args: Any, **options: Any) -> None:
        with explaining_failure(Path(self.args.output_dir)):
            super().save_metrics(*args, **options)
            self.create_model_card()

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        token = token or self.args.hub_token
        if self.is_world_process_zero():
            private = self.args.hub_private_repo if private is None else private
            with upload_errors(self._repo_name(), token):
                url = open_repo(HfApi(token=token), self._repo_name(), "model", private)
            self.hub_model_id, self.push_in_progress = url.repo_id, None

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **card: Any,
    ) -> Any:
        """Save, and upload `output_dir` without its checkpoints. `card` goes to the card."""
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        token = token or self.args.hub_token
        self._finish_current_push()
        self.init_hf_repo(token, private)
        self.save_model(_internal_call=True)
        if not self.is_world_process_zero():
            return None
        self.create_model_card(**card)
        with upload_errors(self._repo_name(), token):
            return upload_model(
                HfApi(token=token),
                Path(self.args.output_dir),
                self._repo_name(),
                commit_message=commit_message,
                revision=revision or self.args.hub_revision,
                run_as_future=not blocking,
            )

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        if self.is_world_process_zero() and self.args.hub_strategy != "end":
            # Trainer copies out only the files that it knows, and pushes those.
            for name in (MANIFEST, RUN_RECORD):
                with atomic_path(Path(self.args.output_dir, name)) as scratch:
                    shutil.copyfile(Path(checkpoint_folder, name), scratch)
            self._describe(Path(self.args.output_dir))
        super()._push_from_checkpoint(checkpoint_folder)

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        folder = Path(output_dir or self.args.output_dir)
        if not self.args.should_save:
            return super()._save(output_dir, state_dict)
        super()._save(output_dir, state_dict)
        if self._base is not None:
            # PEFT writes a card, and names the base by its path on this machine.
            (folder / CARD_NAME).unlink(missing_ok=True)
            config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
            config["base_model_name_or_path"] = self._base["name"]
            write_json(folder / ADAPTER_CONFIG, config)
        return self._describe(folder)

    def _describe(self, folder: Path, name: str | None = None) -> None:
        run = TrainingRun(
            data=self._data,
            placements=tuple(sorted(self._placements)),
            settings=self._run_settings(),
            measured=self._measured(),
        )
        lineage = self._earlier.after(run) if self.state.global_step else self._earlier
        self.reasoner.lineage = lineage
        output = destination(Path(self.args.output_dir))
        if destination(folder) == output / EMA_FOLDER:
            # The figures were measured on the weights themselves, not on their average.
            settings = {**run.settings, "Decay of this moving average": self.args.ema_decay}
            lineage = self._earlier.after(replace(run, settings=settings, measured={}))
        lineage.write(folder)
        write_model_card(
            folder,
            self.reasoner,
            lineage,
            name=name or self._repo_name().rpartition("/")[2],
            repo_id=self.hub_model_id if destination(folder) == output else None,
            is_adapter=self._base is not None,
            **self._card_options,
        )

    def _run_settings(self) -> dict[str, Any]:
        args, state = self.args, self.state
        batches = args.world_size * args.gradient_accumulation_steps
        adapter = self.model.active_peft_config if self._base is not None else None
        settings = {
            "Steps": state.global_step,
            "Best step": state.best_global_step if args.load_best_model_at_end else None,
            "Packs a step" if args.packing else "Rows a step": (
                batches * args.per_device_train_batch_size
            ),
            "Peak learning rate": args.learning_rate,
            "Most tokens in a row": args.max_length,
            "LoRA rank": getattr(adapter, "r", None),
            "Seed": args.seed,
        }
        return {name: value for name, value in settings.items() if value is not None}

    def _measured(self) -> dict[str, tuple[float, int]]:
        return {
            name: (value, entry["step"])
            for entry in self.state.log_history
            for name, value in entry.items()
            if name.endswith(("loss", "accuracy")) and name != "train_loss" and math.isfinite(value)
        }

    def _repo_name(self) -> str:
        return str(
            self.hub_model_id or self.args.hub_model_id or Path(self.args.output_dir).resolve().name
        )


def _count_rows(rows: Any) -> dict[str, dict[str, int]]:
    """A stream is not counted, which would take a pass over it."""
    parts = list(rows.parts.values()) if isinstance(rows, Mixture) else [rows]
    counts = {}
    for name in COUNTED_COLUMNS:
        if all(isinstance(part, datasets.Dataset) and name in part.features for part in parts):
            columns = (part.select_columns(name).with_format(None) for part in parts)
            batches = (batch[name] for column in columns for batch in column.iter(10_000))
            values = (str(value or UNKNOWN) for batch in batches for value in batch)
            counts[name] = dict(Counter(values).most_common())
    return counts
