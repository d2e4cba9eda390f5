"""What the card says of a config's levels, from the settings of its build."""

from contextlib import suppress
from typing import NamedTuple

from zebra_cot.builders.levels import format_levels
from zebra_cot.builders.recipe import Recipe
from zebra_cot.manifest import ConfigEntry

_SETTINGS = ("difficulties", "levels", "test_levels", "parameters", "hold_out_structures")


class ConfigLevels(NamedTuple):
    train: str
    held_out: str
    parameters: str
    holds_out_structures: bool


def config_levels(entry: ConfigEntry) -> ConfigLevels | None:
    """None unless the manifest records the tasks' levels, as that of a generated config does."""
    settings = entry.settings
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        recipe = Recipe(**{name: settings[name] for name in _SETTINGS if name in settings})
        built = {int(level) for levels in settings["task_levels"].values() for level in levels}
        return ConfigLevels(
            format_levels(built.intersection(recipe.levels_of("train"))),
            format_levels(built.intersection(recipe.levels_of("test"))),
            " ".join(f"{name}={value}" for name, value in recipe.parameters.items()),
            bool(recipe.hold_out_structures),
        )
    return None
