"""The text tokenizer of a nano preset, fitted on the dataset."""

from collections.abc import Iterable, Sequence

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

TEXT_TOKENS = 1024


def fit_tokenizer(texts: Iterable[str], reserved: Sequence[str], apart: str) -> Tokenizer:
    """Byte-level BPE that merges across spaces, so that a stock phrase costs one token.

    What the regular expression `apart` matches is never merged with its neighbours, which must
    keep merges from spelling a `reserved` token. Digits stay apart too, for counting.
    """
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(rf"[\d\n]|{apart}"), "isolated"),
            pre_tokenizers.Split(Regex(r"[.?!](?= )"), "merged_with_previous"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=len(reserved) + TEXT_TOKENS,
        min_frequency=2,
        special_tokens=list(reserved),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer
