"""Write a trained model's card from its lineage."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id

from zebra_cot.hub.cards import CARD_NAME, UNKNOWN_ADDRESS, render_card
from zebra_cot.hub.licenses import is_non_commercial, strictest_license
from zebra_cot.io.atomic import write_text
from zebra_cot.subdomains import PUBLISHED_DATASET
from zebra_cot.trainers.models.lineage import Lineage

MARKER = "<!-- Written by zebra-cot at every save. Remove this line to keep your own edits. -->"
UNKNOWN = "unknown"


def is_generated_card(card: bytes) -> bool:
    """Whether we or one of TRL's trainers wrote it, so that it may be overwritten."""
    return MARKER.encode() in card or b"has been trained using [TRL]" in card


def write_model_card(
    folder: Path,
    model: Any,
    lineage: Lineage,
    *,
    name: str,
    repo_id: str | None = None,
    is_adapter: bool = False,
    datasets: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> None:
    """`model` is a `Reasoner`. A README.md that the user wrote is kept."""
    path = folder / CARD_NAME
    if path.exists() and not is_generated_card(path.read_bytes()):
        return
    licenses = {name for run in lineage.runs for name in run.data.get("license", [UNKNOWN])}
    sources = {name for run in lineage.runs for name in run.data.get("source", ())}
    root_license = model.licenses.get(lineage.root or "", UNKNOWN)
    starts = [lineage.root, *(run.start for run in lineage.runs)]
    bases = [name for name in starts if name and name != repo_id and _is_hub_id(name)]
    if any(source.startswith(PUBLISHED_DATASET) for source in sources):
        datasets = [*datasets, PUBLISHED_DATASET]
    tags = ["zebra-cot", model.family_name, *["lora"] * is_adapter, *tags]
    header: dict[str, Any] = {
        "library_name": "zebra-cot",
        "license": strictest_license([*licenses, *[root_license] * lineage.pretrained]),
        "pipeline_tag": "any-to-any",
        "base_model": bases[-1] if bases else None,
        "datasets": list(dict.fromkeys(filter(_is_hub_id, datasets))),
        "tags": list(dict.fromkeys(tags)),
    }
    card = render_card(
        "zebra_cot.trainers.hub",
        "model_card.md.jinja",
        {key: value for key, value in header.items() if value},
        marker=MARKER,
        name=name,
        address=repo_id or UNKNOWN_ADDRESS,
        model=model,
        is_adapter=is_adapter,
        lineage=lineage,
        root_license=root_license,
        licenses=sorted(licenses),
        non_commercial=any(map(is_non_commercial, licenses)),
    )
    write_text(path, card)


def _is_hub_id(name: str) -> bool:
    """The Hub rejects a card whose metadata names anything else, such as a path."""
    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    return True
