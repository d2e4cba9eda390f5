# The paper's Bagel run: all weights, 1,000 steps of 8 packs, on eight GPUs. Not yet run on a GPU.
# It needs the paper's 141 GB cards. For 80 GB ones, use fsdp2-offload or lower max_length.
#   zebra-cot import multimodal-reasoning-lab/Zebra-CoT --out published
#   zebra-cot train --show fsdp2 > fsdp2.yaml
#   accelerate launch --config_file fsdp2.yaml -m zebra_cot.cli train --config bagel-paper
model: ByteDance-Seed/BAGEL-7B-MoT
dataset: published
output_dir: bagel-zebra

# From the paper.
max_steps: 1000
packing: true
max_length: 60000
learning_rate: 2e-5
image_size: 512
# From the authors' code, whose cosine schedule spans 5,000 steps. Here it spans the run.
adam_beta2: 0.95
warmup_steps: 50
lr_scheduler_type: cosine_with_min_lr
lr_scheduler_kwargs: {min_lr: 1e-6}
guidance_dropout: segments

bf16: true
activation_checkpointing: true
dataloader_num_workers: 1
logging_steps: 10
save_steps: 250
save_total_limit: 2
# The other processes wait while one writes a whole checkpoint.
ddp_timeout: 7200
eval_split: validation
eval_rows: 16
eval_strategy: steps
eval_steps: 100
per_device_eval_batch_size: 1
sample_steps: 250
sample_options: {max_images: 2}
