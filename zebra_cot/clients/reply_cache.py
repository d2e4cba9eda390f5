"""The reply cache: an append-only JSONL file, written as each reply arrives."""

import base64
import json
import logging
import os
import threading
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from zebra_cot.clients.base import Reply

logger = logging.getLogger(__name__)


class ReplyCache:
    """Replies by key. Only their offsets are kept in memory. Thread-safe.

    `header` is the file's first line, which names its format.
    """

    def __init__(self, path: Path, header: Mapping[str, Any]) -> None:
        self._path = path
        self._header = dict(header)
        self._lock = threading.Lock()
        self._offsets: dict[str, int] = {}
        self._closed = False
        self._needs_newline = False
        if path.exists():
            self._index()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def get(self, key: str) -> Reply | None:
        if key not in self._offsets:
            return None
        with self._path.open("rb") as file:
            file.seek(self._offsets[key])
            return _parse(file.readline())[1]

    def put(self, key: str, reply: Reply) -> None:
        parts = [
            {"text": part} if isinstance(part, str) else {"png": base64.b64encode(part).decode()}
            for part in reply.parts
        ]
        line = _line({"key": key, **asdict(reply), "parts": parts})
        with self._lock:
            # A call may finish after its run has released the folder's lock.
            if self._closed:
                return
            self._path.touch()
            size = self._path.stat().st_size
            before = b"\n" * self._needs_newline if size else _line(self._header)
            try:
                with self._path.open("ab") as file:
                    file.write(before + line)
            except OSError:
                # Roll back: a partial line would corrupt the next one.
                os.truncate(self._path, size)
                raise
            self._offsets[key], self._needs_newline = size + len(before), False

    def _index(self) -> None:
        damaged = 0
        with self._path.open("rb") as file:
            line = file.readline()
            offset = len(line)
            for line in file:
                try:
                    self._offsets[_parse(line)[0]] = offset
                except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
                    damaged += 1
                offset += len(line)
        # A run that was killed in mid-write leaves part of a line.
        self._needs_newline = not line.endswith(b"\n")
        if damaged:
            logger.warning("Skipped %d damaged lines of %s.", damaged, self._path)


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _parse(line: bytes) -> tuple[str, Reply]:
    record = json.loads(line)
    parts = [
        part["text"] if isinstance(part.get("text"), str) else base64.b64decode(part["png"])
        for part in record.pop("parts")
    ]
    return record.pop("key"), Reply(parts, **record)
