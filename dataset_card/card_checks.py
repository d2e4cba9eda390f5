"""Checking offline that a folder's card matches its manifest."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from zebra_cot.dataset_card.card import picture_paths
from zebra_cot.dataset_card.header import card_header
from zebra_cot.errors import InputError
from zebra_cot.hub.cards import CARD_NAME, HEADER, MAX_CARD_BYTES
from zebra_cot.io.images import as_image
from zebra_cot.io.limits import LimitError, check_yaml
from zebra_cot.manifest import Manifest


def card_faults(folder: Path, manifest: Manifest) -> Iterator[str]:
    """Prose and tags that the user added are allowed."""
    path = folder / CARD_NAME
    if not path.is_file():
        yield "it is missing"
        return
    if path.stat().st_size > MAX_CARD_BYTES:
        yield f"it is over the limit of {MAX_CARD_BYTES:,} bytes"
        return
    try:
        card = path.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        yield "it is not UTF-8 text"
        return
    if card.startswith("\ufeff"):
        yield "it begins with a byte order mark, which hides the header from `datasets`"
    else:
        yield from _header_faults(card, card_header(manifest))
    for name in picture_paths(card):
        try:
            as_image(folder / name)
        except (InputError, OSError):
            yield f"its picture {name} is missing or damaged"


def _header_faults(card: str, expected: dict[str, Any]) -> Iterator[str]:
    text = found[1] if (found := HEADER.match(card)) else ""
    try:
        check_yaml(text)
        header = yaml.safe_load(text)
    except LimitError as error:
        yield f"its YAML header cannot be read: {error}"
        return
    except (ValueError, yaml.YAMLError):
        header = None
    if not isinstance(header, dict):
        yield "its YAML header is missing or cannot be read"
        return
    if header.get("license") not in (expected["license"], [expected["license"]]):
        yield f"its license is not {expected['license']}, which the rows' licences require"
    if "dataset_info" in expected and header.get("dataset_info") != expected["dataset_info"]:
        yield "it does not declare the columns, which configs of two formats need"
    listed = header.get("configs")
    listed = listed if isinstance(listed, list) else []
    for config in expected["configs"]:
        if config not in listed and _with_patterns(config) not in listed:
            yield f"it does not list the present shards of {config['config_name']}"
    if len(listed) > len(expected["configs"]):
        yield "it lists more configs than the manifest has"


def _with_patterns(config: dict[str, Any]) -> dict[str, Any]:
    """The form in cards of version 0.1, where a glob pattern replaces over ten shards."""
    data_files = []
    for split in config["data_files"]:
        patterns = {path: re.sub(r"-\d{5}-of-", "-?????-of-", path) for path in split["path"]}
        counts = Counter(patterns.values())
        paths = (pattern if counts[pattern] > 10 else path for path, pattern in patterns.items())
        data_files.append({**split, "path": list(dict.fromkeys(paths))})
    return {**config, "data_files": data_files}
