"""`zebra-cot push`: upload a valid folder to the Hub, in one commit."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.utils import validate_repo_id

from zebra_cot.dataset_card.assets import ASSET, list_assets
from zebra_cot.dataset_card.card import is_our_card
from zebra_cot.dataset_card.validation import validate
from zebra_cot.errors import InputError
from zebra_cot.hub.cards import CARD_NAME, UNKNOWN_ADDRESS, is_blank_card
from zebra_cot.hub.uploads import open_repo, upload_errors
from zebra_cot.manifest import MANIFEST_NAME, Manifest


@dataclass(frozen=True)
class PushReport:
    """`files` are the dataset's, whether or not the repository had them already."""

    url: str
    files: list[str]
    removed: list[str]

    def __str__(self) -> str:
        removed = f" Removed {len(self.removed):,} that they replace." if self.removed else ""
        return f"The dataset's {len(self.files):,} files are at {self.url}.{removed}"


def push(
    folder: str | PathLike[str],
    repo_id: str,
    *,
    private: bool = False,
    overwrite: bool = False,
    token: str | None = None,
    workers: int | None = None,
) -> PushReport:
    """Validate `folder`, then upload its card, manifest and shards, and nothing else in it.

    Files of an earlier upload that are no longer part of the dataset are removed. Without
    `overwrite`, a push that would drop a config, or replace a file that is not ours, is refused.
    """
    folder, api = Path(folder), HfApi(token=token)
    with upload_errors(repo_id, token):
        validate_repo_id(repo_id)
        manifest = _valid_manifest(folder, workers)
        files = [CARD_NAME, MANIFEST_NAME, *list_assets(folder), *manifest.shards]
        url = open_repo(api, repo_id, "dataset", private)
        remote = _Remote(api, url.repo_id)
        if not overwrite:
            remote.check_replaceable(manifest, files)
        removed = sorted(remote.ours - set(files))
        try:
            additions = [CommitOperationAdd(n, _content(folder, n, url.repo_id)) for n in files]
            api.preupload_lfs_files(url.repo_id, additions, repo_type="dataset", free_memory=False)
        finally:
            # A build that ends meanwhile may also make the transfer fail, for a file that is gone.
            if Manifest.read(folder) != manifest:
                raise InputError(f"{folder} changed during the upload. Push it again.")
        api.create_commit(
            url.repo_id,
            [*map(CommitOperationDelete, removed), *additions],
            repo_type="dataset",
            commit_message="Upload the dataset with zebra-cot",
            parent_commit=remote.commit,
        )
    return PushReport(str(url), files, removed)


def _valid_manifest(folder: Path, workers: int | None) -> Manifest:
    report = validate(folder, workers=workers)
    if report.faults:
        first, others = report.faults[0], len(report.faults) - 1
        more = f" `zebra-cot validate` lists {others:,} more." if others else ""
        raise InputError(
            f"{folder} is not valid, so nothing was sent. {first}{more} {first.remedy}"
        )
    return report.manifest


def _content(folder: Path, name: str, repo_id: str) -> Path | bytes:
    if name != CARD_NAME:
        return folder / name
    return (folder / name).read_bytes().replace(UNKNOWN_ADDRESS.encode(), repo_id.encode(), 1)


class _Remote:
    """A repository at one commit. `ours` are the files that an upload of a folder put there."""

    def __init__(self, api: HfApi, repo_id: str) -> None:
        info = api.dataset_info(repo_id, timeout=30)
        self.name, self.commit = repo_id, info.sha
        self.files = set(api.list_repo_files(repo_id, repo_type="dataset", revision=info.sha))
        self.ours = set(filter(ASSET.fullmatch, self.files))
        self.manifest = Manifest()
        with TemporaryDirectory() as scratch:
            copy = Path(scratch)
            for name in self.files & {CARD_NAME, MANIFEST_NAME}:
                api.hf_hub_download(
                    repo_id, name, repo_type="dataset", revision=info.sha, local_dir=copy
                )
            card = copy / CARD_NAME
            if card.exists() and (is_our_card(card) or is_blank_card(card.read_bytes())):
                self.ours.add(CARD_NAME)
            try:
                self.manifest = Manifest.read(copy)
            except InputError:
                return  # there is none, or it is somebody else's
        self.ours |= self.files & {MANIFEST_NAME, *self.manifest.shards}

    def check_replaceable(self, manifest: Manifest, files: Collection[str]) -> None:
        if dropped := sorted(self.manifest.configs.keys() - manifest.configs.keys()):
            raise InputError(
                f"{self.name} holds {', '.join(dropped)}, which this folder lacks, so nothing was "
                "sent. Pass --overwrite to remove that from the Hub, or choose another name."
            )
        if theirs := sorted((self.files - self.ours).intersection(files)):
            raise InputError(
                f"{self.name} holds {theirs[0]}, which zebra-cot did not upload, so "
                "nothing was sent. Pass --overwrite to replace it, or choose another name."
            )
