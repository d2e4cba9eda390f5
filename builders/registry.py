"""The tasks and sources of each config. A config's modules load when it is first asked for."""

import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from zebra_cot.builders.plugins import load_installed_plugins
from zebra_cot.builders.source import Source, is_built_in
from zebra_cot.builders.task import State, Task
from zebra_cot.errors import InputError, MissingExtraError, check_known, needs_extra
from zebra_cot.manifest import check_config_name
from zebra_cot.registry import READERS, RegisteredReader
from zebra_cot.scoring.checkers import Checker
from zebra_cot.subdomains import BUILT_IN

TaskClass = TypeVar("TaskClass", bound=type[Task])
SourceClass = TypeVar("SourceClass", bound=type[Source])
# Given a row's state: how many answers are right, and how many are possible.
AnswerCounter = Callable[[State], tuple[int, int] | None]

_REFINE_MODES = {"physics": "structure", "competitive_programming": "sketch"}

_tasks: dict[str, Task] = {}
_sources: dict[str, Source] = {}
_checkers: dict[str, Checker] = {}
_answer_counters: dict[str, AnswerCounter] = {}


def register_task(cls: TaskClass) -> TaskClass:
    """Class decorator. Names are unique across configs, since `score` may be given no config."""
    check_config_name(cls.config)
    known = _tasks.get(cls.name)
    # The same class may come again, as when a notebook cell is run twice.
    if known is not None and type(known).__module__ != cls.__module__:
        raise InputError(f"The task name {cls.name!r} is taken, in {known.config}. Pick another.")
    _tasks[cls.name] = cls()
    register_grading(_tasks[cls.name])
    return cls


def register_grading(task: Task) -> None:
    """Grade the task's rows by its own `accepts` and `count_answers`, where it overrides them."""
    if type(task).accepts is not Task.accepts:
        _checkers[task.name] = lambda state, answer: task.accepts(dict(state), answer)
    if type(task).count_answers is not Task.count_answers:
        _answer_counters[task.name] = task.count_answers


def register_source(cls: SourceClass) -> SourceClass:
    _sources[cls.name] = cls()
    return cls


def buildable_configs() -> list[str]:
    """The configs that have tasks: the paper's in its order, ours, then users' own."""
    load_installed_plugins()
    built_in = [config for config in BUILT_IN if _package(config)]
    return list(dict.fromkeys([*built_in, *(task.config for task in _tasks.values())]))


def tasks_of(config: str) -> list[Task]:
    _load_known(config)
    tasks = [task for _, task in sorted(_tasks.items()) if task.config == config]
    if not tasks:
        raise InputError(
            f"{config} has no generator. Build one of {', '.join(buildable_configs())}, or get "
            f"the authors' {config} rows with `zebra-cot import`."
        )
    return tasks


def tasks_named(names: Sequence[str]) -> list[Task]:
    """The tasks of these names, which may also name configs. With no names, every task."""
    configs, found = buildable_configs(), []
    for name in names or configs:
        if name not in configs:
            _load_task_owner(name, None)
            check_known("task or config", name, [*configs, *sorted(_tasks)])
        found += tasks_of(name) if name in configs else [_tasks[name]]
    return list(dict.fromkeys(found))


def source_for(config: str, path: Path) -> Source:
    """The config's reader that recognises `path`."""
    _load_known(config)
    sources = [source for source in _sources.values() if source.config == config]
    if not sources and config in _REFINE_MODES:
        raise InputError(
            f"A source for {config} goes through a language model. Run `zebra-cot refine {path} "
            f"--mode {_REFINE_MODES[config]} --out DIR`."
        )
    if not sources:
        raise InputError(f"{config} reads no source. Leave out --source to generate its rows.")
    for source in sources:
        if source.recognises(path):
            return source
    expected = " or ".join(source.expects for source in sources)
    if not path.exists():
        raise InputError(f"{path} does not exist. --source for {config} takes {expected}.")
    raise InputError(f"Cannot read {path}: --source for {config} takes {expected}.")


def is_registered(task: str) -> bool:
    return task in _tasks


def has_plugin_checker(task: str, config: str) -> bool:
    """Whether the task has a checker that loading the built-in `config` would not register."""
    known = _tasks.get(task)
    if known is None or task not in _checkers:
        return False
    return not (is_built_in(known) and known.config == config)


def find_checker(task: str, config: str | None = None) -> Checker | None:
    """The task's checker, if it has one. Raises MissingExtraError where that cannot be known."""
    if task not in _checkers:
        _load_task_owner(task, config)
    return _checkers.get(task)


def find_answer_counter(task: str, config: str) -> AnswerCounter | None:
    if task not in _answer_counters:
        _load_task_owner(task, config)
    return _answer_counters.get(task)


def find_reader(task: str, config: str | None = None) -> RegisteredReader | None:
    if task not in READERS:
        _load_readers(config)
    return READERS.get(task)


def _load_task_owner(task: str, config: str | None) -> None:
    """Load whichever config defines `task`, so that its checker is registered."""
    load_installed_plugins()
    if task in _tasks:
        return
    if config is not None:
        _load(config)
        return
    missing = None
    for candidate in BUILT_IN:
        try:
            _load(candidate)
        except MissingExtraError as error:
            missing = error
        if task in _tasks:
            return
    if missing is not None:
        raise missing


@cache
def _load_readers(config: str | None) -> None:
    """Load the config, or else all, if it has a reader.py. The others then need no extra."""
    load_installed_plugins()
    for candidate in BUILT_IN if config is None else [config]:
        if (package := _package(candidate)) and find_spec(f"{package}.reader"):
            _load(candidate)


def _package(config: str) -> str | None:
    if config in BUILT_IN:
        name = f"zebra_cot.builders.{BUILT_IN[config].package}"
        with suppress(ModuleNotFoundError):
            return name if find_spec(name) else None
    return None


def _load_known(config: str) -> None:
    load_installed_plugins()
    own = [item.config for items in (_tasks, _sources) for item in items.values()]
    check_known("config", config, dict.fromkeys([*BUILT_IN, *own]))
    _load(config)


@cache
def _load(config: str) -> None:
    """Import every module of the config's package, so that adding a task takes one file."""
    if package := _package(config):
        with needs_extra("build"):
            for module in pkgutil.iter_modules(import_module(package).__path__):
                import_module(f"{package}.{module.name}")
