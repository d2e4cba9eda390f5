"""BAGEL (Deng et al., 2025): one transformer that writes tokens and draws by rectified flow."""

# The model_type in the config.json that we save.
MODEL_TYPE = "zebra_bagel"
# The authors' layout is recognised by this file, since their config.json may not be valid JSON.
TEXT_CONFIG = "llm_config.json"
# Sizes that the authors' code hard-codes. Only checkpoints of other sizes have this file.
EXTRA_CONFIG = "bagel_extra.json"
