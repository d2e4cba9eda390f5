#!/usr/bin/env bash
# Does a model that draws generalise to longer problems? This trains anole-nano on levels 0 to 2 in
# three views, and plots each model's accuracy on levels 0 to 6. It runs on a CPU, and writes ./study.
set -euo pipefail

export OMP_NUM_THREADS=1

# The table keeps its size, so that only the number of bounces grows. A cell is one image token.
zebra-cot build spatial --tasks bouncing_ball --set side=8 --image-size 32 --brief \
    --levels 0-2 --rows 6000 --test-levels 0-6 --test-rows 140 --out study/data

for view in interleaved words answer; do
    zebra-cot train --model anole-nano --dataset study/data --view "$view" \
        --packing --max_length 1024 --max_steps "${STEPS:-2000}" --nano_fit_steps 800 \
        --learning_rate 1.5e-3 --adam_beta2 0.98 --logging_steps 100 --save_strategy no \
        --output_dir "study/models/$view" --overwrite_output_dir
    zebra-cot eval study/data --model "study/models/$view" --conditions q --temperature 0 \
        --max-new-tokens 500 --max-images 20 --out "study/runs/$view"
done

zebra-cot compare study/runs/{answer,words,interleaved} --out study/comparison
