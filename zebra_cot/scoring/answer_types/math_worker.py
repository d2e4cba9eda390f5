"""The math-verify subprocess of `mathematics.py`: one JSON line per request. It exits on a timeout.

Neither timer needs the GIL, so both can stop a calculation inside C code.
"""

import faulthandler
import json
import logging
import signal
import sys
from typing import Any

from math_verify import LatexExtractionConfig, parse, verify

CPU_SECONDS = 3
WALL_SECONDS = 30


def read(latex: str) -> list[Any]:
    # Only the LaTeX grammar: math-verify's other parser hands its text to Python's eval.
    config = [LatexExtractionConfig()]
    return parse(f"${latex}$", config, "no_fallback", "first_match", parsing_timeout=0)


def equal(given: str, truth: str) -> bool:
    return verify(read(truth), read(given), timeout_seconds=None)


def value(latex: str) -> str | None:
    try:
        number = read(latex)[0].doit()
        return str(number) if number.is_Rational else repr(float(number)).replace("e+", "e")
    except Exception:  # sympy raises many kinds on what is not a real number
        return None


def set_cpu_limit(seconds: int) -> None:
    """Counting CPU time keeps verdicts the same on a busy machine. Windows has no such timer."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def serve() -> None:
    logging.disable()
    equal(r"\frac{1}{\sqrt{x}}", "2")  # loads the grammar before any clock starts
    print("ready", flush=True)
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        set_cpu_limit(CPU_SECONDS)
        faulthandler.dump_traceback_later(WALL_SECONDS, exit=True)
        result = equal(*arguments) if name == "equal" else value(*arguments)
        faulthandler.cancel_dump_traceback_later()
        set_cpu_limit(0)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    serve()
