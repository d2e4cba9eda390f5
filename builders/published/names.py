"""Finding the config for any name of a subdomain: ours, the Hub's, a folder's or a repository's."""

from collections.abc import Sequence
from pathlib import Path

from zebra_cot.errors import check_known
from zebra_cot.io.entries import normalise_name
from zebra_cot.manifest import Manifest
from zebra_cot.subdomains import SUBDOMAINS

# Where rows go when nothing says which subdomain they belong to.
UNSORTED = "unsorted"


_CONFIGS = {
    normalise_name(name): config
    for config, subdomain in SUBDOMAINS.items()
    for name in (config, subdomain.title, subdomain.published_name)
} | {normalise_name("Visual Logic-RPM"): "rpm", UNSORTED: UNSORTED}


def find_config(name: str) -> str | None:
    return _CONFIGS.get(normalise_name(name))


def require_config(name: str) -> str:
    config = find_config(name) or name
    if config != UNSORTED:
        check_known("config", config, SUBDOMAINS)
    return config


def published_name(config: str) -> str:
    return SUBDOMAINS[config].published_name if config in SUBDOMAINS else config


def stored_names(folder: Path, configs: str | Sequence[str]) -> list[str]:
    """The folder's names for these configs, which may be given by the Hub's names."""
    stored = Manifest.read(folder).configs
    return [name if name in stored else find_config(name) or name for name in as_list(configs)]


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
