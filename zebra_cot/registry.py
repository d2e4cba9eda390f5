"""Where one part of the project finds another's knowledge without importing it up front."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from PIL.Image import Image

from zebra_cot.errors import needs_extra
from zebra_cot.trace import Trace

# Given a row's state and the answer taken from a reply: is that a valid solution?
Checker = Callable[[Mapping[str, Any], str], bool]

_checkers: dict[str, Checker] = {}


def register_checker(task: str, checker: Checker) -> None:
    """Let `score` accept any valid solution of `task`, not only the stored one."""
    _checkers[task] = checker


def find_checker(task: str, config: str | None = None) -> Checker | None:
    """The task's checker, if it has one. Raises MissingExtraError where that cannot be known."""
    if task not in _checkers:
        import_module("zebra_cot.builders.registry").load_task_owner(task, config)
    return _checkers.get(task)


def knows_task(task: str) -> bool:
    """Whether the task is loaded. `find_checker` loads a built-in or installed one."""
    return bool(import_module("zebra_cot.builders.registry").is_registered(task))


class IllegalStepError(Exception):
    """A reader's reason why a picture is no legal step. It becomes a verdict, not an error."""


class Reader(Protocol):
    """Follows the RGB pictures of one attempt at one problem. Methods raise IllegalStepError."""

    def read(self, picture: Image) -> Any:
        """What the picture shows, with the grid as a tuple of strings in its `cells`."""

    def follow(self, reading: Any, missed: int) -> None:
        """Take it as the next step. `missed` counts the illegal pictures since the last legal."""


# Given a row's state and its problem's picture.
ReaderFactory = Callable[[dict[str, Any], Image], Reader]

_readers: dict[str, ReaderFactory] = {}


def register_reader(task: str, factory: ReaderFactory) -> None:
    """Let `score_drawings` judge the pictures drawn for `task`."""
    _readers[task] = factory


def find_reader(task: str, config: str | None = None) -> ReaderFactory | None:
    """The task's reader, if it has one. Raises MissingExtraError where that cannot be known."""
    if task not in _readers:
        import_module("zebra_cot.builders.registry").load_readers(config)
    return _readers.get(task)


# Given a row's state: how many answers are right, and how many are possible.
AnswerCounter = Callable[[dict[str, Any]], tuple[int, int] | None]

_answer_counters: dict[str, AnswerCounter] = {}


def register_answer_counter(task: str, counter: AnswerCounter) -> None:
    """Let an evaluation tell what guessing scores on `task`."""
    _answer_counters[task] = counter


def find_answer_counter(task: str, config: str) -> AnswerCounter | None:
    """The task's counter, if it has one. Raises MissingExtraError where that cannot be known."""
    if task not in _answer_counters:
        import_module("zebra_cot.builders.registry").load_task_owner(task, config)
    return _answer_counters.get(task)


@dataclass(frozen=True)
class TokenCounter:
    """The most tokens that a trace takes under a full-size model, and the paper's limit for it."""

    count: Callable[[Trace], int]
    training_limit: int


def token_counters() -> dict[str, TokenCounter]:
    """By model family. Each keeps its `COUNTER` in lengths.py, and needs no download."""
    with needs_extra("train"):
        families = import_module("zebra_cot.trainers.loading").families()
        return {
            family.name: import_module(f"zebra_cot.trainers.{family.name}.lengths").COUNTER
            for family in families
        }


def published_streams(source: str, configs: Sequence[str], split: str) -> dict[str, Any] | None:
    """A split of rows in the authors' layout, by config. None if `source` has another layout."""
    importer = import_module("zebra_cot.builders.published.streaming")
    is_published = importer.is_published(source)
    return dict(importer.stream_published(source, configs, split)) if is_published else None


def generated_streams(
    configs: Sequence[str], split: str, options: Mapping[str, Any]
) -> dict[str, Any]:
    """A split of rows that are made as they are read, by config. `options` are `ZebraCoT`'s."""
    return dict(import_module("zebra_cot.builder").stream_configs(configs, split, options))
