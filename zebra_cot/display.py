"""Traces as HTML, for notebooks and for the pages that the other parts write."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from PIL.Image import Image

from zebra_cot.formulas import typeset
from zebra_cot.io.images import data_url

# Published pictures reach 2970 px, and embedding those whole makes a page of many megabytes.
MAX_EMBEDDED_SIDE = 768
# Beyond these, a step is hard to read in a narrow card.
MAX_CARD_CHARACTERS = 450
MAX_CARD_ASPECT = 1.7


def render_html(package: str, template: str, **values: Any) -> str:
    """Render `package`'s templates/`template`, escaping every value.

    The template may extend page.html.jinja and import the macros of trace.html.jinja.
    """
    return _environment(package).get_template(template).render(**values)


def _cards(steps: Sequence[str | Image]) -> Iterator[list[str | Image]]:
    """A card holds the thoughts that lead to one picture, and that picture."""
    card: list[str | Image] = []
    for part in steps:
        card.append(part)
        if not isinstance(part, str):
            yield card
            card = []
    if card:
        yield card


def _needs_room(card: Sequence[str | Image]) -> bool:
    characters = sum(len(part) for part in card if isinstance(part, str))
    is_wide = not isinstance(last := card[-1], str) and last.width > MAX_CARD_ASPECT * last.height
    return is_wide or characters > MAX_CARD_CHARACTERS


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("zebra_cot")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_url"] = lambda image: data_url(image, MAX_EMBEDDED_SIDE)
    environment.filters.update(cards=_cards, typeset=typeset)
    environment.tests["needing_room"] = _needs_room
    return environment
