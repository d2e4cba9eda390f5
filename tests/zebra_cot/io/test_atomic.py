import os
import stat

import pytest

from zebra_cot.io.atomic import atomic_path


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_a_written_file_follows_the_umask_whatever_its_writer_chose(tmp_path, umask):
    earlier = os.umask(umask)
    try:
        with atomic_path(tmp_path / "weights") as scratch:
            scratch.touch(0o400)
    finally:
        os.umask(earlier)
    (path,) = tmp_path.iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o666 & ~umask
