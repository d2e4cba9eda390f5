"""All that a run knows about a model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from zebra_cot.clients.prompts import EncodedPart, Prompt, texts
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.io.images import encode_png
from zebra_cot.trace import Part

MAX_CONCURRENCY = 256
_MAX_ERROR_LENGTH = 500


class CallError(Exception):
    """One call gave no reply. If `transient`, the same call may succeed later.

    `paid` holds the token counts of a response that came, but was blocked or of no use.
    A `systemic` failure may lie with the service or the account and not with the prompt, as any
    transient one may.
    """

    def __init__(
        self,
        message: str,
        transient: bool = False,
        retry_after: float | None = None,
        paid: "Reply | None" = None,
        systemic: bool = False,
    ):
        super().__init__(one_line(message))
        self.transient = transient
        self.retry_after = retry_after
        self.paid = paid
        self.systemic = systemic or transient


class RunStoppedError(ZebraError):
    """No further call can succeed until the user has changed something."""


@dataclass(frozen=True)
class ModelOptions:
    """What the user asked for. None leaves a setting to the model.

    `name` labels the model. It also stands in for what may differ between two runs of one model:
    a server's address, or the identity of a Python object.
    """

    name: str | None = None
    max_new_tokens: int | None = None
    max_images: int | None = None
    temperature: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    processor_options: Mapping[str, Any] = field(default_factory=dict)
    base_url: str | None = None
    api_key_env: str | None = None
    timeout: float = 600
    concurrency: int | None = None
    dtype: str | None = None

    def __post_init__(self) -> None:
        bounds = {
            "max_new_tokens": (1, math.inf),
            "max_images": (0, math.inf),
            "temperature": (0, 100),
            "timeout": (0.001, 86_400),
            "concurrency": (1, MAX_CONCURRENCY),
        }
        for name, (least, most) in bounds.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                span = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
                raise InputError(f"{_flag(name)} must be {span}, not {value}.")

    def reject_unsupported(self, model: str, *names: str) -> None:
        """Raise if one of these settings was given, since `model` would ignore it."""
        for name in names:
            if getattr(self, name) not in (None, {}):
                raise InputError(f"{_flag(name)} does not apply to {model}. Leave it out.")


@dataclass(frozen=True)
class Reply:
    """What a model added to its prompt, with any drawings as PNG.

    `truncated`: it ran into the token limit. `images_resized`: how many of the prompt's pictures
    had to be reduced for a service to take them. `blocked`: why the service withheld it, where
    a run saves such replies too.
    """

    parts: Sequence[EncodedPart]
    truncated: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    images_resized: int = 0
    blocked: str = ""

    @property
    def text(self) -> str:
        return "\n".join(texts(self.parts))


class Model(Protocol):
    """`settings` holds JSON values for the record.

    `fingerprint` changes with all that decides a reply, beside the prompt and the seed. After a
    space, it may go on with the model's fingerprint at a lower token limit, whose saved replies
    stand unless they were cut off.
    `concurrency` is how many calls may be open at once.
    """

    name: str
    settings: dict[str, Any]
    fingerprint: str
    concurrency: int

    def reply(self, prompt: Prompt, seed: int) -> Reply:
        """Finish a trace that was cut short. Raise if the call fails."""
        ...


def encode_parts(parts: Iterable[Part]) -> list[EncodedPart]:
    return [part if isinstance(part, str) else encode_png(part) for part in parts]


def one_line(message: str) -> str:
    """Fit for a terminal, though a server's words may be long or hold escape codes."""
    line = " ".join(message.split())[:_MAX_ERROR_LENGTH]
    return "".join(character if character.isprintable() else "?" for character in line)


def _flag(name: str) -> str:
    return "--" + name.replace("options", "option").replace("_", "-")
