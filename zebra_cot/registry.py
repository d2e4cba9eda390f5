"""The registry of picture readers, by which `score_drawings` judges a task's drawings."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from PIL.Image import Image


class IllegalStepError(Exception):
    """A reader's reason why a picture is no legal step. It becomes a verdict, not an error."""


class Reader(Protocol):
    """Reads and checks the RGB pictures of one attempt. Methods raise IllegalStepError."""

    def read(self, picture: Image) -> Any:
        """What the picture shows, as any value that `==` compares.

        A reading that has `cells`, a grid as a tuple of strings, is compared by those alone.
        """

    def follow(self, reading: Any, missed: int) -> None:
        """Take it as the next step. `missed` counts the illegal pictures since the last legal."""


# Given a row's state and its problem's picture. None declines a row that it cannot judge, such as
# one that an earlier version drew differently.
ReaderFactory = Callable[[dict[str, Any], Any], Reader | None]


class RegisteredReader(NamedTuple):
    factory: ReaderFactory
    whole_question: bool


READERS: dict[str, RegisteredReader] = {}


def register_reader(task: str, factory: ReaderFactory, *, whole_question: bool = False) -> None:
    """Let `score_drawings` judge the pictures drawn for `task`.

    With `whole_question`, the factory gets the list of all the question's pictures, which may be
    empty, in place of the first.
    """
    READERS[task] = RegisteredReader(factory, whole_question)
