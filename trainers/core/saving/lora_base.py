"""The base model of a LoRA run: named in the adapter's manifest, or bundled in base/."""

import shutil
import uuid
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zebra_cot.hashing import digest
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.atomic import write_json
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.core.saving.output_folder import explain_save_errors
from zebra_cot.trainers.models.checkpoint import (
    ADAPTER_CONFIG,
    BASE_FOLDER,
    MANIFEST,
    Checkpoint,
    write_record,
)
from zebra_cot.trainers.models.identity import base_patterns, content_identity, file_hashes
from zebra_cot.trainers.models.loading import check_base
from zebra_cot.trainers.models.protocol import Reasoner
from zebra_cot.trainers.models.registry import extra_files

# These say how a model runs, not which model it is.
RUNTIME_OPTIONS = ("attn_implementation", "device_map", "dtype", "max_memory", "offload_folder")


class LoraBase:
    """Build it before PEFT changes `model`. `source` is the checkpoint that the model came from.

    `entry` is the manifest's "base". It pins a Hub model by its commit, and a folder by its files'
    hashes. Any other base is bundled, and has no name.
    """

    def __init__(self, model: Reasoner, source: str | None, args: TrainerOptions) -> None:
        self.model, self.args = model, args
        # A base to bundle waits here. The name is unique, since trainers may share an output_dir.
        self.scratch = self.copy = Path(args.output_dir, f"_base-{uuid.uuid4().hex}").resolve()
        self._delete_scratch = weakref.finalize(self, shutil.rmtree, self.scratch, True)
        options = {
            key: str(value)
            for key, value in (args.model_init_kwargs or {}).items()
            if value is not None and key not in RUNTIME_OPTIONS
        }
        checkpoint = None if source is None else Checkpoint.named(source, options.get("revision"))
        with explain_save_errors(self.scratch.parent):
            if checkpoint is None or checkpoint.base:
                if args.should_save:
                    model.save_pretrained(self.scratch)
                self._pin_folder(None, {})
            elif checkpoint.is_local:
                self._pin_folder(str(Path(checkpoint.name).resolve()), options)
            else:
                options["revision"] = content_identity(checkpoint)
                self.entry: dict[str, Any] = {"name": source, "options": options}

    @property
    def is_bundled(self) -> bool:
        return self.entry["name"] is None

    def digest(self) -> str:
        """A hash of the weights, or their commit on the Hub."""
        files = self.entry.get("files")
        return self.entry["options"]["revision"] if files is None else base_digest(files)

    def bundle_if_local(self) -> None:
        """An adapter on the Hub cannot refer to a local path, whether its base or an option."""
        name, given = self.entry["name"], self.entry["options"]
        files = {key: Path(value) for key, value in given.items() if Path(value).is_file()}
        options = {key: value for key, value in given.items() if key not in files}
        if name is None or not Path(name).is_absolute():
            self.entry = {**self.entry, "options": options}
            return
        with explain_save_errors(self.scratch.parent):
            if self.args.should_save:
                check_base(self.args.output_dir, Checkpoint(name), self.entry)
                found = (path for pattern in base_patterns() for path in Path(name).glob(pattern))
                copies = {self.scratch / path.relative_to(name): path for path in found}
                # The file of an option such as vqgan= gets the name that its family looks for.
                known = {Path(extra).stem: Path(extra).name for extra in extra_files()}
                for key, path in files.items():
                    copies[self.scratch / known.get(key, key + path.suffix)] = path
                for target, path in copies.items():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, target)
            self._pin_folder(None, options)

    def copy_into(self, folder: Path) -> None:
        shutil.copytree(self.copy, folder / BASE_FOLDER, copy_function=shutil.copyfile)

    def resume_in(self, folder: Path) -> None:
        """Reuse the folder's base/, since the checkpoints there store its files' hashes."""
        self.copy = folder / BASE_FOLDER
        self.entry = {**self.entry, "files": file_hashes(self.copy)}

    def saved_in(self, folder: Path) -> None:
        """Later saves copy the base from `folder`, so the scratch copy can go."""
        self.copy = folder / BASE_FOLDER
        self._delete_scratch()

    def write_manifest(self, folder: Path) -> None:
        """Also remove PEFT's own card, and the local path that it stores for the base."""
        (folder / CARD_NAME).unlink(missing_ok=True)
        config = Checkpoint(str(folder)).json(ADAPTER_CONFIG)
        config["base_model_name_or_path"] = self.entry["name"]
        write_json(folder / ADAPTER_CONFIG, config)
        write_record(folder / MANIFEST, settings=self.model.settings, base=self.entry)

    def _pin_folder(self, name: str | None, options: dict[str, str]) -> None:
        """Only the ranks that save need the hashes, which take a pass over the weights."""
        files = file_hashes(Path(name or self.scratch)) if self.args.should_save else {}
        self.entry = {"name": name, "options": options, "files": files}


def base_digest(files: Mapping[str, str]) -> str:
    """Hash only a LoRA base's weights, since its config files hold the library's version."""
    return digest(sorted(value for name, value in files.items() if name.endswith(".safetensors")))
