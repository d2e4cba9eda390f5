import os
import sys
import time

import loky

from zebra_cot.builders.building.workers import ordered_map


def test_a_worker_that_loads_a_large_library_is_not_taken_for_a_leak(recwarn):
    def work(_):
        if hasattr(sys, "has_worked") and not hasattr(sys, "library"):
            sys.library = b"x" * 350_000_000
            time.sleep(1.1)  # loky looks once a second
        sys.has_worked = True
        return os.getpid()

    workers = set(ordered_map(work, range(6), workers=2))
    loky.get_reusable_executor().shutdown()  # or later tests inherit the ballast
    assert len(workers) <= 2
    assert not [warning for warning in recwarn if "memory" in str(warning.message)]
