"""The known benchmarks, in the paper's order. To add one, import its `Benchmark` here."""
# ruff: noqa: F401, I001

from zebra_cot.eval_harness.benchmarks.base import Benchmark
from zebra_cot.eval_harness.benchmarks.mathvision import MATHVISION
from zebra_cot.eval_harness.benchmarks.mathvista import MATHVISTA
from zebra_cot.eval_harness.benchmarks.visulogic import VISULOGIC
from zebra_cot.eval_harness.benchmarks.emma import EMMA
from zebra_cot.eval_harness.benchmarks.mmvp import MMVP
from zebra_cot.eval_harness.benchmarks.blink import BLINK
from zebra_cot.eval_harness.benchmarks.vstar import VSTAR

_IMPORTED = list(globals().values())
BENCHMARKS = {value.name: value for value in _IMPORTED if isinstance(value, Benchmark)}
