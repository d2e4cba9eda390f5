# LoRA for Bagel on one 80 GB GPU. Not yet run on a GPU, so these settings are untuned.
#   zebra-cot train --config bagel-lora --dataset zebra-cot
model: ByteDance-Seed/BAGEL-7B-MoT
dataset: zebra-cot
output_dir: bagel-zebra-lora

lora_rank: 32
learning_rate: 1e-4
lr_scheduler_type: cosine
adam_beta2: 0.95
max_steps: 2000
packing: true
# The paper's 60,000 would leave too little memory. Longer rows are left out and counted.
max_length: 40000
gradient_accumulation_steps: 2

bf16: true
activation_checkpointing: true
dataloader_num_workers: 1
logging_steps: 10
save_steps: 250
save_total_limit: 2
eval_split: validation
eval_rows: 8
eval_strategy: steps
eval_steps: 250
per_device_eval_batch_size: 1
sample_steps: 500
sample_count: 2
sample_options: {max_images: 2}
