"""math-verify in a child process, because its own time limit fails in threads and in C code."""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from zebra_cot.errors import ZebraError

_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("math_worker.py"))]


class _Worker:
    """Starts on first use, and again after each calculation that ran out of time."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._process: Any = None

    def call(self, *request: str) -> Any:
        with self._lock:
            response = ""
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                with suppress(BrokenPipeError):
                    print(json.dumps(request), file=self._process.stdin, flush=True)
                response = self._process.stdout.readline()
            finally:
                # After an interrupt too, or the next caller would read this one's result.
                if not response:
                    self.stop()
        if not response:
            raise TimeoutError
        return json.loads(response)

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _start(self) -> None:
        self.stop()
        self._process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        if not self._process.stdout.readline():
            raise ZebraError(f"math-verify did not start. To see why, run: {' '.join(_COMMAND)}")


_worker = _Worker()
atexit.register(_worker.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_worker.reset)


def same_expression(given: str, truth: str) -> bool:
    """Whether two pieces of LaTeX are equal. Raises TimeoutError if that takes too long."""
    return given.replace(" ", "") == truth.replace(" ", "") or _worker.call("equal", given, truth)


def value_of(latex: str) -> str | None:
    """The LaTeX's value as a real number. Raises TimeoutError if that takes too long."""
    return _worker.call("value", latex)
