# The paper's Anole run: all weights, 10,000 steps of 8 rows, on eight GPUs. Not yet run on a GPU.
#   zebra-cot import multimodal-reasoning-lab/Zebra-CoT --out published
#   zebra-cot train --show fsdp2 > fsdp2.yaml
#   accelerate launch --config_file fsdp2.yaml -m zebra_cot.cli train --config anole-paper
model: GAIR/Anole-7b
dataset: published
output_dir: anole-zebra

# From the paper.
max_steps: 10000
per_device_train_batch_size: 1
max_length: 12288
learning_rate: 1e-5
lr_scheduler_type: cosine
# As the authors' code prepares pictures. `pad` keeps their edges.
image_fit: crop

bf16: true
activation_checkpointing: true
dataloader_num_workers: 1
logging_steps: 10
save_steps: 1000
save_total_limit: 2
# The other processes wait while one writes a whole checkpoint.
ddp_timeout: 7200
eval_split: validation
eval_rows: 16
eval_strategy: steps
eval_steps: 500
per_device_eval_batch_size: 1
sample_steps: 2000
sample_options: {max_images: 2}
