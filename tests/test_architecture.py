"""The layout that docs/architecture.md describes, checked against the real imports."""

import re
from collections import Counter
from pathlib import Path

import grimp
import jedi
import networkx as nx
import pytest

from zebra_cot.subdomains import CATEGORIES

ROOT = Path(__file__).parents[1]
FOLDERS = ("zebra_cot", "builders", "dataset_card", "eval_harness", "trainers")
MAX_FILES = 18
# They import nothing until a name is used, so they belong to no layer.
LAZY_PACKAGES = {"zebra_cot", "zebra_cot.builders"}


@pytest.fixture(scope="module")
def imports():
    graph = grimp.build_graph("zebra_cot", cache_dir=None)
    return nx.DiGraph(
        {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    )


def test_the_diagram_shows_the_imports(imports):
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    layers = {
        f"zebra_cot.{module}.": layer
        for layer, modules in re.findall(r'(\w+)\["<b>.*</b><br>(.*)"\]', page)
        for module in re.split(r",(?: |<br>)", modules)
    }
    assert [name for name in layers if name[:-1] not in imports] == []
    layer_of = {
        module: next((layers[name] for name in layers if f"{module}.".startswith(name)), None)
        for module in set(imports) - LAZY_PACKAGES
    }
    assert [module for module, layer in layer_of.items() if layer is None] == []
    edges = {(layer_of[a], layer_of[b]) for a, b in imports.subgraph(layer_of).edges}
    between_layers = nx.DiGraph((a, b) for a, b in edges if a != b)
    arrows = set(re.findall(r"(\w+) --> (\w+)", page))
    assert set(nx.transitive_reduction(between_layers).edges) == arrows


def test_no_modules_import_each_other(imports):
    assert [group for group in nx.strongly_connected_components(imports) if len(group) > 1] == []


def test_no_folder_outside_the_tasks_has_too_many_files():
    files = (path for top in (*FOLDERS, "tests") for path in (ROOT / top).rglob("*.py"))
    counts = Counter(path.parent for path in files if path.parents[1].name not in CATEGORIES)
    assert {folder: count for folder, count in counts.items() if count > MAX_FILES} == {}


@pytest.mark.parametrize(
    ("module", "name", "file"),
    [
        ("zebra_cot", "ZebraSFTTrainer", "trainers/sft/trainer.py"),
        ("zebra_cot.builders", "Task", "builders/task.py"),
        ("zebra_cot.eval_harness", "evaluate", "eval_harness/evaluation.py"),
        ("zebra_cot.dataset_card.pushing", "push", "dataset_card/pushing.py"),
    ],
)
def test_an_editor_goes_to_a_definition_in_another_folder(module, name, file):
    script = jedi.Script(f"from {module} import {name}", project=jedi.Project(ROOT))
    (definition,) = script.goto(follow_imports=True)
    assert definition.module_path.resolve() == (ROOT / file).resolve()
