import re
from configparser import ConfigParser

from tests.test_packaging import ROOT, run_python, without


def modules_of_extras():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lines = "".join(setup["options.extras_require"][extra] for extra in ("api", "train", "eval"))
    names = set(re.findall(r"^[\w-]+", lines, re.MULTILINE)) - {"zebra-cot"}
    return sorted(name.replace("-", ".") for name in names)


def test_the_base_install_evaluates_a_function(dataset, tmp_path):
    script = f"""
from zebra_cot.eval_harness import evaluate
results = evaluate({str(dataset)!r}, lambda _: "Final Answer: 3", conditions="q", out="run")
print(results["conditions"]["q"]["correct"])
"""
    # SciPy comes only with the dev extra, and trips over a blocked torch.
    assert run_python(without(*modules_of_extras(), "scipy") + script, cwd=tmp_path) == "1\n"
