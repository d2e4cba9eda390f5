"""A training run's output folder: one trainer at a time, and never a mixture of two models."""

import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from accelerate.utils import gather_object
from transformers import TrainingArguments

from zebra_cot.errors import ZebraError
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.output_folders.folder import OutputFolder
from zebra_cot.io.output_folders.work_area import work_area
from zebra_cot.trainers.hub.model_card import is_generated_card

Result = TypeVar("Result")

# A run that overwrites another trains here until it has saved. Uploads skip names that start "_".
UNFINISHED = "_unfinished"

# The (thread, folder) pairs that hold a lock in this process.
_held: set[tuple[int, Path]] = set()


class TrainingFolder(OutputFolder):
    name = "train"
    writer = "a zebra-cot training run"
    kept = "The models that were saved before are unchanged."

    def is_entry_point(self, path: Path) -> bool:
        return path.suffix == ".safetensors"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Reentrant, since a callback may call `save_model` during `train`."""
        if (holder := (threading.get_ident(), self.path)) in _held:
            yield
            return
        with super().locked():
            with work_area(self.path / UNFINISHED):
                TrainingFolder(self.path / UNFINISHED).recover()
            _held.add(holder)
            try:
                yield
            finally:
                _held.remove(holder)

    @contextmanager
    def replacing(self, old: Callable[[Path], Iterable[Path]] | None = None) -> Iterator[Path]:
        with super().replacing(old) as staging, explain_save_errors(self.path):
            yield staging

    def swap(self, new: Path, old: Iterable[Path]) -> None:
        """A README.md that the user wrote is kept in place of the generated model card."""
        card = self.path / CARD_NAME
        if card.is_file() and not is_generated_card(card.read_bytes()):
            (new / CARD_NAME).unlink(missing_ok=True)
        super().swap(new, old)


def on_saving_ranks(args: TrainingArguments, work: Callable[[], Result]) -> Result:
    """Run `work` on the ranks that save. All ranks must call this, and get its result or error."""
    outcome: Result | ZebraError | None = None
    try:
        outcome = work() if args.should_save else None
    except ZebraError as error:
        outcome = error
    outcomes = gather_object([outcome]) if args.world_size > 1 else [outcome]
    for found in (outcome, *outcomes):
        if isinstance(found, ZebraError):
            raise found
    return outcome if args.should_save else outcomes[0]  # type: ignore[return-value]


@contextmanager
def locked_for_all_ranks(args: TrainingArguments) -> Iterator[None]:
    folder = TrainingFolder(Path(args.output_dir).resolve())
    with ExitStack() as stack:
        on_saving_ranks(args, lambda: stack.enter_context(folder.locked()))
        yield


@contextmanager
def explain_save_errors(folder: Path) -> Iterator[None]:
    """Turn any error while saving into a message that gives the free disk space."""
    try:
        yield
    except ZebraError:
        raise
    # On a full disk, safetensors, torch and tokenizers each raise a type of their own.
    except Exception as error:
        free = shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free / 1e9
        raise ZebraError(
            f"Cannot save to {folder}, whose disk has {free:.1f} GB free: {error}. "
            f"{TrainingFolder.kept}"
        ) from error
