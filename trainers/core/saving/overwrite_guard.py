"""What a trainer may overwrite or delete: its own saves, or a run under overwrite_output_dir."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from transformers import TrainerState
from transformers.trainer import TRAINER_STATE_NAME

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import write_json
from zebra_cot.trainers.core.ema import EMA_FOLDER
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.core.saving import run_files
from zebra_cot.trainers.core.saving.lora_base import LoraBase
from zebra_cot.trainers.core.saving.output_folder import (
    UNFINISHED,
    TrainingFolder,
    explain_save_errors,
)
from zebra_cot.trainers.models.checkpoint import BASE_FOLDER


class OverwriteGuard:
    """Only the ranks that save use it. `source` is the checkpoint that the model came from."""

    def __init__(self, args: TrainerOptions, base: LoraBase | None, source: str | None) -> None:
        self.args, self.base = args, base
        self._source = source and Path(source).expanduser().resolve()
        self._own: set[tuple[Path, int]] = set()

    def owns(self, folder: Path) -> bool:
        """Whether every model in `folder`, if any, was saved or resumed by this trainer."""
        return _saved_models(folder) <= self._own

    def claim(self, folder: Path) -> None:
        self._own |= _saved_models(folder)

    def start_run(self, output: Path) -> Path:
        """The folder for a new run: `output`, or its _unfinished/ if it already holds a model."""
        check_unused(self.args)
        unfinished = output / UNFINISHED
        self._check_user_files(output, *run_files.checkpoints(output).values(), *self._ema(output))
        self._check_base_survives(run_files.run_files(output))
        abandoned = run_files.run_files(unfinished)
        if self._source in {path.parent for path in abandoned}:
            raise InputError(
                f"{self._source} would be deleted as this run starts from it. Move it out of "
                f"{UNFINISHED}, or choose another output_dir."
            )
        TrainingFolder(output).delete(abandoned)
        if run_files.manifests(output):
            unfinished.mkdir(exist_ok=True)
            return unfinished
        # Left by a run that never saved a model.
        leftovers = [path for path in run_files.run_files(output) if path.parent != output]
        TrainingFolder(output).delete(leftovers)
        return output

    def resume_run(self, output: Path, folder: Path) -> Path:
        self._check_user_files(output, *self._ema(output))
        self.claim(folder)
        if (base := self._bundled_base) and run_files.has_own_base(folder):
            base.resume_in(folder)
        return folder

    def finish_run(self, output: Path, folder: Path, state: TrainerState) -> None:
        """If the run trained in _unfinished/, it replaces the old one in `output`."""
        best = state.best_model_checkpoint
        if best and self.args.save_total_limit == 1:
            rotate_checkpoints(folder, 1, state)  # as in Trainer, this leaves only the best
        if folder != output:
            with explain_save_errors(output):
                TrainingFolder(output).swap(folder, run_files.run_files(output))
            if best and Path(best).parent == folder:
                state.best_model_checkpoint = str(output / Path(best).name)
                _update_best_paths(folder, output)
        self.claim(output)
        if base := self._bundled_base:
            base.saved_in(output)

    @contextmanager
    def saving_model(self, folder: Path) -> Iterator[Path]:
        """As `replacing`, for `save_model`, which may be given any folder at any time."""
        with TrainingFolder(folder.parent if folder.name == UNFINISHED else folder).locked():
            if not (self.owns(folder) or self.args.overwrite_output_dir):
                raise InputError(
                    f"{folder} already holds a model or checkpoints. Save to another folder, "
                    "or set overwrite_output_dir to replace them."
                )
            self._check_user_files(folder)
            old = run_files.model_files if self.owns(folder) else run_files.run_files
            self._check_base_survives(old(folder))
            with self.replacing(folder, old, keep_base=self.owns(folder)) as staging:
                yield staging

    @contextmanager
    def replacing(
        self, folder: Path, old: Callable[[Path], list[Path]], keep_base: bool = True
    ) -> Iterator[Path]:
        """Yield a staging folder that replaces `old(folder)`, with a bundled base if needed."""
        with TrainingFolder(folder).replacing(old) as staging:
            yield staging
            if (base := self._bundled_base) and not (keep_base and _holds_base(folder)):
                base.copy_into(staging)
        self.claim(folder)

    def add_missing_base(self, folder: Path) -> None:
        """A run's checkpoints share one base/, beside them."""
        if (base := self._bundled_base) and not _holds_base(folder):
            with TrainingFolder(folder).replacing() as staging:
                base.copy_into(staging)

    @property
    def _bundled_base(self) -> LoraBase | None:
        return self.base if self.base and self.base.is_bundled else None

    def _ema(self, folder: Path) -> list[Path]:
        return [] if self.args.ema_decay is None else [folder / EMA_FOLDER]

    def _check_user_files(self, folder: Path, *subfolders: Path) -> None:
        base = [folder / BASE_FOLDER] if self._bundled_base else []
        TrainingFolder(folder).refuse(run_files.foreign_files(folder, [*subfolders, *base]))

    def _check_base_survives(self, deleted: Iterable[Path]) -> None:
        name = self.base and self.base.entry["name"]
        if name and Path(name) in {path.parent for path in deleted}:
            raise InputError(
                f"The adapter needs its base, {name}, which is part of the run that it would "
                "replace. Choose another output_dir."
            )


def check_unused(args: TrainerOptions) -> None:
    if not args.overwrite_output_dir and _saved_models(Path(args.output_dir).resolve()):
        raise InputError(
            f"{args.output_dir} already holds another run's model or checkpoints. Choose another "
            "output_dir, continue that run with resume_from_checkpoint, or set "
            "overwrite_output_dir to replace it."
        )


def rotate_checkpoints(folder: Path, limit: int, state: TrainerState, keep: str = "") -> None:
    """Delete the oldest checkpoints, except the best. Those past the current step stay."""
    kept = keep, Path(state.best_model_checkpoint or "").name
    saved = [
        path
        for step, path in run_files.checkpoints(folder).items()
        if step <= state.global_step and run_files.checkpoint_files(path)
    ]
    for path in [path for path in saved if path.name not in kept][: max(0, len(saved) - limit)]:
        TrainingFolder(folder).delete(run_files.checkpoint_files(path))


def _saved_models(folder: Path) -> set[tuple[Path, int]]:
    """Each model's manifest, with its mtime to tell it from a later save at the same path."""
    found = (path for at in (folder, folder / UNFINISHED) for path in run_files.manifests(at))
    return {(path, path.stat().st_mtime_ns) for path in found}


def _holds_base(folder: Path) -> bool:
    return (folder / BASE_FOLDER).is_dir() and run_files.has_own_base(folder)


def _update_best_paths(moved_from: Path, output: Path) -> None:
    """trainer_state.json names the best checkpoint by its path, which resuming would not find."""
    for folder in filter(run_files.is_complete, (output, *run_files.checkpoints(output).values())):
        state = json.loads((folder / TRAINER_STATE_NAME).read_bytes())
        if (best := state["best_model_checkpoint"]) and Path(best).parent == moved_from:
            state["best_model_checkpoint"] = str(output / Path(best).name)
            write_json(folder / TRAINER_STATE_NAME, state)
