import os

import pytest

from zebra_cot.io.files import find_files, path_inside, read_file
from zebra_cot.io.rejects import UnusableError


def test_a_search_skips_hidden_files_pipes_and_linked_folders(tmp_path):
    for name in ("b/a.JSON", "a.json", "a.txt", "._a.json", ".git/a.json", "__MACOSX/b/a.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.json").symlink_to(tmp_path / "gone")
    found = find_files(tmp_path, ".json")
    assert found == [tmp_path / name for name in ("a.json", "b/a.JSON", "broken.json")]
    with pytest.raises(UnusableError, match="missing file"):
        read_file(found[-1])


@pytest.mark.parametrize("trust_links", [False, True])
@pytest.mark.parametrize("name", ["../a.png", "b/../../a.png", "..\\a.png", "/a.png", "../in2/a"])
def test_a_path_may_not_leave_its_folder(tmp_path, name, trust_links):
    with pytest.raises(UnusableError, match="leaves its folder"):
        path_inside(tmp_path / "in", name, trust_links=trust_links)


def test_a_link_may_lead_out_only_where_links_are_trusted(tmp_path):
    (folder := tmp_path / "snapshot").mkdir()
    (tmp_path / "blob").write_bytes(b"data")
    (folder / "a.png").symlink_to(tmp_path / "blob")
    assert read_file(path_inside(folder, "a.png", trust_links=True)) == b"data"
    with pytest.raises(UnusableError, match="leaves its folder"):
        path_inside(folder, "a.png")


def test_a_linked_folder_is_searched_once_and_links_back_are_not(tmp_path):
    for name in ("in/train/a.json", "disk/b.json", "beside.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"in/test": "disk", "in/test2": "disk", "in/latest": "in/train", "in/up": "."}
    for name, target in {**links, "disk/back": "in", "disk/loop": "disk"}.items():
        (tmp_path / name).symlink_to(tmp_path / target)
    linked, own = tmp_path / "in/test/b.json", tmp_path / "in/train/a.json"
    assert find_files(tmp_path / "in", ".json") == [linked, own]
    assert find_files(tmp_path / "in", ".json", follow_links=False) == [own]
