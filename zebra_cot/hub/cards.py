"""What the cards of datasets and of models share."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

CARD_NAME = "README.md"
# A placeholder in a card's example until the Hub id is known.
UNKNOWN_ADDRESS = "PATH_OR_HUB_ID"
MAX_NAMED = 20
# A card of 18 configs has 50 kB.
MAX_CARD_BYTES = 5_000_000
HEADER = re.compile(r"\s*---\r?\n(.*?)\n---[ \t\r]*(?:\n|\Z)", re.DOTALL)
# Markup, mathematics, emoji codes and what would become a link. An underscore in a word is inert.
_SPECIAL = re.compile(
    r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE
)


def render_card(package: str, template: str, header: Mapping[str, Any], **values: Any) -> str:
    """The YAML header, then one of `package`'s templates."""
    body = _environment(package).get_template(template).render(header=header, **values)
    return f"---\n{yaml.safe_dump(dict(header), sort_keys=False)}---\n{body}"


def is_blank_card(card: bytes) -> bool:
    """A repository that was made on the Hub's site starts with a card of only its licence."""
    text = card.decode(errors="replace")
    if header := HEADER.match(text):
        lines = [line for line in header[1].splitlines() if not line.startswith("license")]
        text = "".join([*lines, text[header.end() :]])
    return not text.strip()


def markdown_text(text: object) -> str:
    """Escape text as one line of literal Markdown, also inside a table."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(str(text).split()))


def html_text(text: object) -> str:
    """Escape text for an HTML block in Markdown, where blank lines and `$$` are special."""
    escaped = html.escape(str(text), quote=False).replace("$", "&#36;").replace("\\", "&#92;")
    return "<br>".join(escaped.splitlines())


def counted(counts: Mapping[str, int]) -> str:
    """Names with their row counts. Only the commonest, as each row may have its own source."""
    named = dict(Counter(counts).most_common(MAX_NAMED))
    items = [f"{markdown_text(name)} ({rows:,})" for name, rows in counts.items() if name in named]
    if others := len(counts) - len(named):
        items.append(f"{others:,} more ({sum(counts.values()) - sum(named.values()):,})")
    return ", ".join(items)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("zebra_cot")]),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        text=markdown_text, html=html_text, counted=counted, number="{:,}".format
    )
    return environment
