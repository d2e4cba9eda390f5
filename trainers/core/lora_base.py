"""The base model of a LoRA run: named in the adapter's manifest, or bundled in base/."""

import json
import shutil
import uuid
import weakref
from pathlib import Path

from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.atomic import write_json
from zebra_cot.trainers.core.fingerprint import base_digest
from zebra_cot.trainers.core.lora import carry_base, record_base
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.core.output_folder import explaining_failure
from zebra_cot.trainers.models.checkpoint import BASE_FOLDER, write_manifest
from zebra_cot.trainers.models.identity import file_hashes
from zebra_cot.trainers.models.loading import ADAPTER_CONFIG
from zebra_cot.trainers.models.protocol import Reasoner


class LoraBase:
    """Build it before PEFT changes `model`. `entry` is the manifest's "base"."""

    def __init__(self, model: Reasoner, source: str | None, args: TrainerOptions) -> None:
        self.model, self.args = model, args
        # A base to bundle waits here. The name is unique, since trainers may share an output_dir.
        self.scratch = self.copy = Path(args.output_dir, f"_base-{uuid.uuid4().hex}").resolve()
        self._delete_scratch = weakref.finalize(self, shutil.rmtree, self.scratch, True)
        with explaining_failure(self.scratch.parent):
            self.entry = record_base(model, source, self.scratch, args)

    @property
    def is_bundled(self) -> bool:
        return self.entry["name"] is None

    def digest(self) -> str:
        """A hash of the weights, or their commit on the Hub."""
        files = self.entry.get("files")
        return self.entry["options"]["revision"] if files is None else base_digest(files)

    def bundle_if_local(self) -> None:
        """An adapter on the Hub cannot refer to a local path."""
        with explaining_failure(self.scratch.parent):
            self.entry = carry_base(self.entry, self.scratch, self.args)

    def copy_into(self, folder: Path) -> None:
        shutil.copytree(self.copy, folder / BASE_FOLDER, copy_function=shutil.copyfile)

    def resume_in(self, folder: Path) -> None:
        """Keep the folder's base/: it has the same weights, and its checkpoints pin those files."""
        self.copy = folder / BASE_FOLDER
        self.entry = {**self.entry, "files": file_hashes(self.copy)}

    def saved_in(self, folder: Path) -> None:
        self.copy = folder / BASE_FOLDER
        self._delete_scratch()

    def write_manifest(self, folder: Path) -> None:
        """Also remove PEFT's own card, and the local path that it stores for the base."""
        (folder / CARD_NAME).unlink(missing_ok=True)
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        write_json(
            folder / ADAPTER_CONFIG, config | {"base_model_name_or_path": self.entry["name"]}
        )
        write_manifest(folder, self.model.settings, base=self.entry)
