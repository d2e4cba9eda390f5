"""The FLUX.1 autoencoder, between pixels and latents."""

from typing import Any

from torch import Tensor, nn

from zebra_cot.trainers.models.bagel.modeling.config import BagelVAEConfig
from zebra_cot.trainers.models.layers.autoencoder import Decoder, Encoder


class BagelVAE(nn.Module):
    def __init__(self, config: BagelVAEConfig) -> None:
        super().__init__()
        self.config = config
        shape: dict[str, Any] = {
            "base_channels": config.base_channels,
            "multipliers": config.multipliers,
            "blocks": config.blocks,
        }
        self.encoder = Encoder(**shape, out_channels=2 * config.latent_channels)
        self.decoder = Decoder(**shape, in_channels=config.latent_channels)

    def posterior(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the log-variance, before scale and shift."""
        mean, log_variance = self.encoder(pixels.to(self.encoder.conv_in.weight.dtype)).chunk(2, 1)
        return mean, log_variance

    def sample(self, mean: Tensor, log_variance: Tensor, noise: Tensor) -> Tensor:
        """Sample the posterior by reparameterisation, with standard normal `noise`."""
        sample = mean + (log_variance / 2).exp() * noise.to(mean.device)
        return self.config.scale * (sample - self.config.shift)

    def decode(self, latents: Tensor) -> Tensor:
        latents = latents.to(self.decoder.conv_in.weight.dtype)
        return self.decoder(latents / self.config.scale + self.config.shift)
