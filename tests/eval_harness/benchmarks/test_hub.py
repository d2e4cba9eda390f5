"""Fetching benchmarks through the real client, from a Hub on loopback."""

import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.eval_harness.benchmarks import layouts
from tests.support import folder_bytes, run_cli
from zebra_cot.eval_harness.benchmarks.registry import BENCHMARKS

COMMIT = "c0ffee" + "0" * 34
ROUTE = re.compile(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(revision|tree|resolve)/[^/]+/?(.*))?")


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        route = ROUTE.fullmatch(unquote(urlsplit(self.path).path))
        files = self.server.repositories.get(route[1]) if route else None
        if files is None:
            return self.reply(404, b"")
        if route[2] == "resolve":
            self.server.fetched.add(route[3])
            return self.reply(200, files[route[3]])
        body = {"id": route[1], "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
        if route[2] == "tree":
            body = [
                {"type": "file", "path": name, "size": len(data), "oid": tag(data)}
                for name, data in files.items()
            ]
        return self.reply(200, json.dumps(body).encode())

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, body):
        self.send_response(status)
        headers = {"X-Repo-Commit": COMMIT, "ETag": tag(body), "Content-Length": len(body)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def log_message(self, *_):
        pass


def tag(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def test_all_seven_come_from_the_hub_without_their_other_splits(service, tmp_path):
    hub = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    hub.repositories, hub.fetched = {}, set()
    for name, benchmark in BENCHMARKS.items():
        getattr(layouts, name)(tmp_path / name)
        hub.repositories[benchmark.repository] = folder_bytes(tmp_path / name)
    env = {
        **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_XET": "1",
    }
    service.script = lambda _: "Final Answer: A"
    model = ["--model", "openai:m", "--base-url", service.url("openai")]
    threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
    try:
        done = run_cli("eval", "--benchmarks", "all", *model, cwd=tmp_path, env=env)
    finally:
        hub.shutdown()
        hub.server_close()
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "eval-run" / "results.json").read_text())
    assert [config["rows"] for config in results["configs"].values()] == [7, 6, 2, 3, 6, 4, 2]
    assert {source["revision"] for source in results["sources"].values()} == {COMMIT}
    assert not {name for name in hub.fetched if name.startswith(("data/test-", "Jigsaw/test"))}
