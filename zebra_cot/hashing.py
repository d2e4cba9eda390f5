"""Stable hashes: the same on every machine, in every process and in every release."""

import hashlib
import json
from pathlib import Path
from typing import Any


def digest(*values: Any) -> str:
    """Hash JSON values to 32 hex digits."""
    return bytes_digest(json.dumps(values, sort_keys=True, separators=(",", ":")).encode())


def bytes_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def derive_seed(*values: Any) -> int:
    """A 60-bit seed. Hashing, unlike adding, keeps neighbouring seeds' streams apart."""
    return int(digest(*values)[:15], 16)
