"""The card, written from the manifest, a row of each config, and the stored audit results."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zebra_cot.dataset_card import origins
from zebra_cot.dataset_card.assets import ASSET, remove_other_assets
from zebra_cot.dataset_card.audits import AuditResult, audit_name, read_audit
from zebra_cot.dataset_card.chart import Bar, make_chart
from zebra_cot.dataset_card.examples import CardExample, make_example
from zebra_cot.dataset_card.header import card_header
from zebra_cot.dataset_card.levels import ConfigLevels, config_levels
from zebra_cot.hub.cards import CARD_NAME, MAX_CARD_BYTES, UNKNOWN_ADDRESS, render_card
from zebra_cot.hub.licenses import is_non_commercial, is_ranked
from zebra_cot.io.atomic import write_text
from zebra_cot.manifest import ConfigEntry, Manifest
from zebra_cot.splits import SPLITS
from zebra_cot.subdomains import BUILT_IN, CATEGORIES, PUBLISHED_DATASET, SUBDOMAINS

MARKER = "<!-- Written by zebra-cot, and written again whenever a config changes. -->"
IGNORE_NAME = ".gitignore"
IGNORED = """\
# The Hub leaves these out of `hf upload`. Rejects may quote local paths and unpublished input.
/rejects.jsonl
.*.tmp
/.cache/
"""


@dataclass(frozen=True)
class _ConfigSection:
    name: str
    title: str
    category: str
    entry: ConfigEntry
    origins: dict[str, int]
    levels: ConfigLevels | None
    example: CardExample | None
    audit: list[AuditResult]


@dataclass
class _LicenseLine:
    """Configs that have the same sources and licences, which share a line of the table."""

    configs: list[str] = field(default_factory=list)
    sources: Counter[str] = field(default_factory=Counter)
    licenses: Counter[str] = field(default_factory=Counter)


def is_our_card(path: Path) -> bool:
    with path.open("rb") as file:
        return MARKER.encode() in file.read(MAX_CARD_BYTES)


def picture_paths(card: str) -> list[str]:
    """The pictures that a card shows, as paths relative to its folder."""
    lines = (line for line in card.splitlines() if line.startswith("!["))
    return [name for line in lines for name in ASSET.findall(line)]


def write_card(folder: Path, manifest: Manifest) -> None:
    """Write README.md and its pictures. The shards of `manifest` must be in index."""
    names = [name for name in BUILT_IN if name in manifest.configs]
    names += sorted(manifest.configs.keys() - BUILT_IN.keys())
    configs = [_config_section(folder, name, manifest.configs[name]) for name in names]
    bars = [Bar(config.category, config.name, config.origins) for config in configs]
    by_origin = _total(config.origins for config in configs)
    by_split = _total(config.entry.splits for config in configs)
    licenses = _total(config.entry.licenses for config in configs)
    card = render_card(
        "zebra_cot.dataset_card",
        "card.md.jinja",
        card_header(manifest),
        marker=MARKER,
        address=UNKNOWN_ADDRESS,
        configs=configs,
        chart=make_chart(folder, bars, origins.ORIGINS),
        totals={split: by_split[split] for split in SPLITS},
        origins={origin: by_origin[origin] for origin in origins.ORIGINS if by_origin[origin]},
        model_work=_model_work(configs),
        names=origins,
        brief=[config.name for config in configs if config.entry.settings.get("brief")],
        not_in_paper=[name for name in names if name not in SUBDOMAINS],
        has_steps=any(config.entry.format_version > 1 for config in configs),
        licenses=licenses,
        unranked=[f'"{name}"' for name in licenses if not is_ranked(name)],
        non_commercial=sum(rows for name, rows in licenses.items() if is_non_commercial(name)),
        sources=_license_lines(configs),
        published=PUBLISHED_DATASET,
    )
    write_text(folder / CARD_NAME, card)
    audits = [audit_name(config.name, config.entry) for config in configs]
    remove_other_assets(folder, {*picture_paths(card), *audits})
    if not os.path.lexists(folder / IGNORE_NAME):
        write_text(folder / IGNORE_NAME, IGNORED)


def _config_section(folder: Path, name: str, entry: ConfigEntry) -> _ConfigSection:
    subdomain = BUILT_IN.get(name)
    return _ConfigSection(
        name=name,
        title=subdomain.title if subdomain else name,
        category=CATEGORIES[subdomain.category] if subdomain else "Other",
        entry=entry,
        origins=origins.rows_by_origin(entry),
        levels=config_levels(entry),
        example=make_example(folder, name, entry),
        audit=read_audit(folder, name, entry),
    )


def _total(counts: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    return total


def _model_work(configs: Sequence[_ConfigSection]) -> dict[origins.ModelWork, dict[str, int]]:
    rows_by_config: dict[origins.ModelWork, dict[str, int]] = {}
    for config in configs:
        for work, rows in origins.rows_by_model_work(config.entry).items():
            rows_by_config.setdefault(work, {})[config.name] = rows
    return rows_by_config


def _license_lines(configs: Sequence[_ConfigSection]) -> list[_LicenseLine]:
    lines: dict[tuple[frozenset[str], frozenset[str]], _LicenseLine] = {}
    for config in configs:
        named, licenses = config.entry.sources.items(), config.entry.licenses
        sources = _total({origins.material_of(source): rows} for source, rows in named)
        line = lines.setdefault((frozenset(sources), frozenset(licenses)), _LicenseLine())
        line.configs.append(config.name)
        line.sources.update(sources)
        line.licenses.update(licenses)
    return list(lines.values())
