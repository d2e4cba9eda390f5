# anole-nano learns to solve small mazes by drawing a flood fill, in a few minutes on a CPU.
# examples/demo.sh builds demo/mazes, and docs/training.md reports the model's accuracy.
model: anole-nano
dataset: demo/mazes
output_dir: demo/model

nano_fit_steps: 200
# About three rows per batch, with no padding. For the same tokens, small batches learn faster here.
packing: true
max_length: 720
max_steps: 1300
learning_rate: 1.5e-3
adam_beta2: 0.98
warmup_steps: 30
lr_scheduler_type: warmup_stable_decay
lr_scheduler_kwargs: {num_decay_steps: 600, decay_type: linear}
logging_steps: 100
save_strategy: "no"
