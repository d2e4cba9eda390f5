"""The versions of the code that makes a config's rows, so that a build never mixes two."""

import ast
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

import cloudpickle

from zebra_cot import builders
from zebra_cot.builders import row_generator
from zebra_cot.builders.plugins import plugin_files
from zebra_cot.builders.storage import shards
from zebra_cot.errors import ZebraError
from zebra_cot.hashing import bytes_digest, digest, file_hash
from zebra_cot.manifest import library_versions
from zebra_cot.subdomains import BUILT_IN

GENERATOR_LIBRARIES = ("chess", "cozy-chess-py", "mujoco", "rdkit")


def generator_versions(config: str, task_classes: Iterable[type] = ()) -> dict[str, str]:
    """Libraries by version number, and our code by hash, since a clone changes between releases."""
    versions = library_versions(*GENERATOR_LIBRARIES)
    versions["python"] = "{}.{}".format(*sys.version_info)
    versions["code"] = _code_digest(
        [row_generator.__name__, shards.__name__, *_task_modules(config)]
    )
    for cls in task_classes:
        for base in cls.__mro__:
            if base.__module__.partition(".")[0] not in ("abc", "builtins", "typing", "zebra_cot"):
                versions[f"{base.__module__}:{base.__name__}"] = _class_digest(base)
    return versions


def check_versions(config: str, wanted: Mapping[str, str]) -> None:
    """In a worker: refuse to make rows with code that differs from the main process's."""
    found = generator_versions(config)
    for name, version in wanted.items():
        module, _, class_name = name.partition(":")
        if not class_name:
            found.setdefault(name, "none")
        # A user's class from no importable module is pickled by value, so it cannot differ.
        elif module != "__main__" and hasattr(sys.modules.get(module), class_name):
            found[name] = _class_digest(getattr(sys.modules[module], class_name))
        if found.get(name, version) != version:
            what = f"the code for {config}" if name == "code" else name
            raise ZebraError(
                f"A worker has another version of {what} ({found[name]}) than this build "
                f"({version}). Install the same everywhere. If the code has just changed, "
                "start the build and its workers again."
            )


def _task_modules(config: str) -> Iterator[str]:
    if config in BUILT_IN:
        package = find_spec(f".{BUILT_IN[config].package}", builders.__name__)
        assert package is not None
        for module in pkgutil.iter_modules(package.submodule_search_locations):
            yield f"{package.name}.{module.name}"


def _class_digest(cls: type) -> str:
    """Hash the file that defines a user's class. A notebook has no file, so hash the pickle."""
    module = cls.__module__
    file = plugin_files.get(module) or getattr(sys.modules.get(module), "__file__", None)
    if file is None or not Path(file).is_file():
        return bytes_digest(cloudpickle.dumps(cls))
    return digest(_file_hash(Path(file)), _code_digest(_imports(Path(file), module)))


def _code_digest(names: Iterable[str]) -> str:
    """Hash these modules and all of ours that they import. Keys are names, so no path counts."""
    hashes: dict[str, list[str]] = {}
    queue = list(names)
    while queue:
        spec = _our_module(name := queue.pop())
        if name not in hashes and spec and spec.origin:
            path, package = Path(spec.origin), str(spec.parent)
            data = _data_files(path.parent) if package.startswith(builders.__name__) else []
            hashes[name] = [_file_hash(file) for file in (path, *data)]
            queue += _imports(path, f"{package}.{path.stem}")
    return digest(hashes)


@cache
def _our_module(name: str) -> ModuleSpec | None:
    """None for other libraries, and for the name of a class or function. Imports only packages."""
    parent = _our_module(name.rpartition(".")[0]) if "." in name else None
    is_possible = name == "zebra_cot" or (parent and parent.submodule_search_locations)
    return find_spec(name) if is_possible else None


@cache
def _imports(path: Path, module: str) -> list[str]:
    """The absolute names that a file imports, in any form and at any depth."""
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())) if path.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = module.split(".")[: -node.level] if node.level else []
            base = ".".join(filter(None, [*package, node.module]))
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


@cache
def _data_files(folder: Path) -> list[Path]:
    """A package's files other than code, hidden files and editors' backups."""
    files = []
    for path in sorted(folder.glob("[!._]*[!~]")):
        if path.suffix != ".py" and not (path / "__init__.py").exists():
            files += _data_files(path) if path.is_dir() else [path]
    return files


# Cached, because a process goes on running the code that it imported.
_file_hash = cache(file_hash)
