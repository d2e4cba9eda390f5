"""Writing a folder's card again while its rows stay as they are."""

from pathlib import Path

from zebra_cot.builders.storage.publishing import settled
from zebra_cot.dataset_card import write_card
from zebra_cot.dataset_card.assets import held_assets, remove_other_assets
from zebra_cot.manifest import Manifest


def rewrite_card(folder: Path, *, redraw: bool = False) -> None:
    """With `redraw`, no picture is reused."""
    Manifest.read(folder)  # before taking a lock in what may be no dataset at all
    with settled(folder) as manifest:
        if redraw:
            remove_other_assets(folder, [n for n in held_assets(folder) if n.endswith(".json")])
        if manifest.configs:
            write_card(folder, manifest)
