import errno

import pytest

from zebra_cot.io.output_folders import locks


def test_a_disk_without_flock_still_keeps_a_second_holder_out(tmp_path, monkeypatch):
    def unsupported(*_, **__):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(locks, "lock_descriptor", unsupported)
    path = tmp_path / "job.lock"
    with (
        pytest.warns(UserWarning, match="does not support flock"),
        locks.file_lock(path) as first,
        locks.file_lock(path, wait=False) as second,
    ):
        assert (first, second) == (True, False)
    assert list(tmp_path.iterdir()) == []
