"""A disk cache of the frozen encoder's image codes or latents, shared by ranks and runs."""

import hashlib
import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.constants import HF_ASSETS_CACHE
from PIL.Image import Image
from torch import Tensor, nn

from zebra_cot.trainers.data.stored_images import content_digest
from zebra_cot.trainers.models.identity import weights_hash

logger = logging.getLogger(__name__)

# Raise the number whenever preprocessing, or the layout of an encoding, changes.
FILE_NAME = "encodings-1.sqlite"
DEFAULT_FOLDER = Path(HF_ASSETS_CACHE, "zebra-cot")
SCHEMA = "CREATE TABLE IF NOT EXISTS encodings (key PRIMARY KEY, encoder, checksum, data)"
LOCK_TIMEOUT_SECONDS = 60
EVICTION_BATCH = 256


class ImageCache:
    """Entries are keyed by the encoder's weights, the preprocessing and the picture's content.

    SQLite's transactions make it safe against kills and concurrent writers. At `gigabytes`, other
    encoders' entries are evicted, and then no more are added: evicting this encoder's would only
    lose pictures that the next epoch needs. 0 turns the cache off.
    """

    def __init__(self, folder: str | Path | None = None, gigabytes: float = 0) -> None:
        self.path = Path(folder or DEFAULT_FOLDER).expanduser() / FILE_NAME
        self.limit = gigabytes * 1e9
        self._is_full = False
        self._versions: list[tuple[int, int]] = []
        self._encoder_hash = b""

    def fetch(
        self,
        encoder: nn.Module,
        pictures: Sequence[tuple[Image, Any]],
        encode: Callable[[list[int]], Iterable[Tensor]],
        dtype: torch.dtype,
    ) -> list[Tensor]:
        """A flat CPU tensor for each (picture, preprocessing settings) pair.

        `encode` is given the indices of the cache misses.
        """
        weights = self._hash_encoder(encoder) if self.limit else b""
        keys = [
            hashlib.sha256(weights + content_digest(image) + repr(settings).encode()).digest()
            for image, settings in pictures
        ]
        found = self._read(set(keys))
        missing = {key: index for index, key in enumerate(keys) if key not in found}
        if missing:
            encoded = (x.to("cpu", dtype).numpy().tobytes() for x in encode([*missing.values()]))
            new = dict(zip(missing, encoded, strict=True))
            self._write(new)
            found |= new
        return [torch.frombuffer(bytearray(found[key]), dtype=dtype) for key in keys]

    def _hash_encoder(self, encoder: nn.Module) -> bytes:
        """Recomputed only after weights have been loaded, moved or updated."""
        versions = [(weight.data_ptr(), weight._version) for weight in encoder.parameters()]
        if versions != self._versions:
            self._versions, self._encoder_hash = versions, bytes.fromhex(weights_hash(encoder))
        return self._encoder_hash

    def _read(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self.limit:
            with self._disable_on_error(), self._connect() as database:
                database.execute("BEGIN")  # one lock for all the keys
                query = "SELECT checksum, data FROM encodings WHERE key = ?"
                for key in keys:
                    for checksum, data in database.execute(query, [key]):
                        if checksum == zlib.crc32(key + data):
                            found[key] = data
        return found

    def _write(self, entries: Mapping[bytes, bytes]) -> None:
        if not self.limit or self._is_full:
            return
        with self._disable_on_error(), self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            for key, data in entries.items():
                if not self._make_room(database, len(data)):
                    self._is_full = True
                    logger.warning(
                        f"The image cache {self.path} is full, so further pictures are encoded "
                        "every time. To keep more, raise image_cache_gb."
                    )
                    break
                entry = key, self._encoder_hash[:8], zlib.crc32(key + data), data
                database.execute("REPLACE INTO encodings VALUES (?, ?, ?, ?)", entry)

    def _make_room(self, database: sqlite3.Connection, size: int) -> bool:
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        evict = (
            "DELETE FROM encodings WHERE rowid IN "
            "(SELECT rowid FROM encodings WHERE encoder != ? ORDER BY rowid LIMIT ?)"
        )
        while database.execute(used).fetchone()[0] + size > self.limit:
            if not database.execute(evict, [self._encoder_hash[:8], EVICTION_BATCH]).rowcount:
                return False
        return True

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """A connection lasts for one batch, so that the model can be copied, and workers forked."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, LOCK_TIMEOUT_SECONDS)) as database, database:
            # fsync would only guard against a power cut, which the checksums detect.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(SCHEMA)
            yield database

    @contextmanager
    def _disable_on_error(self) -> Iterator[None]:
        """A full disk or a damaged file must not end a run."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.limit = 0
            logger.warning(
                f"Continuing without the image cache {self.path}: {error}. Delete that file, or "
                "choose another image_cache_dir."
            )


NO_CACHE = ImageCache()
