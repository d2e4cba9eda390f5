#!/usr/bin/env bash
# Does a model that draws generalise to longer problems? This trains anole-nano on levels 0 to 2 in
# three views, and plots each model's accuracy on levels 0 to 6. It runs on a CPU, and writes ./study.
set -euo pipefail

export OMP_NUM_THREADS=1

zebra-cot build maze --tasks shortest_path --image-size 24 --brief --out study/mazes \
    --levels 0-2 --rows 3000 --test-levels 0-6 --test-rows 140

for view in interleaved words answer; do
    zebra-cot train --model anole-nano --dataset study/mazes --view "$view" \
        --packing --max_length 2048 --max_steps "${STEPS:-600}" --nano_fit_steps 200 \
        --logging_steps 100 --save_strategy no \
        --output_dir "study/models/$view" --overwrite_output_dir
    zebra-cot eval study/mazes --model "study/models/$view" --conditions q --temperature 0 \
        --max-new-tokens 2500 --max-images 40 --out "study/runs/$view"
done

zebra-cot compare study/runs/{answer,words,interleaved} --out study/comparison
