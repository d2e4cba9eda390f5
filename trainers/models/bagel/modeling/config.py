"""Bagel's configs. The defaults are those of BAGEL-7B-MoT."""

from typing import Any, ClassVar

from transformers import PreTrainedConfig, Qwen2Config, SiglipVisionConfig

from zebra_cot.trainers.models.bagel import MODEL_TYPE


class BagelTextConfig(Qwen2Config):
    vocab_size: int = 152064
    hidden_size: int = 3584
    intermediate_size: int = 18944
    num_hidden_layers: int = 28
    num_attention_heads: int = 28
    num_key_value_heads: int = 4
    default_theta = 1e6


class BagelVisionConfig(SiglipVisionConfig):
    hidden_size: int = 1152
    intermediate_size: int = 4304
    num_hidden_layers: int = 26
    num_attention_heads: int = 16
    image_size: int = 980
    patch_size: int = 14


class BagelVAEConfig(PreTrainedConfig):
    """The FLUX.1 autoencoder. A latent is `scale * (sample - shift)`."""

    base_channels: int = 128
    multipliers: tuple[int, ...] | list[int] = (1, 2, 4, 4)
    blocks: int = 2
    latent_channels: int = 16
    scale: float = 0.3611
    shift: float = 0.1159


class BagelConfig(PreTrainedConfig):
    """`latent_grid` and `vit_grid` are the most tokens that a picture can have along one side."""

    model_type = MODEL_TYPE
    sub_configs_defaults: ClassVar[dict[str, Any]] = {
        "text_config": BagelTextConfig,
        "vision_config": BagelVisionConfig,
        "vae_config": BagelVAEConfig,
    }

    text_config: Any = None
    vision_config: Any = None
    vae_config: Any = None
    latent_patch_size: int = 2
    latent_grid: int = 64
    vit_grid: int = 70
    connector_act: str = "gelu_pytorch_tanh"
    tie_word_embeddings: bool = False

    @property
    def latent_stride(self) -> int:
        """The side, in pixels, of the square that one latent token covers."""
        return self.latent_patch_size * 2 ** (len(self.vae_config.multipliers) - 1)

    @property
    def latent_size(self) -> int:
        """The number of values in one latent token."""
        return self.latent_patch_size**2 * self.vae_config.latent_channels
