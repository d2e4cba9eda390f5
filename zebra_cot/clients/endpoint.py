"""An API's base URL, and which credentials may be sent to it."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from zebra_cot.clients.base import RunStoppedError, one_line
from zebra_cot.errors import InputError

# The SDKs require a key, even for a server that needs none.
NO_KEY = "no-key"


@dataclass(frozen=True)
class Provider:
    """A provider's official URL, and the environment variables that its SDK reads."""

    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    headers_variable: str = ""


class Endpoint:
    """The provider's key is sent only to its official URL, unless --api-key-env names it."""

    def __init__(self, provider: Provider, base_url: str | None, key_variable: str | None) -> None:
        self._provider = provider
        self._named = key_variable
        self._url_source = "--base-url" if base_url else provider.url_variable
        self.url = _validate_url(
            base_url or os.getenv(provider.url_variable) or provider.url, self._url_source
        )
        self._is_official = _is_same_or_subdomain(self.url, provider.url)

    def read_key(self) -> str:
        if not (self._named or self._is_official):
            return NO_KEY
        for variable in [self._named] if self._named else self._provider.key_variables:
            if key := os.getenv(variable, "").strip():
                if not re.fullmatch(r"[!-~]+", key):
                    raise RunStoppedError(f"{variable} holds characters that no key has.")
                return key
        if self._named:
            # The name is not repeated, in case it is the key itself.
            raise RunStoppedError("--api-key-env takes the name of a variable that is set.")
        raise RunStoppedError(f"{self.url} needs a key. Set {self._provider.key_variables[0]}.")

    @property
    def gets_provider_key(self) -> bool:
        return self._named in self._provider.key_variables if self._named else self._is_official

    @property
    def environment_headers(self) -> dict[str, str]:
        """Headers that the SDK takes from the environment. They may hold credentials."""
        lines = os.getenv(self._provider.headers_variable, "").split("\n")
        pairs = (line.split(":", 1) for line in lines if ":" in line)
        return {name.strip(): value.strip() for name, value in pairs}

    @property
    def key_advice(self) -> str:
        usual = self._provider.key_variables[0]
        if self._named or self._is_official:
            return f"Check the key in {self._named or usual}."
        return (
            f"No key was sent, since {self.url}, from {self._url_source}, is not the provider's "
            f"address. Name the variable that holds its key, as in --api-key-env {usual} "
            "(--judge-api-key-env for a judge)."
        )


def refuse_cross_origin_redirect(response: Any) -> None:
    """An httpx response hook. httpx would forward all headers but Authorization, keys too."""
    if not response.has_redirect_location:
        return
    here, there = response.url, response.url.join(response.headers["location"])
    if (here.scheme, here.netloc) != (there.scheme, there.netloc):
        origin = one_line(f"{there.scheme}://{there.netloc.decode()}")
        raise RunStoppedError(
            f"The server redirects to {origin}, where nothing was sent. If you trust that "
            "server, give its address as --base-url."
        )


def _is_same_or_subdomain(url: str, own: str) -> bool:
    """Regional URLs, such as eu.api.openai.com, are official too."""
    given, known = urlsplit(url), urlsplit(own)
    same_scheme_and_port = (given.scheme, given.port or 443) == (known.scheme, known.port or 443)
    return same_scheme_and_port and f".{given.hostname}".endswith(f".{known.hostname}")


def _validate_url(url: str, source: str) -> str:
    usage = f"{source} takes an address such as http://localhost:8000/v1"
    url = url.strip()
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    # Parsers disagree on where the host ends in an address with a backslash or a space.
    if not is_address or re.search(r"[\s\\]", url):
        raise InputError(f"{usage}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{usage}. It is stored with the results, so give a key by --api-key-env.")
    return url.rstrip("/")
