"""Generated rows, each addressable by its split and index."""

from collections.abc import Mapping
from random import Random
from types import MappingProxyType
from typing import Any

from zebra_cot.builders.drawing import TINY_BELOW
from zebra_cot.builders.levels import HARD, difficulty_of, parameter_values, with_values
from zebra_cot.builders.recipe import IMAGE_SIZES, Recipe
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.source import Example
from zebra_cot.builders.task import State, Task, retry
from zebra_cot.errors import InputError, check_known
from zebra_cot.hashing import derive_seed
from zebra_cot.rows import DIFFICULTIES, Row
from zebra_cot.splits import SPLITS

GENERATED_LICENSE = "CC-BY-4.0"
NO_VALUES: Mapping[str, Any] = MappingProxyType({})


def parameters_of(task: Task, level: int, values: Mapping[str, Any] = NO_VALUES) -> Any:
    """The level's parameters, with `values` in place of its own."""
    try:
        return with_values(task.parameters(level), values)
    except InputError as error:
        raise InputError(f"{task.name} at level {level}: {error}") from error


def level_name(task: Task, level: int, values: Mapping[str, Any] = NO_VALUES) -> str:
    """The part of a row's id and seed that names its level, as "hard" or "level5-side=21"."""
    name = difficulty_of(level) if level <= HARD else f"level{level}"
    used = parameter_values(parameters_of(task, level, values)) if values else {}
    return "-".join([name, *(f"{key}={x}" for key, x in sorted(used.items()) if key in values)])


def sample_problem(
    task: Task, level: int, split: str, seed: int, index: int, values: Mapping[str, Any] = NO_VALUES
) -> State:
    level = _transitional(level)
    name, parameters = level_name(task, level, values), parameters_of(task, level, values)
    rng = Random(derive_seed("problem", task.name, name, split, seed, index))

    def attempt() -> State | None:
        state = task.sample(rng, parameters, split)
        return state if task.belongs(state, split) else None

    return retry(attempt)


def _transitional(level: Any) -> int:
    return DIFFICULTIES.index(level) if isinstance(level, str) else level


def generate_row(task: Task, level: int, split: str, index: int, recipe: Recipe) -> Row:
    level = _transitional(level)
    name = level_name(task, level, recipe.parameters)
    state = sample_problem(task, level, split, recipe.seed, index, recipe.parameters)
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


class MissingLevelsError(InputError):
    """No chosen task of a config has the levels that were asked for."""


class RowGenerator:
    """Generates any row of a config, cycling through its tasks and levels.

    `zebra-cot build` and the `ZebraCoT` builder both use this, so they give the same rows.
    A task takes those of the recipe's levels that it has, and is left out if a split has none.
    """

    def __init__(self, config: str, recipe: Recipe) -> None:
        tasks = tasks_of(config)
        for name in recipe.tasks:
            check_known(f"{config} task", name, [task.name for task in tasks])
        chosen = [task for task in tasks if not recipe.tasks or task.name in recipe.tasks]
        self._recipe = recipe
        self.tasks = [task for task in chosen if all(self._levels(task, s) for s in SPLITS)]
        wanted = sorted({level for split in SPLITS for level in recipe.levels_of(split)})
        self.notices = [
            f"{task.name} stops at level {task.max_level}"
            + ("." if task in self.tasks else ", so it was left out.")
            for task in chosen
            if not task.has_level(wanted[-1])
        ]
        if not self.tasks or (recipe.tasks and self.tasks != chosen):
            task = next(task for task in chosen if task not in self.tasks)
            raise MissingLevelsError(
                f"{task.name} of {config} stops at level {task.max_level}. Ask for a lower level "
                "in every split, or choose other tasks: `zebra-cot tasks` lists their levels."
            )
        too_detailed = [task.name for task in self.tasks if not task.draws_tiny]
        if recipe.image_size < TINY_BELOW and too_detailed:
            raise InputError(
                f"{', '.join(too_detailed)} of {config} cannot be drawn below {TINY_BELOW} pixels. "
                "Raise --image-size, or choose other --tasks."
            )
        self._parameters = {
            (task, level): parameters_of(task, level, recipe.parameters)
            for task in self.tasks
            for level in filter(task.has_level, wanted)
        }
        self._check_legible()

    def slot(self, split: str, index: int) -> tuple[Task, int, int]:
        """The task and level of a split's row `index`, and its index among theirs."""
        turn, task_number = divmod(index, len(self.tasks))
        levels = self._levels(task := self.tasks[task_number], split)
        task_index, position = divmod(turn, len(levels))
        # Staggered by task, so that even the first few rows span the levels.
        return task, levels[(position + task_number) % len(levels)], task_index

    def row(self, split: str, index: int) -> Row:
        task, level, task_index = self.slot(split, index)
        return generate_row(task, level, split, task_index, self._recipe)

    def rows(self, split: str, indices: range) -> list[Row]:
        return [self.row(split, index) for index in indices]

    def task_levels(self) -> dict[str, dict[str, Any]]:
        """For the manifest: the parameters of each task at each of its levels."""
        found: dict[str, dict[str, Any]] = {task.name: {} for task in self.tasks}
        for (task, level), parameters in self._parameters.items():
            found[task.name][str(level)] = parameter_values(parameters)
        return found

    def _levels(self, task: Task, split: str) -> list[int]:
        return list(filter(task.has_level, self._recipe.levels_of(split)))

    def _check_legible(self) -> None:
        size, needs = self._recipe.image_size, []
        for (task, level), parameters in self._parameters.items():
            if size < TINY_BELOW:
                needs.append((task.min_tiny_size(parameters), level, task.name))
            # Levels 0 to 2 are laid out for 512 px, and may be scaled down for a smaller model.
            elif level > HARD or self._recipe.parameters:
                needs.append((task.min_image_size(parameters), level, task.name))
        needed, level, name = max(needs, default=(0, 0, ""))
        if needed > size:
            limit = IMAGE_SIZES[-1]
            remedy = f"--image-size {needed}" + f", over the limit of {limit}" * (needed > limit)
            setting = " with this --set" if self._recipe.parameters else ""
            raise InputError(
                f"{name} at level {level}{setting} would be illegible at {size} pixels. It needs "
                f"{remedy}. `zebra-cot tasks` gives each level's size."
            )
