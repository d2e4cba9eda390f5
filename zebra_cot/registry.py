"""The registry of picture readers, by which `score_drawings` judges a task's drawings."""

from collections.abc import Callable
from typing import Any, Protocol

from PIL.Image import Image


class IllegalStepError(Exception):
    """A reader's reason why a picture is no legal step. It becomes a verdict, not an error."""


class Reader(Protocol):
    """Reads and checks the RGB pictures of one attempt. Methods raise IllegalStepError."""

    def read(self, picture: Image) -> Any:
        """What the picture shows, with the grid as a tuple of strings in its `cells`."""

    def follow(self, reading: Any, missed: int) -> None:
        """Take it as the next step. `missed` counts the illegal pictures since the last legal."""


# Given a row's state and its problem's picture.
ReaderFactory = Callable[[dict[str, Any], Image], Reader]

READERS: dict[str, ReaderFactory] = {}


def register_reader(task: str, factory: ReaderFactory) -> None:
    """Let `score_drawings` judge the pictures drawn for `task`."""
    READERS[task] = factory
