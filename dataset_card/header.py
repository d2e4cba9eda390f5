"""The card's YAML header, which is what `load_dataset` and the Hub's search read."""

from collections.abc import Mapping, Sequence
from typing import Any

from zebra_cot.hashing import digest
from zebra_cot.hub.licenses import strictest_license
from zebra_cot.manifest import ALL_CONFIGS, ConfigEntry, Manifest
from zebra_cot.rows import row_features
from zebra_cot.splits import SPLITS

SIZE_CATEGORIES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def card_header(manifest: Manifest) -> dict[str, Any]:
    configs = dict(sorted(manifest.configs.items()))
    rows = sum(entry.rows for entry in configs.values())
    is_mixed = len({entry.format_version for entry in configs.values()}) > 1
    return {
        "pretty_name": "Zebra-CoT",
        "license": strictest_license(name for entry in configs.values() for name in entry.licenses),
        "language": ["en"],
        "task_categories": ["visual-question-answering", "any-to-any"],
        "tags": ["chain-of-thought", "interleaved", "visual-reasoning"],
        "size_categories": [SIZE_CATEGORIES[: len(str(rows // 100))][-1]],
        "configs": [
            {**_config_header(ALL_CONFIGS, configs), "default": True},
            *(_config_header(name, {name: entry}) for name, entry in configs.items()),
        ],
        **(_declared_columns([ALL_CONFIGS, *configs]) if is_mixed else {}),
    }


def _declared_columns(names: Sequence[str]) -> dict[str, Any]:
    """Without these, `datasets` expects every shard of a config to have the first one's columns."""
    from datasets.info import DatasetInfo, DatasetInfosDict
    from huggingface_hub import DatasetCardData

    infos = {name: DatasetInfo(config_name=name, features=row_features()) for name in names}
    DatasetInfosDict(infos).to_dataset_card_data(header := DatasetCardData())
    return header.to_dict()


def _config_header(name: str, configs: Mapping[str, ConfigEntry]) -> dict[str, Any]:
    content = digest([(config, entry.content_digest) for config, entry in configs.items()])
    # List files by name: with a glob pattern, `datasets` would not notice a missing shard.
    shards = Manifest(dict(configs)).shards.items()
    files = {split: [path for path, shard in shards if shard.split == split] for split in SPLITS}
    return {
        "config_name": name,
        # `datasets` keys its cache on this header, not on the files. Without the digest, a
        # rebuilt folder would load its old rows.
        "description": f"Zebra-CoT {name}, content {content}",
        # If a batch is a whole row group, Arrow prefetches the next, and a script that stops
        # streaming during that read hangs as it exits (apache/arrow#45214).
        "batch_size": 10,
        "data_files": [{"split": split, "path": paths} for split, paths in files.items() if paths],
    }
