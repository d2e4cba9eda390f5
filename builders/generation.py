"""One generated problem or row, from its task, level, split, seed and index."""

from collections.abc import Mapping
from random import Random
from types import MappingProxyType
from typing import Any

from zebra_cot.builders.levels import (
    HARD,
    difficulty_of,
    parameter_values,
    with_values,
)
from zebra_cot.builders.recipe import Recipe
from zebra_cot.builders.source import Example
from zebra_cot.builders.task import State, Task, retry
from zebra_cot.errors import InputError
from zebra_cot.hashing import derive_seed
from zebra_cot.rows import Row

GENERATED_LICENSE = "CC-BY-4.0"
NO_VALUES: Mapping[str, Any] = MappingProxyType({})
# With --hold-out-structures, one in this many is held out.
STRUCTURES_PER_HELD_OUT = 4


def parameters_of(task: Task, level: int, values: Mapping[str, Any]) -> Any:
    """The level's parameters, with `values` in place of its own."""
    try:
        parameters = task.parameters(level)
    except InputError as error:
        raise InputError(
            f"{task.name} does not reach level {level}: {error} See `zebra-cot tasks`."
        ) from error
    try:
        return with_values(parameters, values)
    except InputError as error:
        raise InputError(f"{task.name} at level {level}: {error}") from error


def level_name(task: Task, level: int, values: Mapping[str, Any], by_structure: bool) -> str:
    """The part of a row's id and seed that names its level, as "hard" or "level5-side=21"."""
    name = difficulty_of(level) if level <= HARD else f"level{level}"
    used = parameter_values(parameters_of(task, level, values)) if values else {}
    changes = [f"{key}={value}" for key, value in sorted(used.items()) if key in values]
    return "-".join([name, *changes, *["by_structure"] * by_structure])


def sample_problem(
    task: Task,
    level: int,
    split: str,
    seed: int,
    index: int,
    values: Mapping[str, Any] = NO_VALUES,
    by_structure: bool = False,
) -> State:
    """`values` replace parameters. With `by_structure`, whole structures are held out."""
    name = level_name(task, level, values, by_structure)
    parameters = parameters_of(task, level, values)
    rng = Random(derive_seed("problem", task.name, name, split, seed, index))

    def attempt() -> State | None:
        state = task.sample(rng, parameters, split)
        fits = not by_structure or is_held_out(task, state) == (split != "train")
        return state if fits and task.belongs(state, split) else None

    return retry(attempt)


def is_held_out(task: Task, state: State) -> bool | None:
    """By a hash of the structure's name, so every seed and level agrees. None if it has none."""
    if "structure" not in state:
        return None
    return derive_seed("structure", task.name, state["structure"]) % STRUCTURES_PER_HELD_OUT == 0


def generate_row(task: Task, level: int, split: str, index: int, recipe: Recipe) -> Row:
    changes = recipe.parameters, recipe.hold_out_structures
    name = level_name(task, level, *changes)
    state = sample_problem(task, level, split, recipe.seed, index, *changes)
    rng = Random(derive_seed("telling", task.name, name, split, recipe.seed, index))
    return recipe.row(
        Example.solve(task, state, difficulty_of(level), rng, recipe.style(rng)),
        id=f"{task.config}-{task.name}-{name}-{split}-{recipe.seed}-{index}",
        config=task.config,
        group=task.group(state),
        source=task.source,
        license=GENERATED_LICENSE,
        level=level,
    )
