"""Upload a saved model to the Hub, in a form that `load_model` can open."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import HfApi
from huggingface_hub.errors import EntryNotFoundError

from zebra_cot.hub.cards import CARD_NAME, is_blank_card
from zebra_cot.hub.uploads import open_repo, upload_errors
from zebra_cot.trainers.hub.model_card import is_generated_card, write_model_card
from zebra_cot.trainers.models.checkpoint import (
    ADAPTER_FILES,
    BASE_FILES,
    BASE_FOLDER,
    WEIGHT_FILES,
)

IGNORED = ("_*", ".*", "*/.*", "checkpoint-*")


class UnpicklableToken(str):
    """Pickles as "". Trainer saves its arguments beside the weights, and uploads them."""

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return str, ()


def upload_model(
    api: HfApi, folder: Path, repo_id: str, extra_files: Sequence[str] = (), **options: Any
) -> Any:
    """`extra_files` are the families' own. The options are those of `upload_folder`."""
    revision = options.get("revision")
    if revision is not None and not revision.startswith("refs/"):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    ignored = [*IGNORED, *[CARD_NAME] * _has_user_card(api, folder, repo_id, revision)]
    # A stale index or adapter would hide the new weights, and a stale base/ fail its hash check.
    stale = [*WEIGHT_FILES, *ADAPTER_FILES]
    stale += [f"{BASE_FOLDER}/{name}" for name in (*BASE_FILES, "*.ckpt", *extra_files)]
    return api.upload_folder(
        repo_id=repo_id,
        folder_path=folder,
        ignore_patterns=ignored,
        delete_patterns=stale,
        **options,
    )


def push_model(
    model: Any,
    repo_id: str,
    *,
    private: bool | None = None,
    token: str | bool | None = None,
    tags: Sequence[str] | str | None = None,
    max_shard_size: int | str = "50GB",
    commit_message: str = "Upload the model with zebra-cot",
    **options: Any,
) -> Any:
    api = HfApi(token=token)
    with upload_errors(repo_id, token), TemporaryDirectory() as scratch:
        repo_id = open_repo(api, repo_id, "model", private).repo_id
        model.save_pretrained(scratch, max_shard_size=max_shard_size)
        folder, name = Path(scratch), repo_id.rpartition("/")[2]
        write_model_card(
            folder, model, model.lineage, name=name, repo_id=repo_id, tags=as_list(tags)
        )
        return upload_model(api, folder, repo_id, commit_message=commit_message, **options)


def as_list(names: Sequence[str] | str | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _has_user_card(api: HfApi, folder: Path, repo_id: str, revision: str | None) -> bool:
    """Whether the repository has a card that a person wrote, and ours would replace it."""
    if not is_generated_card((folder / CARD_NAME).read_bytes()):
        return False
    with TemporaryDirectory() as scratch:
        try:
            path = api.hf_hub_download(repo_id, CARD_NAME, revision=revision, local_dir=scratch)
        except EntryNotFoundError:
            return False
        card = Path(path).read_bytes()
    return not (is_generated_card(card) or is_blank_card(card))
