"""Whether a run can go on from a checkpoint as if it had never stopped."""

from pathlib import Path

from transformers.trainer import SCHEDULER_NAME

from zebra_cot.errors import InputError
from zebra_cot.trainers.core.output_folder import UNFINISHED
from zebra_cot.trainers.core.run_files import checkpoints, is_whole
from zebra_cot.trainers.core.run_identity import RunIdentity, base_digest, changed_settings
from zebra_cot.trainers.models.checkpoint import BASE_FOLDER, Checkpoint
from zebra_cot.trainers.models.identity import file_hashes
from zebra_cot.trainers.models.lineage import Lineage, TrainingRun
from zebra_cot.trainers.models.protocol import Reasoner

# The entries of a lineage's settings that grow as a run goes on.
PROGRESS = ("Steps", "Best step")


def last_checkpoint(output: Path) -> Path:
    """The latest one that was saved whole. A run may have been killed while it saved another."""
    for folder in (output / UNFINISHED, output):
        for checkpoint in reversed(checkpoints(folder).values()):
            if is_whole(checkpoint):
                return checkpoint
    raise InputError(f"Cannot resume: {output} holds no checkpoint-N folder that was saved whole.")


def check_resumable(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"Cannot resume: there is no folder {folder}.")
    # Trainer would go on without a word, with a new optimiser and the schedule at its start.
    if not (folder / SCHEDULER_NAME).is_file():
        raise InputError(
            f"Cannot resume: {folder} holds no optimiser state. Name a checkpoint-N "
            "folder, or start a new run with this one as the model."
        )
    if not is_whole(folder):
        raise InputError(f"Cannot resume: {folder} is half saved. Name an earlier one.")


def differences(
    folder: Path, model: Reasoner, identity: RunIdentity, run: TrainingRun
) -> list[str]:
    """How the run that saved `folder` differs from this one, in words after "trained with"."""
    checkpoint = Checkpoint(str(folder))
    if (stored := RunIdentity.read(folder)) is not None:
        found = identity.differences(stored)
    else:
        found = _lineage_differences(checkpoint, identity, run)
    tokens = checkpoint.json("tokenizer.json").get("model", {}).get("vocab", {})
    if not tokens.items() <= model.tokenizer.get_vocab().items():
        found.append("another tokenizer")
    return found + changed_settings(checkpoint.manifest().get("settings", {}), model.settings)


def _lineage_differences(
    checkpoint: Checkpoint, identity: RunIdentity, run: TrainingRun
) -> list[str]:
    """0.1.0 stored no identity, but its lineage has the main settings and counts of the rows."""
    found = []
    for stored in Lineage.read(checkpoint).runs[-1:]:
        settings = {name: x for name, x in stored.settings.items() if name not in PROGRESS}
        found += changed_settings(settings, run.settings)
        found += ["other rows"] * bool(changed_settings(stored.data, run.data))
    base = checkpoint.manifest().get("base")
    if (base is None) != (identity.settings["lora_rank"] is None):
        found.append("all its weights" if base is None else "LoRA")
    elif base is not None:
        here = Path(checkpoint.name)
        home = here.parent if here in checkpoints(here.parent).values() else here
        folder = Path(base["name"] or home / BASE_FOLDER)
        if folder.is_dir() and base_digest(file_hashes(folder)) != identity.model:
            found.append("other starting weights")
    return found
