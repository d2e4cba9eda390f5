import os
import shutil

from tests.support import folder_bytes
from zebra_cot.eval_harness.run_folder import EVAL_FORMAT, EvalFolder
from zebra_cot.io.atomic import write_json


def test_a_folder_is_recognised_and_recovered_after_a_kill_at_any_rename(tmp_path, monkeypatch):
    def write(number):
        with output.locked(), output.replacing() as staging:
            write_json(staging / "results.json", {**EVAL_FORMAT, "run": number})
            write_json(staging / "samples.jsonl", number)
        return folder_bytes(output.path)

    def copying_rename(source, target, rename=os.rename):
        kills.append(shutil.copytree(output.path, tmp_path / str(len(kills))))
        rename(source, target)

    output, kills = EvalFolder(tmp_path / "out"), []
    old = write(1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", copying_rename)
        new = write(2)
    outcomes = []
    for folder in kills:
        if (folder / "results.json").exists():
            assert {name: (folder / name).read_bytes() for name in old} in (old, new)
        EvalFolder(folder).check()
        with EvalFolder(folder).locked():
            pass
        outcomes.append([old, new].index(folder_bytes(folder)))
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}
