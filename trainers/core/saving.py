"""The trainer's part in saving: whole models, checkpoints, and the base that an adapter carries."""

import shutil
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers.trainer import TRAINER_STATE_NAME

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import follow_umask
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.core import run_files
from zebra_cot.trainers.core.ema import EMA_FOLDER, MovingAverage
from zebra_cot.trainers.core.lora import carry_base, record_base
from zebra_cot.trainers.core.output_folder import (
    UNFINISHED,
    TrainingFolder,
    explaining_failure,
    replacing,
)
from zebra_cot.trainers.core.publishing import PublishingTrainer
from zebra_cot.trainers.core.run_identity import RunIdentity
from zebra_cot.trainers.models.checkpoint import BASE_FOLDER, write_manifest


def saved_models(folder: Path) -> set[tuple[Path, int]]:
    """Each model that runs have saved in `folder`, with the time that tells it from a later one."""
    found = (path for at in (folder, folder / UNFINISHED) for path in run_files.manifests(at))
    return {(path, path.stat().st_mtime_ns) for path in found}


@contextmanager
def changed(args: ZebraSFTConfig, values: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Set `values` for the block, and yield what they were."""
    before = {name: getattr(args, name) for name in values}
    for name, value in values.items():
        setattr(args, name, value)
    try:
        yield before
    finally:
        for name, value in before.items():
            setattr(args, name, value)


class SavingTrainer(PublishingTrainer):
    _average: MovingAverage | None
    # Known once training has begun, on the ranks that save.
    _identity: RunIdentity | None = None
    # The user's own values of the arguments that are changed while training lasts.
    _stated: Mapping[str, Any] = {}
    _is_checkpointing = False

    def _begin_saving(self, source: str | None, is_adapter: bool, args: ZebraSFTConfig) -> None:
        """Call this before `SFTTrainer.__init__`, while the model is as it was given."""
        self._own_models: set[tuple[Path, int]] = set()
        # A base that must travel with the adapter waits here, out of any other trainer's way.
        self._scratch = Path(args.output_dir, f"_base-{uuid.uuid4().hex}").resolve()
        self._base_copy = self._scratch
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        self._source = source and Path(source).expanduser().resolve()
        self._base = None
        if is_adapter:
            with explaining_failure(self._scratch.parent):
                self._base = record_base(self.reasoner, source, self._scratch, args)

    def init_hf_repo(self, *args: Any, **options: Any) -> None:
        super().init_hf_repo(*args, **options)
        if self._base is not None:
            with explaining_failure(self._scratch.parent):
                self._base = carry_base(self._base, self._scratch, self.args)

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """A model that this trainer did not save is replaced only under `overwrite_output_dir`."""
        folder = Path(output_dir or self.args.output_dir).resolve()
        if self._is_checkpointing or not self.args.should_save:
            super().save_model(str(folder), _internal_call=True)
        else:
            with TrainingFolder(folder.parent if folder.name == UNFINISHED else folder).locked():
                is_own = saved_models(folder) <= self._own_models
                if not (is_own or self.args.overwrite_output_dir):
                    raise InputError(
                        f"{folder} already holds a model or checkpoints. Save to another folder, "
                        "or set overwrite_output_dir to replace them."
                    )
                self._check_foreign(folder, [])
                old = run_files.model_files if is_own else run_files.run_files
                self._check_base_outlives(old(folder))
                with self._replacing(folder, old, is_own) as stage:
                    super().save_model(str(stage), _internal_call=True)
        if self.args.push_to_hub and not _internal_call:
            self.push_to_hub(commit_message="Model save", revision=self.args.hub_revision)

    def _save_run(self, folder: Path) -> None:
        """The model, its moving average and the trainer's state arrive together."""
        if not self.args.should_save:
            super().save_model(str(folder), _internal_call=True)  # to help gather the shards
            return
        with self._replacing(folder, run_files.final_files) as stage:
            super().save_model(str(stage), _internal_call=True)
            if self._average is not None:
                self._save(str(stage / EMA_FOLDER), self._average.state_dict())
            self.state.save_to_json(str(stage / TRAINER_STATE_NAME))

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        folder = Path(self.args.output_dir).resolve()
        checkpoint = folder / f"checkpoint-{self.state.global_step}"
        with explaining_failure(folder):
            if self._identity is not None:
                # A run that was resumed from an earlier step writes this one a second time.
                (checkpoint / TRAINER_STATE_NAME).unlink(missing_ok=True)
                self._identity.write(checkpoint)  # first, to mark even half a checkpoint as ours
            self._is_checkpointing = True
            try:
                super()._save_checkpoint(model, trial)
            except Exception:
                # Half of it is of no use, and may have taken the room that `save_model` needs.
                if self.args.should_save and not run_files.is_whole(checkpoint):
                    TrainingFolder(folder).delete(
                        run_files.matching(checkpoint, run_files.TRAINING_STATE)
                    )
                raise
            finally:
                self._is_checkpointing = False
                if self.args.should_save:
                    self._own_models |= saved_models(folder)
        if self.args.should_save and (limit := self._stated.get("save_total_limit") or 0) > 0:
            self._rotate(folder, limit, keep=checkpoint.name)

    def _rotate(self, folder: Path, limit: int, keep: str = "") -> None:
        """Delete the oldest checkpoints but the best. Any of later steps than this one stay."""
        kept = keep, Path(self.state.best_model_checkpoint or "").name
        saved = [
            path
            for step, path in run_files.checkpoints(folder).items()
            if step <= self.state.global_step and run_files.checkpoint_files(path)
        ]
        for path in [path for path in saved if path.name not in kept][: max(0, len(saved) - limit)]:
            TrainingFolder(folder).delete(run_files.checkpoint_files(path))

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        folder = Path(output_dir or self.args.output_dir)
        with changed(self.args, self._stated):  # the arguments are saved too
            super()._save(str(folder), state_dict)
        if not self.args.should_save:
            return
        for weights in folder.glob("*.safetensors"):
            follow_umask(weights)
        if self._identity is not None:
            self._identity.write(folder)
        if self._base is not None:
            write_manifest(folder, self.reasoner.settings, base=self._base)
        if self._is_checkpointing and self._carries_base and not _holds_base(folder.parent):
            with replacing(folder.parent, lambda _: []) as stage:
                self._copy_base(stage)

    def _may_describe(self, folder: Path) -> bool:
        # TRL asks before each checkpoint, when the folder's own model is at an earlier step.
        return not self._is_checkpointing and saved_models(folder.resolve()) <= self._own_models

    @contextmanager
    def _replacing(
        self, folder: Path, old: Callable[[Path], list[Path]], is_own: bool = True
    ) -> Iterator[Path]:
        with replacing(folder, old) as stage:
            yield stage
            if self._carries_base and not (is_own and _holds_base(folder)):
                self._copy_base(stage)
        self._own_models |= saved_models(folder)

    @property
    def _carries_base(self) -> bool:
        return self._base is not None and self._base["name"] is None

    def _copy_base(self, stage: Path) -> None:
        shutil.copytree(self._base_copy, stage / BASE_FOLDER, copy_function=shutil.copyfile)

    def _check_foreign(self, folder: Path, subfolders: list[Path]) -> None:
        subfolders = subfolders + [folder / BASE_FOLDER] * self._carries_base
        TrainingFolder(folder).refuse(run_files.foreign_files(folder, subfolders))

    def _check_base_outlives(self, doomed: Iterable[Path]) -> None:
        name = self._base and self._base["name"]
        if name and Path(name) in {path.parent for path in doomed}:
            raise InputError(
                f"The adapter needs its base, {name}, which is part of the run that it would "
                "replace. Choose another output_dir."
            )


def _holds_base(folder: Path) -> bool:
    return (folder / BASE_FOLDER).is_dir() and run_files.has_own_base(folder)
