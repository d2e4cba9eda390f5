"""What an HTTP error means for a run: retry the call, record it as failed, or stop."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from zebra_cot.clients.base import CallError, RunStoppedError, one_line
from zebra_cot.clients.endpoint import Endpoint

# Fatal errors that providers report as 400 or 429, which usually concern a single request.
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)")
_BAD_MODEL = re.compile(r"model_not_found|invalid model|unexpected model name|is pinned to", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_TOKEN_LIMIT = re.compile(r"max_tokens: \d+ (?:>|\\u003e) (\d{1,9})")
# A 403 may be about one prompt or about the account.
_MODERATION = re.compile(
    r"moderation|flagged_input|(?:input|prompt|content) was flagged|content.?(?:policy|filter)"
    r"|guardrail|refusal",
    re.I,
)
_ACCOUNT = re.compile(
    r"\bkey\b|api.?key|credential|authenticat|unsupported_country|(?:invalid|expired).token", re.I
)
_RETRY_DELAY = re.compile(r"retryDelay\W{1,4}(\d{1,9}(?:\.\d+)?)s")


def classify_http_error(
    status: int, body: str, headers: Any, model: str, endpoint: Endpoint
) -> CallError | RunStoppedError:
    # Check this first: a moderation error quotes the prompt, which could match any other pattern.
    if status in (400, 403) and _MODERATION.search(body):
        return CallError(f"HTTP {status}: {body}")
    if remedy := _remedy(status, body, endpoint):
        return RunStoppedError(f"{model} refused the call. {remedy} {one_line(body)}")
    if status == 403:
        advice = f"If every call is refused: {endpoint.key_advice}"
        return CallError(f"HTTP 403: {one_line(body)[:200]} {advice}", systemic=True)
    transient = status in (408, 409, 429) or status >= 500
    return CallError(f"HTTP {status}: {body}", transient, retry_after(headers, body))


def retry_after(headers: Any, body: str) -> float | None:
    """The pause that a service asks for, in seconds. Gemini gives it in the body."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * scale
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, moment.timestamp() - time.time())
    delay = _RETRY_DELAY.search(body)
    return float(delay[1]) if delay else None


def _remedy(status: int, body: str, endpoint: Endpoint) -> str | None:
    """What the user must change, if no other call can succeed until then."""
    if status in (404, 405) or (status in (400, 403) and _BAD_MODEL.search(body)):
        return f"Check the model name, and the address, {endpoint.url}."
    if status == 402 or _NO_CREDIT.search(body):
        return "The account is out of credit. The replies so far are saved."
    # Ignore a firewall's HTML page, which may contain any word.
    names_account = status == 403 and _ACCOUNT.search(body) and not body.lstrip().startswith("<")
    if status == 401 or _BAD_KEY.search(body) or names_account:
        return endpoint.key_advice
    if status == 400 and (cap := _TOKEN_LIMIT.search(body)):
        return f"Give --max-new-tokens {cap[1]} (--judge-option max_tokens={cap[1]} for a judge)."
    return None
