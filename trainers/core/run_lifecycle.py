"""A run from its start to its end: where it may write, what it resumes, and what it replaces."""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import datasets
from transformers.trainer import TRAINER_STATE_NAME

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import write_json
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.core import run_files
from zebra_cot.trainers.core.ema import EMA_FOLDER
from zebra_cot.trainers.core.output_folder import (
    UNFINISHED,
    TrainingFolder,
    explaining_failure,
    locked_for_all_ranks,
    on_writers,
)
from zebra_cot.trainers.core.resuming import check_resumable, differences, last_checkpoint
from zebra_cot.trainers.core.run_identity import RunIdentity, base_digest, rows_digest, run_settings
from zebra_cot.trainers.core.saving import SavingTrainer, changed, saved_models
from zebra_cot.trainers.core.stream_digest import StreamDigest
from zebra_cot.trainers.data.traces import TrainingData
from zebra_cot.trainers.models.checkpoint import BASE_FOLDER, MANIFEST, Checkpoint
from zebra_cot.trainers.models.identity import file_hashes, weights_hash
from zebra_cot.trainers.models.lineage import Lineage, TrainingRun


def check_unused(args: ZebraSFTConfig) -> None:
    """For a run that does not go on with the folder's own."""
    if not args.overwrite_output_dir and saved_models(Path(args.output_dir).resolve()):
        raise InputError(
            f"{args.output_dir} already holds another run's model or checkpoints. Choose another "
            "output_dir, go on with that run by resume_from_checkpoint, or set "
            "overwrite_output_dir to replace it."
        )


