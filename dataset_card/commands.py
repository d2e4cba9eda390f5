"""The command line that rebuilds a config, from the settings in its manifest."""

import shlex
from pathlib import Path

from zebra_cot.manifest import ConfigEntry

FLAGS = {
    "rows": "--rows",
    "seed": "--seed",
    "image_size": "--image-size",
    "tasks": "--tasks",
    "difficulties": "--difficulty",
}


def build_command(folder: Path, config: str, entry: ConfigEntry) -> str:
    words = ["zebra-cot", "build", config, "--out", str(folder)]
    for name, flag in FLAGS.items():
        value = entry.settings.get(name)
        values = value if isinstance(value, list | tuple) else [value]
        if value is not None and values:
            words += [flag, *map(str, values)]
    return shlex.join([*words, *["--brief"] * bool(entry.settings.get("brief"))])
