"""A list and a dictionary in scratch files, so that memory does not grow with the data."""

import pickle
import sqlite3
import tempfile
from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")


class DiskList(Generic[T]):
    """Appended to first, then read any number of times."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._length = 0

    def append(self, item: T) -> None:
        pickle.dump(item, self._file)
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        offset = 0
        for _ in range(self._length):
            self._file.seek(offset)
            item = pickle.load(self._file)
            offset = self._file.tell()
            yield item

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


class DiskDict:
    """Keys are strings and numbers, or tuples of them."""

    def __init__(self) -> None:
        # An unnamed SQLite database caches two megabytes, and spills the rest to a scratch file.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE items (key TEXT PRIMARY KEY, value) WITHOUT ROWID")

    def get(self, key: object, default: Any = None) -> Any:
        query = "SELECT value FROM items WHERE key = ?"
        found = self._database.execute(query, [repr(key)]).fetchone()
        return pickle.loads(found[0]) if found else default

    def __setitem__(self, key: object, value: object) -> None:
        self._database.execute("REPLACE INTO items VALUES (?, ?)", [repr(key), pickle.dumps(value)])

    def add(self, key: object) -> bool:
        """Use it as a set: insert `key`, and return whether it is new."""
        query = "INSERT OR IGNORE INTO items VALUES (?, ?)"
        return bool(self._database.execute(query, [repr(key), pickle.dumps(True)]).rowcount)

    def setdefault(self, key: object, value: T) -> T:
        found: T | None = self.get(key)
        if found is None:
            self[key] = found = value
        return found

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()
