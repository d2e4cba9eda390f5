"""Where keys go, and that no secret is stored or shown."""

import json
import logging

import pytest

from tests.builders.refine.curator import honest, toy_dataset
from tests.eval_harness.support import column
from tests.service import KEY, KINDS, Raw, Service, error
from tests.support import folder_bytes
from zebra_cot.builders.refine import refine
from zebra_cot.cli.options import parse_options
from zebra_cot.clients.endpoint import NO_KEY, Endpoint
from zebra_cot.clients.openai_api import OpenAIModel
from zebra_cot.clients.redaction import REDACTED, redacted, scrub_reply, secrets_in
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.eval_harness import Judge, compare, rescore

each_kind = pytest.mark.parametrize("kind", KINDS)
SECRET = "hush/0123456789+abcdef"
WITH_SECRETS = [
    ("openai", {"extra_headers": {"X-Gateway": SECRET}}),
    ("openai", {"api_key": SECRET}),
    ("openai", {"api_base": "https://me:hush0123456789abcdef@example.com/v1"}),
    ("anthropic", {"extra_headers": {"Proxy-Pass": f"Bearer {SECRET}"}}),
    ("anthropic", {"mcp_servers": [{"name": "mine", "authorization_token": SECRET}]}),
    ("gemini", {"labels": {"accessToken": SECRET}}),
]


def everything_in(folder):
    return b"".join(folder_bytes(folder).values()).decode(errors="replace")


@each_kind
@pytest.mark.parametrize("by_flag", [True, False], ids=["flag", "environment"])
def test_another_server_gets_the_providers_key_only_if_it_is_named(kind, by_flag, run, service):
    address = {"base_url": service.url(kind) if by_flag else None}
    run(kind, limit=1, **address)
    run(kind, limit=2, api_key_env=f"{kind.upper()}_API_KEY", **address)
    unnamed, named = service.requests
    assert KEY not in repr(unnamed)
    assert named.key == KEY


def test_nor_does_a_judges_server_or_refines(run, service, tmp_path):
    service.script = lambda _: "Final Answer: yes"
    run("openai", limit=1, api_key_env="OPENAI_API_KEY", judge=Judge("openai:judge", "all"))
    service.script = honest
    refine(toy_dataset(tmp_path / "data", 1), "reword", tmp_path / "refined")
    assert [request.key for request in service.requests] == [KEY, NO_KEY, NO_KEY]


@each_kind
def test_the_provider_gets_its_key_and_needs_one(kind, run, service, providers_here, monkeypatch):
    run(kind, limit=1)
    monkeypatch.delenv(f"{kind.upper()}_API_KEY")
    with pytest.raises(ZebraError, match=f"Set {kind.upper()}_API_KEY"):
        run(kind, limit=2)
    assert [request.key for request in service.requests] == [KEY]


