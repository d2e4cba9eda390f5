#!/usr/bin/env bash
# The whole pipeline on a CPU: build, load, train, draw, evaluate. `make demo` runs it.
# It rebuilds ./zebra-cot and ./demo. Arguments are the configs to build, and must include
# chess. Default: all.
set -euo pipefail

recipe="$(dirname "$0")/maze-nano.yaml"
# A model this small gains little from more threads, and they slow it badly on a busy machine.
export OMP_NUM_THREADS=1
export HF_HUB_DISABLE_TELEMETRY=1

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

step "1/6 Build ./zebra-cot"
zebra-cot build "$@" --rows 20 --out zebra-cot

step "2/6 Load it with datasets"
python - <<'PYTHON'
from datasets import load_dataset

from zebra_cot import Trace

data = load_dataset("zebra-cot", "chess")
print("chess:", data.num_rows)
trace = Trace.from_row(data["train"][0])
print(f"The first trace draws {len(trace.images)} pictures and answers {trace.answer}.")
PYTHON

step "3/6 Build mazes of 24 pixels, small enough for anole-nano"
zebra-cot build maze --tasks shortest_path --difficulty easy --image-size 24 --brief \
    --rows 4000 --out demo/mazes

step "4/6 Train anole-nano"
zebra-cot train --config "$recipe" --overwrite_output_dir

step "5/6 Let it solve a maze that it has not seen"
question="$(python - <<'PYTHON'
from datasets import load_dataset

from zebra_cot import Trace

rows = load_dataset("demo/mazes", "maze", split="test")
row = next(row for row in rows if row["answer"] == "5")
picture, text = Trace.from_row(row).question
picture.save("demo/maze.png")
print(f"<image> {text}")
PYTHON
)"
echo "demo/maze.png has a shortest path of 5 steps. The model says:"
zebra-cot generate demo/model --question "$question" --image demo/maze.png \
    --temperature 0 --max-new-tokens 100 --max-images 10 --out demo/trace.html

step "6/6 Evaluate it on held-out mazes, with and without scaffolds"
zebra-cot eval demo/mazes --model demo/model --conditions q,1mt,2mt,2mt-text --limit 30 \
    --temperature 0 --max-new-tokens 100 --max-images 10 --out demo/eval

step "Done"
echo "One trace, as the model drew it: $PWD/demo/trace.html"
echo "The report, with its drawings:   $PWD/demo/eval/report.html"
