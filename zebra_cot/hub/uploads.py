"""What the uploads of datasets and of models share."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import HfApi, RepoUrl, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from zebra_cot.errors import InputError, ZebraError


def open_repo(api: HfApi, repo_id: str, repo_type: str, private: bool | None) -> RepoUrl:
    """Make the repository if it is new. The Hub ignores `private` if it is not, so we check."""
    # False would overrule an organisation whose repositories are private by default.
    url = api.create_repo(repo_id, repo_type=repo_type, private=private or None, exist_ok=True)
    if private and not api.repo_info(url.repo_id, repo_type=repo_type, timeout=30).private:
        raise InputError(
            f"{url.repo_id} exists and is public, so nothing was sent. Make it private in its "
            "settings, or choose another name."
        )
    return url


@contextmanager
def upload_errors(repo_id: str, token: str | bool | None = None) -> Iterator[None]:
    """Require a token, and turn the client's failures into one line with the token redacted."""
    secret = token if isinstance(token, str) else get_token()
    if not secret:
        raise InputError(
            "Uploading needs a Hugging Face token with write access. Run `hf auth login`, or set "
            "HF_TOKEN."
        )
    if not (secret.isascii() and secret.isprintable()) or " " in secret:
        raise InputError("The Hugging Face token holds a stray character. Copy it again.")
    try:
        yield
    except HFValidationError:
        raise InputError(
            "That is not a valid Hub repository name. Use the form YOU/NAME."
        ) from None
    except HfHubHTTPError as error:
        raise ZebraError(_http_error_message(repo_id, error).replace(secret, "***")) from None
    except (httpx.HTTPError, OfflineModeIsEnabled, RuntimeError) as error:
        # The client reports a failed transfer of a large file as a RuntimeError.
        cause = str(error).replace(secret, "***")
        raise ZebraError(f"The upload to {repo_id} failed ({cause}). Try again.") from None


def _http_error_message(repo_id: str, error: HfHubHTTPError) -> str:
    status = error.response.status_code
    if status == 401:
        return "The Hub does not accept your token. Run `hf auth login`, or correct HF_TOKEN."
    if status in (403, 404):
        return (
            f"Your token may not write to {repo_id}. Check the owner's name, and that the token "
            "has write access there."
        )
    cause = error.server_message or f"status {status}"
    return f"The Hub refused the upload to {repo_id} ({cause}). Try again."
