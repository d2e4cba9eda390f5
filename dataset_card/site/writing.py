"""Writing the site of a dataset folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from tqdm.auto import tqdm

from zebra_cot.dataset_card.site.folder import FORMAT_VERSION, GENERATOR, PAGE_NAME, SiteFolder
from zebra_cot.dataset_card.site.rows import RowWriter
from zebra_cot.dataset_card.site.sampling import sample_rows
from zebra_cot.display import render_html
from zebra_cot.errors import InputError
from zebra_cot.io.atomic import write_text
from zebra_cot.manifest import ALL_CONFIGS, Manifest

DEFAULT_LIMIT = 200
MAX_NAMED_ROWS = 5


@dataclass
class SiteReport:
    """`held` and `shown` count rows by config, and `left_out` by reason."""

    page: Path
    held: dict[str, int]
    shown: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    # The first few unreadable rows, each with its error.
    faults: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = f"{self.shown.total():,} of {sum(self.held.values()):,} rows."
        reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in self.left_out.items() if rows)
        return f"{counts} Left out: {reasons}." if reasons else counts

    def __str__(self) -> str:
        return "\n".join([f"Wrote {self.summary}", *self.faults, f"Open {self.page}"])


def write_site(
    dataset: str | PathLike[str],
    out: str | PathLike[str] = "site",
    *,
    configs: str | Sequence[str] = (),
    splits: str | Sequence[str] = (),
    limit: int = DEFAULT_LIMIT,
) -> SiteReport:
    """Write up to `limit` rows of each config as a site in `out`. No `configs` or `splits`: all."""
    if limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    folder, site = Path(dataset).expanduser(), Path(out).expanduser()
    manifest = Manifest.read(folder)
    chosen = manifest.select(_names(configs), splits := _names(splits))
    if splits and not any(chosen.values()):
        raise InputError(f"No chosen config has {' or '.join(splits)} rows. Leave --split out.")
    if site.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"{site} is in the dataset folder, and would be uploaded with it. "
            "Give an --out beside it."
        )
    held = {config: entry.rows for config, entry in manifest.configs.items()}
    report = SiteReport(site / PAGE_NAME, held)
    sizes = [sum(shard.rows for shard in shards) for shards in chosen.values()]
    planned = sum(min(size, limit) for size in sizes)
    report.left_out["of other configs or splits"] = sum(held.values()) - sum(sizes)
    report.left_out[f"past the limit of {limit:,} a config"] = sum(sizes) - planned

    rows = (
        (config, split, row)
        for config, shards in chosen.items()
        for split, row in sample_rows(folder / config, shards, limit)
    )
    with SiteFolder(site).new_data_folder() as data:
        with (data / "search.js").open("w", encoding="ascii") as search:
            writer = RowWriter(data, search)
            for config, split, row in tqdm(rows, total=planned, unit="row", disable=None):
                try:
                    writer.add(row, config, split)
                    report.shown[config] += 1
                except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
                    report.left_out["unreadable"] += 1
                    if len(report.faults) < MAX_NAMED_ROWS:
                        cause = error if isinstance(error, InputError) else repr(error)
                        report.faults.append(f"Cannot read {row.get('id')!r} of {config}: {cause}")
            index = writer.finish()
        page = render_html(
            str(__package__),
            "index.html.jinja",
            name=folder.resolve().name.encode(errors="replace").decode(),
            generator=GENERATOR,
            format_version=FORMAT_VERSION,
            report=report,
            entries=manifest.configs,
            index=index,
        )
        write_text(data.parent / PAGE_NAME, page)
    return report


def _names(given: str | Sequence[str]) -> list[str]:
    names = ",".join([given] if isinstance(given, str) else given).replace(",", " ").split()
    return [] if names == [ALL_CONFIGS] else names
