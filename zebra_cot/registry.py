"""The registry of picture readers, by which `score_drawings` judges a task's drawings."""

from collections.abc import Callable
from typing import Any, Protocol

from PIL.Image import Image


class IllegalStepError(Exception):
    """A reader's reason why a picture is no legal step. It becomes a verdict, not an error."""


class PictureReader(Protocol):
    """Follows the RGB pictures of one attempt at one problem. Methods raise IllegalStepError."""

    def read(self, picture: Image) -> Any:
        """What the picture shows, with the grid as a tuple of strings in its `cells`."""

    def follow(self, reading: Any, missed: int) -> None:
        """Take it as the next step. `missed` counts the illegal pictures since the last legal."""


# Given a row's state and its problem's picture.
PictureReaderFactory = Callable[[dict[str, Any], Image], PictureReader]

READERS: dict[str, PictureReaderFactory] = {}


def register_reader(task: str, factory: PictureReaderFactory) -> None:
    """Let `score_drawings` judge the pictures drawn for `task`."""
    READERS[task] = factory
