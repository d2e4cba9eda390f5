"""Changing an output folder: by one trainer at a time, and never to a mixture of two models.

The scratch names begin with an underscore, because uploads leave such files out.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from accelerate.utils import gather_object
from filelock import FileLock, Timeout
from transformers import TrainingArguments

from zebra_cot.errors import InputError, ZebraError
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.trainers.hub.model_card import is_generated_card

Result = TypeVar("Result")

LOCK = "_train.lock"
# Where a run trains while the run that it is to replace still fills the output folder.
UNFINISHED = "_unfinished"
# A model that is being written; the files that it replaces; and the model once those are aside.
STAGE, OUTGOING, INCOMING = "_zebra-saving", "_zebra-outgoing", "_zebra-incoming"


def on_writers(args: TrainingArguments, work: Callable[[], Result]) -> Result:
    """Run `work` on the ranks that save. All ranks must call this, and share the outcome."""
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
    with ExitStack() as stack:
        on_writers(args, lambda: stack.enter_context(locked(Path(args.output_dir).resolve())))
        yield


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """A thread may take the lock again. Taking it first settles what a kill has left."""
    lock = FileLock(folder / LOCK, timeout=0, is_singleton=True)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it to end, or choose another output_dir."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error}.") from error
    try:
        if lock.lock_counter == 1:
            for place in (folder / UNFINISHED, folder):
                shutil.rmtree(place / STAGE, ignore_errors=True)
                _settle(place)
        yield
    finally:
        lock.release()


@contextmanager
def explaining_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except ZebraError:
        raise
    # On a full disk, safetensors, torch and tokenizers each raise a type of their own.
    except Exception as error:
        free = shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free / 1e9
        raise ZebraError(
            f"Cannot save to {folder}, whose disk has {free:.1f} GB free: {error}. The models "
            "that were saved before are unchanged."
        ) from error


@contextmanager
def replacing(folder: Path, old: Callable[[Path], Iterable[Path]]) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files take the place of `old(folder)`."""
    stage = folder / STAGE
    try:
        with explaining_failure(folder):
            stage.mkdir()
            yield stage
            swap(folder, stage, old(folder))
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def swap(folder: Path, new: Path, old: Iterable[Path]) -> None:
    """Replace the `old` files of `folder` by all that is in `new`, on the same disk.

    No rename can do that at once and leave the user's files in place. So the old files go aside,
    one rename commits the change, and the new files move in. Weights leave first and arrive last,
    so that nothing loads in between.
    """
    card, old = folder / CARD_NAME, list(old)
    if card.is_file() and not is_generated_card(card.read_bytes()):
        (new / CARD_NAME).unlink(missing_ok=True)
    # After a power cut, the old model must not be gone while the new one was only in memory.
    for path in _files(new) if old else ():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    try:
        _move(_weights_last(old)[::-1], folder, folder / OUTGOING)
        new.rename(folder / INCOMING)
    finally:
        _settle(folder)
    _prune(old, folder)


def delete(files: Iterable[Path], folder: Path) -> None:
    """Folders under `folder` that this empties go too."""
    files = _weights_last(files)[::-1]
    for path in files:
        path.unlink()
    _prune(files, folder)


def destination(path: Path) -> Path:
    """Where a folder that is being written will end up."""
    return Path(*(part for part in path.resolve().parts if part not in (STAGE, UNFINISHED)))


def _settle(folder: Path) -> None:
    """Finish a swap that was committed, or undo one that was not."""
    source = folder / INCOMING if (folder / INCOMING).exists() else folder / OUTGOING
    _move(_files(source), source, folder)
    # In this order, or a kill between the two would make the old files look uncommitted.
    for name in (OUTGOING, INCOMING):
        if (folder / name).exists():
            shutil.rmtree(folder / name)


def _move(files: Iterable[Path], source: Path, target: Path) -> None:
    for path in files:
        moved = target / path.relative_to(source)
        moved.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, moved)


def _files(folder: Path) -> list[Path]:
    return _weights_last(path for path in folder.rglob("*") if path.is_file())


def _weights_last(files: Iterable[Path]) -> list[Path]:
    return sorted(files, key=lambda path: (path.suffix == ".safetensors", path))


def _prune(files: Iterable[Path], folder: Path) -> None:
    parents = {parent for path in files for parent in path.parents if folder in parent.parents}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):  # it holds other files
            parent.rmdir()
