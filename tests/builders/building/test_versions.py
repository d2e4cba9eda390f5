import pytest

from zebra_cot.builders.building import versions


def files_of(config, monkeypatch):
    files = set()
    monkeypatch.setattr(versions, "_file_hash", lambda path: files.add(path.resolve().as_posix()))
    versions.generator_versions(config)
    return files


def test_a_configs_code_is_what_it_imports(monkeypatch):
    def after_changing(name):
        def file_hash(path):
            return real_hash(path) + "!" * path.as_posix().endswith(name)

        monkeypatch.setattr(versions, "_file_hash", file_hash)
        return versions.generator_versions("competitive_programming")

    real_hash, before = versions._file_hash, versions.generator_versions("competitive_programming")
    for name in ("knapsack.py", "graph_algorithms/graph.py", "DejaVuSans.ttf", "/rows.py"):
        assert after_changing(name) != before, name
    for name in ("maze/board.py", "audit/checks.py", "dataset_card/card.py", "building/workers.py"):
        assert after_changing(name) == before, name


@pytest.mark.parametrize(
    ("config", "name"), [("arc_agi", "evaluation_ids.txt"), ("embodied_cot", "visual_3d/gl.py")]
)
def test_data_files_and_lazy_imports_count_for_their_own_configs_only(config, name, monkeypatch):
    assert any(path.endswith(name) for path in files_of(config, monkeypatch))
    assert not any(path.endswith(name) for path in files_of("maze", monkeypatch))


@pytest.mark.parametrize(
    "line",
    [
        "from ..maze.board import Board",
        "from ..maze import board",
        "import zebra_cot.builders.games.maze.board as board",
        "def lazily():\n    from zebra_cot.builders.games.maze import (\n        board,\n    )",
    ],
)
def test_no_form_of_import_escapes(line, tmp_path):
    (path := tmp_path / "task.py").write_text(line)
    names = versions._imports(path, "zebra_cot.builders.games.chess.task")
    assert "zebra_cot.builders.games.maze.board" in filter(versions._our_module, names)
