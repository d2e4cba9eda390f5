"""Keeping the secrets in a request's options out of files and messages."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

REDACTED = "[redacted]"

# Every value under such a name is secret, at any depth. Any header may be a credential.
_SECRET_NAME = re.compile(
    r"headers?$|query|auth(?!or(?!i[sz]))|bearer|cookie|credential|secret|passw|passphrase"
    r"|connection.?string|(?:keys?|token|jwt|pwd|signature|(?<![a-z])(?:pass|sig))$",
    re.I,
)
# Under any name: an address with a user part or a query, a key with a well-known prefix, or
# a credential in JSON that failed to parse.
_SECRET_TEXT = re.compile(
    r"://[^\s/]{0,500}@|://\S{0,2000}\?|\bbearer \S{8}|\b(?:sk-|hf_|AIza)[\w-]{8}"
    r"|(?:api.?key|token|secret|password|authorization)[\"']?\s?[:=]",
    re.I,
)
_WORD_BREAK = re.compile(r"""[\s"'{}\[\],;:@?&=]+""")
_SHORTEST_IN_MESSAGE = 6
_SHORTEST_IN_REPLY = 16


def redacted(value: Any, is_secret: bool = False) -> Any:
    """A copy of a JSON value with its secrets replaced."""
    if isinstance(value, Mapping):
        return {
            name: redacted(item, is_secret or _names_a_secret(name)) for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redacted(item, is_secret) for item in value]
    if isinstance(value, str):
        return REDACTED if is_secret or _SECRET_TEXT.search(value) else value
    # The command line reads a password of digits as a number.
    return REDACTED if is_secret and type(value) is int else value


def redacted_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A model's settings from a stored run, whose request may not have been redacted."""
    return {name: redacted(item) if name == "request" else item for name, item in settings.items()}


def secrets_in(value: Any) -> list[str]:
    """What `redacted` hides, as text."""
    pairs = zip(_leaves(value), _leaves(redacted(value)), strict=True)
    return [str(leaf) for leaf, shown in pairs if shown == REDACTED]


def scrub_message(text: str, secrets: Iterable[str]) -> str:
    return _hide(text, (part for part in _parts(secrets) if len(part) >= _SHORTEST_IN_MESSAGE))


def scrub_reply(text: str, secrets: Iterable[str]) -> str:
    """Replies are graded, so keep short or alphabetic matches, such as the dummy key "EMPTY"."""
    long = (part for part in _parts(secrets) if len(part) >= _SHORTEST_IN_REPLY)
    return _hide(text, (part for part in long if not part.isalpha()))


def _parts(secrets: Iterable[str]) -> Iterator[str]:
    """A server may repeat a token without its "Bearer", or a password without its address."""
    return (part for secret in secrets for part in (secret, *_WORD_BREAK.split(secret)))


def _hide(text: str, secrets: Iterable[str]) -> str:
    forms = set()
    for secret in secrets:
        escaped = json.dumps(secret)[1:-1]
        forms |= {secret, escaped, escaped.replace("/", r"\/"), quote(secret), quote_plus(secret)}
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, REDACTED)
    return text


def _names_a_secret(name: Any) -> bool:
    return bool(_SECRET_NAME.search(str(name)))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    else:
        yield value
