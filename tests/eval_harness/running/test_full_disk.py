"""A limit on file sizes stands in for a full disk."""

import resource
from contextlib import contextmanager

import pytest

from tests.eval_harness.support import column, scripted
from zebra_cot.errors import DiskFullError
from zebra_cot.eval_harness import compare, evaluate, rescore


@contextmanager
def full_at(size):
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(DiskFullError, match=r"no room to write in .*Free some space and repeat"):  # noqa: PT012
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


# In the first line of calls.jsonl, among its replies, and once every reply is saved.
@pytest.mark.parametrize(("size", "saved"), [(20, 0), (700, 3), (20_000, 10)])
def test_a_full_disk_is_explained_and_the_run_goes_on(
    size, saved, dataset, tmp_path, capsys, caplog
):
    options = {"conditions": "q", "name": "mine"}
    clean = evaluate(dataset, scripted, out=tmp_path / "clean", **options)
    with full_at(size):
        evaluate(dataset, scripted, out=tmp_path / "run", **options)
    resumed = evaluate(dataset, scripted, out=tmp_path / "run", **options)
    assert (resumed["usage"]["reused"], resumed["usage"]["answered"]) == (saved, 10 - saved)
    assert column(resumed, "correct") == column(clean, "correct")
    assert "damaged" not in caplog.text


def test_so_it_is_for_rescore_and_compare(dataset, tmp_path, capsys):
    evaluate(dataset, scripted, conditions="q", out=tmp_path / "run")
    with full_at(500):
        rescore(tmp_path / "run")
    with full_at(500):
        compare([tmp_path / "run"] * 2, names="ab", out=tmp_path / "both")