def test_which_addresses_are_the_providers(monkeypatch):
    """Nothing is sent to any of them."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    own = ["https://API.openai.com/v1/", "https://api.openai.com:443", "https://eu.api.openai.com"]
    others = [
        *("http://api.openai.com/v1", "https://api.openai.com:8443", "https://myapi.openai.com"),
        *("https://api.openai.com.example.com", "https://example.com/api.openai.com"),
    ]
    keys = [Endpoint(OpenAIModel.provider, url, None).read_key() for url in own + others]
    assert keys == [KEY] * len(own) + [NO_KEY] * len(others)


def test_a_server_that_wants_a_key_is_told_how_to_get_one(run, service):
    service.script = lambda _: error(401, "No.")
    with pytest.raises(ZebraError, match=r"from OPENAI_BASE_URL.*--api-key-env OPENAI_API_KEY"):
        run("openai", base_url=None)


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_headers_from_the_environment_go_only_with_the_providers_key(
    kind, run, service, monkeypatch
):
    headers = f"authorization: Bearer {SECRET}\nx-api-key: {SECRET}\nX-Own: {SECRET}"
    monkeypatch.setenv(f"{kind.upper()}_CUSTOM_HEADERS", headers)
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, SECRET)
    monkeypatch.setenv("OTHER_KEY", "other-key")
    for limit, variable in enumerate([None, "OTHER_KEY", f"{kind.upper()}_API_KEY"], 1):
        run(kind, limit=limit, api_key_env=variable)
    keyless, other, named = service.requests
    assert SECRET not in repr([keyless, other])
    assert (other.key, named.headers["x-own"]) == ("other-key", SECRET)


@each_kind
def test_a_redirect_is_followed_only_on_the_same_server(kind, run, service, providers_here):
    responses = [Raw(307, headers={"Location": "?again"}), "1"]
    service.script = lambda _: responses.pop(0)
    assert column(run(kind, limit=1), "n") == [1]

    elsewhere = Service()
    service.script = lambda _: Raw(
        307, headers={"Location": elsewhere.url("openai") + "/chat/completions"}
    )
    try:
        with pytest.raises(ZebraError, match=f"redirects to {elsewhere.url('gemini')},"):
            run(kind, limit=2)
    finally:
        elsewhere.close()
    assert (len(service.requests), elsewhere.requests) == (3, [])


def test_the_key_reaches_no_file_or_message(run, service, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "another-secret\n")
    service.script = lambda request: error(500, f"\x1b[2J Bad header {request.key}")
    results = run("openai", limit=1, retries=1, api_key_env="OTHER_KEY")
    assert service.requests[0].key == "another-secret"
    written = everything_in(tmp_path) + "".join(capsys.readouterr())
    assert f"Bad header {REDACTED}" in written
    assert "another-secret" not in written + json.dumps(results)


@pytest.mark.parametrize(("kind", "options"), WITH_SECRETS)
def test_a_secret_in_an_option_reaches_the_server_alone(
    kind, options, run, service, tmp_path, capsys, caplog
):
    def echo(request):
        message = json.dumps(options).replace("/", "\\/")
        return [error(500, json.dumps(options)), Raw(400, message), message][request.number % 3]

    service.script = echo
    caplog.set_level(logging.INFO)
    results = run(kind, options=options, retries=1, judge=Judge(f"{kind}:j", options=options))
    assert all("0123456789" in repr(request) for request in service.requests)
    written = everything_in(tmp_path) + json.dumps(results) + "".join(capsys.readouterr())
    assert "hush" not in written + caplog.text
    assert REDACTED in json.dumps(results["model_settings"])


def test_refine_stores_no_secret(service, tmp_path):
    service.script = lambda request: honest(request) if request.number % 2 else error(400, SECRET)
    data, options = toy_dataset(tmp_path / "data", 2), {"extra_headers": {"api-key": SECRET}}
    report = refine(data, "reword", tmp_path / "out", model="openai:m", options=options)
    assert (report.refined, report.failed) == (1, 1)
    assert "hush" not in everything_in(tmp_path / "out") + report.describe()


def test_a_secret_in_a_refined_input_is_not_copied(service, tmp_path):
    service.script = honest
    refine(toy_dataset(tmp_path / "data", 2), "reword", tmp_path / "first", model="openai:m")
    manifest = tmp_path / "first" / "manifest.json"
    stored = json.loads(manifest.read_text())
    for entry in stored["configs"].values():
        entry["settings"]["refined"][0]["request"] = {"extra_headers": {"api-key": SECRET}}
    manifest.write_text(json.dumps(stored))
    refine(tmp_path / "first", "verify", tmp_path / "out", model="openai:m")
    assert "hush" not in everything_in(tmp_path / "out")


def test_a_malformed_option_is_not_repeated():
    with pytest.raises(ZebraError, match="takes NAME=VALUE") as refusal:
        parse_options("--option", [f"Authorization: Bearer {SECRET}"])
    assert "hush" not in str(refusal.value)


def test_a_secret_in_a_stored_run_is_not_copied(run, tmp_path):
    results = run("openai", limit=1)
    results["model_settings"]["request"] = {"extra_headers": {"api-key": SECRET}}
    (tmp_path / "results.json").write_text(json.dumps(results))
    compare([tmp_path, tmp_path], names="ab", out=tmp_path / "both")
    rescore(tmp_path)
    assert "hush" not in everything_in(tmp_path)


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_headers_and_queries_are_sent_as_such_and_tell_replies_apart(kind, run, service):
    for beta in ("one", "two"):
        run(kind, limit=1, options={"extra_headers": {"Beta": beta}, "extra_query": {"v": "3"}})
    assert [(r.headers["beta"], r.query) for r in service.requests] == [
        ("one", "v=3"),
        ("two", "v=3"),
    ]
    assert not {"extra_headers", "extra_query"} & service.requests[0].body.keys()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("openai", {"extra_query": {"api-key": SECRET}}),
        ("openai", {"extra_headers": f"{{api-key: {SECRET}}}"}),
        ("anthropic", {"extra_headers": {"api-key": f"{SECRET}\n"}}),
        ("gemini", {"extra_headers": {"api-key": SECRET}}),
        ("gemini", {"tools": [{"api_key": SECRET}]}),
    ],
)
def test_a_refused_option_is_not_repeated(kind, options, run, service):
    with pytest.raises(InputError) as refusal:
        run(kind, options=options)
    assert "hush" not in f"{refusal.value} {refusal.value.__cause__}"
    assert not service.requests


@pytest.mark.parametrize(
    "form", ["{}", "http://me:hush@{}", "http://{}?key=hush", "http://{}#hush", "http://{}x"]
)
def test_an_address_that_is_faulty_or_holds_a_secret_is_refused(form, run, service, monkeypatch):
    address = form.format(f"127.0.0.1:{service.server_port}")
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    for source, flag in (("--base-url", address), ("OPENAI_BASE_URL", None)):
        with pytest.raises(InputError, match=f"{source} takes an address") as refusal:
            run("openai", base_url=flag)
        assert "hush" not in str(refusal.value)


def test_ordinary_settings_and_replies_are_kept():
    settings = {
        "max_tokens": 9,
        "stop": ["END"],
        "thinking": {"type": "enabled", "budget_tokens": 2048},
        "metadata": {"author": "me", "page": "https://example.com/page"},
    }
    assert redacted(settings) == settings
    reply = "The cell is EMPTY, so turn counterclockwise."
    assert scrub_reply(reply, ["EMPTY", "Say counterclockwise, as in x://y?z"]) == reply


def test_a_password_of_digits_is_a_secret_too():
    options = parse_options("--option", ["password=12345678", "seed=12345678"])
    assert redacted(options) == {"password": REDACTED, "seed": 12345678}
    assert secrets_in(options) == ["12345678"]
