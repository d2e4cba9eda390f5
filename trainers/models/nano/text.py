"""The text tokenizer of a nano preset, fitted on the dataset."""

from collections.abc import Iterable, Sequence

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

TEXT_TOKENS = 1024


def fit_tokenizer(texts: Iterable[str], reserved: Sequence[str], isolate: str) -> Tokenizer:
    """Byte-level BPE that merges across spaces, so that a stock phrase costs one token.

    Matches of the regular expression `isolate` are never merged with their neighbours. It must
    prevent merges from spelling a `reserved` token. Digits are isolated too, to help counting.
    """
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(rf"[\d\n]|{isolate}"), "isolated"),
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
