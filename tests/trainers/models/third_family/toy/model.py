from dataclasses import dataclass

import torch
import torch.nn.functional as F
from PIL import Image
from torch import nn
from transformers import ByT5Tokenizer, PreTrainedConfig, PreTrainedModel

from zebra_cot.trainers.models.protocol import DecodingOptions, Finish, Reasoner, TrainingBatch
from zebra_cot.trainers.models.sampling import TokenSampler

END, PICTURE = 1, 2


class ToyConfig(PreTrainedConfig):
    model_type = "toy"
    vocab_size: int = 259
    hidden_size: int = 16


@dataclass(frozen=True)
class ToyDecodingOptions(DecodingOptions):
    colour: str = "white"


class Toy(Reasoner, PreTrainedModel):
    """A picture is one token, and is drawn as one colour."""

    config: ToyConfig
    family_name = "toy"
    decoding_class = ToyDecodingOptions
    lora_targets = r"layers\.\d+"
    smoothing = 0.0

    def __init__(self, config):
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.layers = nn.ModuleList([nn.Linear(config.hidden_size, config.vocab_size)])
        self.tokenizer, self.settings = ByT5Tokenizer(extra_ids=0), {}
        self.post_init()

    @property
    def autoencoder(self):
        return nn.Identity()

    @property
    def decoder_layers(self):
        return self.layers

    def prepare_training(self, options):
        super().prepare_training(options)
        self.smoothing = options.toy_smoothing

    def count_tokens(self, trace):
        return len(self._ids(trace)) + 1

    def make_batch(self, examples):
        rows = [[*self._ids(example.trace), END] for example in examples]
        ids = torch.tensor([token for row in rows for token in row[:-1]])
        labels = torch.tensor([token for row in rows for token in row[1:]])
        return TrainingBatch({"ids": ids, "labels": labels}, {"text_loss": len(ids)}, len(ids))

    def forward(self, ids, labels):
        logits = self._logits(ids)
        loss = F.cross_entropy(logits, labels, reduction="sum", label_smoothing=self.smoothing)
        return {"sums": {"text_loss": loss}}

    def loss_scales(self, counts, args):
        return {"text_loss": args.text_loss_weight / counts["text_loss"]}

    @torch.no_grad()
    def decode(self, prompt, options):
        generator = torch.Generator().manual_seed(options.torch_seed())
        sampler = TokenSampler(options.temperature or 0, generator=generator)
        token, text, drawn = self._ids(prompt)[-1], [], 0
        while len(text) < options.max_new_tokens:
            token = sampler.sample(self._logits(torch.tensor(token)))
            if token == END:
                break
            if token == PICTURE and drawn < options.max_images:
                drawn += 1
                yield Image.new("RGB", (4, 4), options.colour)
            else:
                text.append(token)
        answer = self.tokenizer.decode(text, skip_special_tokens=True)
        yield Finish(answer, "finished") if token == END else Finish(None, "max_new_tokens")

    def _logits(self, ids):
        return self.layers[0](self.embed_tokens(ids))

    def _ids(self, trace):
        ids = []
        for part in (*trace.question, *trace.response):
            is_text = isinstance(part, str)
            ids += self.tokenizer.encode(part, add_special_tokens=False) if is_text else [PICTURE]
        return ids
