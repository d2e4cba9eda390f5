"""Tasks and sources that live outside this package."""

import runpy
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from zebra_cot.errors import InputError

ENTRY_POINT_GROUP = "zebra_cot.tasks"
# The --plugin files that have been run, by the module name that their classes carry.
plugin_files: dict[str, Path] = {}


def load_plugin_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"--plugin takes a Python file, and {path} is not one.")
    # Run and not imported, so that cloudpickle sends its classes to the workers by value. The
    # workers could not import the module by name.
    module = f"zebra_cot_plugin_{path.stem}"
    plugin_files[module] = path.absolute()
    runpy.run_path(str(path), run_name=module)


@cache
def load_installed_plugins() -> None:
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        entry_point.load()