class LifecycleTrainer(SavingTrainer):
    def _begin_run(self, rows: TrainingData, preset: str | None, args: ZebraSFTConfig) -> None:
        """Call this after `_begin_saving`, with the undecoded rows."""
        self._rows, self._is_stream = rows, not isinstance(rows, datasets.Dataset)
        self._streamed: StreamDigest | None = None
        if not args.should_save:
            self._start = ""
        elif self._base is None:
            # Fitting a preset gives other last bits on another machine, and resuming replaces them.
            self._start = preset or weights_hash(self.reasoner)  # type: ignore[arg-type]
        elif "files" in self._base:
            self._start = base_digest(self._base["files"])
        else:
            self._start = self._base["options"]["revision"]

    def train(self, resume_from_checkpoint: str | bool | None = None, **options: Any) -> Any:
        """Train, then save to `output_dir`, where `load_model` finds the result.

        A folder that holds another run is refused, unless `overwrite_output_dir` is set. That run
        then stays whole until this one has been saved.
        """
        args, output = self.args, Path(self.args.output_dir).resolve()
        if resume_from_checkpoint is None:
            resume_from_checkpoint = args.resume_from_checkpoint
        with locked_for_all_ranks(args):
            plan = partial(self._plan, output, resume_from_checkpoint)
            folder, checkpoint = on_writers(args, plan)
            self._saved_step = on_writers(args, partial(_saved_step, folder))
            # Trainer's own rotation would delete any checkpoint-* folder, such as a user's copy.
            during: dict[str, Any] = {"save_total_limit": None}
            if folder != output:
                during["output_dir"] = str(folder)
            try:
                with changed(args, during) as self._stated:
                    result = super().train(checkpoint and str(checkpoint), **options)
                    self.accelerator.wait_for_everyone()
                    self._save_run(folder)
            finally:
                self._stated = {}
                if args.should_save and folder != output and not any(folder.iterdir()):
                    folder.rmdir()
            on_writers(args, partial(self._finish, folder, output))
            if args.push_to_hub:
                self.push_to_hub(commit_message="Model save", revision=args.hub_revision)
        return result

    def _run_epoch(self, *args: Any, **options: Any) -> None:
        """Trainer looks at the step only after it has made one, even when it resumes at the end."""
        if self.state.global_step > self.state.max_steps:
            raise InputError(
                f"Cannot resume: the checkpoint is at step {self.state.global_step}, and this run "
                f"ends at step {self.state.max_steps}. Raise max_steps, or name an earlier one."
            )
        if self._saved_step > self.state.max_steps and not self.args.overwrite_output_dir:
            raise InputError(
                f"Cannot resume: the model in {self.args.output_dir} is at step "
                f"{self._saved_step}, and this run would replace it at step "
                f"{self.state.max_steps}. Choose another output_dir, or set overwrite_output_dir."
            )
        if self.state.global_step == self.state.max_steps:
            self.control.should_training_stop = True
            return
        # A stream is one endless epoch. Under ignore_data_skip it starts anew, and has no digest.
        is_followed = not (self.state.global_step and self.args.ignore_data_skip)
        self._streamed = StreamDigest() if self._is_stream and is_followed else None
        super()._run_epoch(*args, **options)

    def get_batch_samples(self, *args: Any, **options: Any) -> Any:
        batches, items = super().get_batch_samples(*args, **options)
        if self._streamed is not None:
            self._streamed.add(batches, self.state.global_step)
        return batches, items

    def get_resumed_dataloader(self, dataloader: Any, num_batches: int) -> Any:
        if self._streamed is None:
            return super().get_resumed_dataloader(dataloader, num_batches)
        stored = self._identity.streamed if self._identity else None
        return self._streamed.skip(iter(dataloader), num_batches, stored, self.args)

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        streamed = self._streamed.gather() if self._streamed else None
        self._identity = self._identity and replace(self._identity, streamed=streamed)
        super()._save_checkpoint(model, trial)

    def _plan(self, output: Path, resume: str | bool | None) -> tuple[Path, Path | None]:
        """The folder to train in, and the checkpoint to resume from."""
        if not resume:
            folder = self._make_room(output)
            self._identity = self._identify()
            if self.state.global_step:  # this trainer has trained its model before
                self._earlier = self.reasoner.lineage
            return folder, None
        checkpoint = last_checkpoint(output) if resume is True else Path(resume).absolute()
        check_resumable(checkpoint)
        self._take_up(checkpoint)
        folder = checkpoint.parent.resolve()
        if folder != output / UNFINISHED and (folder != output or self._holds_another(output)):
            return self._make_room(output), checkpoint
        self._check_foreign(output, [output / EMA_FOLDER] if self._average else [])
        self._own_models |= saved_models(folder)
        if self._carries_base and run_files.has_own_base(folder):
            # It has the same weights, and the checkpoints pin these very files.
            self._base_copy = folder / BASE_FOLDER
            self._base = {**(self._base or {}), "files": file_hashes(self._base_copy)}
        return folder, checkpoint

    def _holds_another(self, output: Path) -> bool:
        """`save_pretrained`, or a run of 0.1.0, may have left its model beside the checkpoints."""
        has_model = (output / MANIFEST).exists()
        return has_model and bool(self._differences(output) or not _saved_step(output))

    def _make_room(self, output: Path) -> Path:
        """A folder with no run in it: `output` itself, unless that has a model to lose."""
        check_unused(self.args)
        unfinished = output / UNFINISHED
        subfolders = [*run_files.checkpoints(output).values()]
        self._check_foreign(output, subfolders + ([output / EMA_FOLDER] if self._average else []))
        self._check_base_outlives(run_files.run_files(output))
        stopped = run_files.run_files(unfinished)
        if self._source in {path.parent for path in stopped}:
            raise InputError(
                f"{self._source} would be deleted as this run starts from it. Move it out of "
                f"{UNFINISHED}, or choose another output_dir."
            )
        TrainingFolder(output).delete(stopped)
        if run_files.manifests(output):
            unfinished.mkdir(exist_ok=True)
            return unfinished
        # What a run that saved nothing has left.
        left = [path for path in run_files.run_files(output) if path.parent != output]
        TrainingFolder(output).delete(left)
        return output

    def _take_up(self, checkpoint: Path) -> None:
        """Refuse a checkpoint of another run. Of this run's, take over the history."""
        stored, lineage = RunIdentity.read(checkpoint), Lineage.read(Checkpoint(str(checkpoint)))
        # The model may be the checkpoint itself, whose weights are no longer those of the start.
        is_itself = bool(lineage.runs) and lineage.runs == self.reasoner.lineage.runs
        if stored and is_itself and self._base is None:
            self._start = stored.model
        self._identity = replace(self._identify(), streamed=stored.streamed if stored else None)
        if found := self._differences(checkpoint):
            self._identity = None
            raise InputError(
                f"Cannot resume: {checkpoint} was trained with {'; '.join(found)}. Give that run's "
                "model, rows and settings, or start a new run with the checkpoint as its model."
            )
        if lineage.runs:
            self._earlier = replace(lineage, runs=lineage.runs[:-1], hub_id=lineage.runs[-1].start)
            self._placements |= set(lineage.runs[-1].placements)

    def _identify(self) -> RunIdentity:
        adapter = self.model.active_peft_config if self._base is not None else None
        settings = run_settings(self.args, adapter, self.is_fsdp_enabled, self._is_stream)
        return RunIdentity(self._start, rows_digest(self._rows), settings)

    def _differences(self, folder: Path) -> list[str]:
        assert self._identity is not None
        run = TrainingRun(data=self._data, settings=self._run_settings())
        return differences(folder, self.reasoner, self._identity, run)

    def _finish(self, folder: Path, output: Path) -> None:
        best = self.state.best_model_checkpoint
        if best and self.args.save_total_limit == 1:
            self._rotate(folder, 1)  # as in Trainer, this leaves only the best
        if folder != output:
            with explaining_failure(output):
                TrainingFolder(output).swap(folder, run_files.run_files(output))
            if best and Path(best).parent == folder:
                self.state.best_model_checkpoint = str(output / Path(best).name)
                _repoint_best(folder, output)
        self._own_models |= saved_models(output)
        if self._carries_base:
            self._base_copy = output / BASE_FOLDER
            shutil.rmtree(self._scratch, ignore_errors=True)


def _saved_step(folder: Path) -> int:
    """The step of the folder's own model, or 0 if it has no trained one."""
    runs = Lineage.read(Checkpoint(str(folder))).runs
    return int(runs[-1].settings.get("Steps", 0)) if runs else 0


def _repoint_best(moved_from: Path, output: Path) -> None:
    """Trainer's states name the best checkpoint by its path, and resuming would lose it."""
    for place in filter(run_files.is_whole, (output, *run_files.checkpoints(output).values())):
        state = json.loads((place / TRAINER_STATE_NAME).read_bytes())
        if (best := state["best_model_checkpoint"]) and Path(best).parent == moved_from:
            state["best_model_checkpoint"] = str(output / Path(best).name)
            write_json(place / TRAINER_STATE_NAME, state)
