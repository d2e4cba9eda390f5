"""`OutputFolder`: the base class of every folder that a command writes."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from zebra_cot.errors import InputError
from zebra_cot.io.output_folders.locks import file_lock
from zebra_cot.io.output_folders.work_area import NOTHING_LOST, WORK_AREA, scratch_folder, work_area


class OutputFolder:
    """A folder that we write to, and in which the user may keep other files.

    A subclass sets `name` and `writer`, and overrides the three methods below. Then:

        with output.locked(), output.replacing() as staging:
            write_files_into(staging)
    """

    # Names the lock. Writers with different names can share a folder.
    name: str
    # For error messages: who writes here, and what survives a full disk.
    writer = "zebra-cot"
    kept = NOTHING_LOST
    # Whether a second writer waits for the lock. Otherwise it is refused.
    waits = False

    def __init__(self, path: Path) -> None:
        self.path = path

    def foreign_files(self) -> Iterable[Path]:
        """Other people's files that we would overwrite. Check the format version here too."""
        return ()

    def old_files(self) -> Iterable[Path]:
        """The files of our earlier output, which `replacing` deletes."""
        return ()

    def is_entry_point(self, path: Path) -> bool:
        """Readers start from such a file, so a swap removes it first and adds it last."""
        return False

    def check(self) -> None:
        """Refuse a folder that is not safe to write to. This writes nothing."""
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Give a folder for the output.")
        # An interrupted swap hides who owns the files. `locked` checks again after recovery.
        if not any(path.exists() for path in self._swap_folders()):
            self.refuse(self.foreign_files())

    def refuse(self, foreign: Iterable[Path]) -> None:
        """Raise the ownership error if there is any `foreign` file."""
        for path in foreign:
            raise InputError(
                f"{path} was not written by {self.writer}, and would be overwritten. "
                "Move it, or choose another output folder."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out, recover from an interrupted swap, and check ownership."""
        with work_area(self.path, self.kept) as area, ExitStack() as stack:
            try:
                is_held = stack.enter_context(
                    file_lock(area / f"{self.name}.lock", wait=self.waits)
                )
            except (NotADirectoryError, PermissionError) as error:
                self.check()  # it has a clearer message for a file
                raise InputError(f"Cannot write to {self.path}: {error}.") from error
            if not is_held:
                raise InputError(
                    f"Another run is writing to {self.path}. Wait for it to end, or choose "
                    "another output folder."
                )
            self.recover()
            self.check()
            yield

    @contextmanager
    def replacing(self, old: Callable[[Path], Iterable[Path]] | None = None) -> Iterator[Path]:
        """Yield an empty staging folder, whose files then replace `old(path)` or `old_files()`."""
        with scratch_folder(self.path, self.kept) as staging:
            yield staging
            self.check()
            self.swap(staging, old(self.path) if old else self.old_files())

    def swap(self, new: Path, old: Iterable[Path]) -> None:
        """Replace the `old` files by the contents of the folder `new`, all or nothing.

        No single rename can do that and leave the user's files in place. So the old files move
        aside, one rename commits the change, and the new files move in.
        """
        old = sorted(old, key=self._move_order, reverse=True)
        aside, committed = self._swap_folders()
        # After a power cut, the old files must not be gone while the new were only in memory.
        for path in filter(Path.is_file, new.rglob("*")) if old else ():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        try:
            for path in old:
                target = aside / path.relative_to(self.path)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
            new.rename(committed)
        finally:
            self.recover()
        self._remove_empty_parents(old)

    def recover(self) -> None:
        """Finish a swap that was committed, or roll back one that was not."""
        aside, committed = self._swap_folders()
        if (source := committed if committed.exists() else aside).exists():
            self._merge(source, self.path)
        # In this order, or a kill between the two would bring the old files back.
        for path in filter(Path.exists, (aside, committed)):
            shutil.rmtree(path)

    def delete(self, files: Iterable[Path]) -> None:
        """Delete files of ours, and the subfolders that this empties."""
        files = sorted(files, key=self._move_order, reverse=True)
        for path in files:
            path.unlink()
        self._remove_empty_parents(files)

    def _swap_folders(self) -> tuple[Path, Path]:
        area = self.path / WORK_AREA
        return area / f"{self.name}.old", area / f"{self.name}.new"

    def _move_order(self, path: Path) -> tuple[bool, Path]:
        return self.is_entry_point(path), path

    def _merge(self, source: Path, target: Path) -> None:
        for path in sorted(source.iterdir(), key=self._move_order):
            if path.is_dir() and not path.is_symlink() and (target / path.name).is_dir():
                self._merge(path, target / path.name)
            else:
                shutil.move(path, target / path.name)

    def _remove_empty_parents(self, files: Iterable[Path]) -> None:
        parents = {up for path in files for up in path.parents if self.path in up.parents}
        for parent in sorted(parents, reverse=True):
            with suppress(OSError):  # it holds other files
                parent.rmdir()
