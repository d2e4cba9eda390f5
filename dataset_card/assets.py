"""The card's images and audit files. Each name holds a hash of its inputs, so none is stale."""

import re
from collections.abc import Collection
from pathlib import Path

from zebra_cot.hashing import digest

# No config can take this name, which has a hyphen.
ASSETS_FOLDER = "card-assets"
ASSET = re.compile(rf"{ASSETS_FOLDER}/zebra-cot-[a-z0-9_-]+-[0-9a-f]{{16}}\.(?:json|png|webp)")


def asset_name(label: str, suffix: str, *made_from: object) -> str:
    """A path relative to the dataset folder. The Hub resolves such paths in a card."""
    return f"{ASSETS_FOLDER}/zebra-cot-{label}-{digest(*made_from)[:16]}{suffix}"


def list_assets(folder: Path) -> list[str]:
    names = (f"{ASSETS_FOLDER}/{path.name}" for path in (folder / ASSETS_FOLDER).glob("*"))
    return sorted(name for name in names if ASSET.fullmatch(name))


def remove_other_assets(folder: Path, kept: Collection[str]) -> None:
    for name in list_assets(folder):
        if name not in kept:
            (folder / name).unlink(missing_ok=True)
