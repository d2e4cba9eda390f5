import re
from configparser import ConfigParser

import pytest

from tests.test_packaging import ROOT, run_python
from zebra_cot.eval_harness import evaluate
from zebra_cot.trainers.models.protocol import Reasoning


def modules_of_extras():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lines = "".join(setup["options.extras_require"][extra] for extra in ("api", "train", "eval"))
    return [name.replace("-", ".") for name in re.findall(r"^[\w-]+", lines, re.MULTILINE)]


def test_the_base_install_evaluates_a_function(dataset, tmp_path):
    # datasets takes a None in sys.modules for a loaded torch, so the packages are hidden instead.
    script = f"""
from importlib.machinery import PathFinder
find, hidden = PathFinder.find_spec, {modules_of_extras()}
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)

from zebra_cot.eval_harness import evaluate
results = evaluate({str(dataset)!r}, lambda _: "Final Answer: 3", conditions="q", out="run")
print(results["conditions"]["q"]["correct"])
"""
    assert run_python(script, cwd=tmp_path) == "1\n"


@pytest.mark.parametrize(("stop_reason", "correct"), [("finished", 1), ("max_new_tokens", 0)])
def test_a_trace_that_was_cut_off_has_no_unmarked_answer(dataset, tmp_path, stop_reason, correct):
    def model(prompt):
        return Reasoning(prompt.question, ["That makes 3"], stop_reason=stop_reason)

    results = evaluate(dataset, model, conditions="q", out=tmp_path)
    assert results["conditions"]["q"]["correct"] == correct
