"""A service's address, and which credentials may go there."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from zebra_cot.clients.base import RunStoppedError, one_line
from zebra_cot.errors import InputError

# The clients insist on a key, even for a server that takes none.
NO_KEY = "no-key"


@dataclass(frozen=True)
class Provider:
    """A maker's own address, and the variables that its client reads."""

    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    headers_variable: str = ""


class Endpoint:
    """The maker's key goes to the maker's address, and to another only if it is named."""

    def __init__(self, maker: Provider, base_url: str | None, key_variable: str | None) -> None:
        self._maker = maker
        self._named = key_variable
        self._url_source = "--base-url" if base_url else maker.url_variable
        self.url = _checked(
            base_url or os.getenv(maker.url_variable) or maker.url, self._url_source
        )
        self._is_makers = _is_under(self.url, maker.url)

    def read_key(self) -> str:
        if not (self._named or self._is_makers):
            return NO_KEY
        for variable in [self._named] if self._named else self._maker.key_variables:
            if key := os.getenv(variable, "").strip():
                if not re.fullmatch(r"[!-~]+", key):
                    raise RunStoppedError(f"{variable} holds characters that no key has.")
                return key
        if self._named:
            # The name is not repeated, in case it is the key itself.
            raise RunStoppedError("--api-key-env takes the name of a variable that is set.")
        raise RunStoppedError(f"{self.url} needs a key. Set {self._maker.key_variables[0]}.")

    @property
    def gets_makers_key(self) -> bool:
        return self._named in self._maker.key_variables if self._named else self._is_makers

    @property
    def environment_headers(self) -> dict[str, str]:
        """What the client adds to every request by itself. It may hold the maker's credentials."""
        lines = os.getenv(self._maker.headers_variable, "").split("\n")
        pairs = (line.split(":", 1) for line in lines if ":" in line)
        return {name.strip(): value.strip() for name, value in pairs}

    @property
    def key_advice(self) -> str:
        usual = self._maker.key_variables[0]
        if self._named or self._is_makers:
            return f"Check the key in {self._named or usual}."
        return (
            f"No key was sent, since {self.url}, from {self._url_source}, is not the maker's "
            f"address. Name the variable that holds its key, as in --api-key-env {usual} "
            "(--judge-api-key-env for a judge)."
        )


def refuse_redirect_elsewhere(response: Any) -> None:
    """An httpx response hook. httpx would take every header but Authorization to the new host."""
    if not response.has_redirect_location:
        return
    here, there = response.url, response.url.join(response.headers["location"])
    if (here.scheme, here.netloc) != (there.scheme, there.netloc):
        origin = one_line(f"{there.scheme}://{there.netloc.decode()}")
        raise RunStoppedError(
            f"The server redirects to {origin}, where nothing was sent. If you trust that "
            "server, give its address as --base-url."
        )


def _is_under(url: str, own: str) -> bool:
    """Regional addresses, such as eu.api.openai.com, are the maker's too."""
    given, known = urlsplit(url), urlsplit(own)
    same_channel = (given.scheme, given.port or 443) == (known.scheme, known.port or 443)
    return same_channel and f".{given.hostname}".endswith(f".{known.hostname}")


def _checked(url: str, source: str) -> str:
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
