"""A server on loopback that speaks the three APIs, for their real clients to talk to."""

import base64
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KINDS = ("openai", "anthropic", "gemini")
KEY = "dummy-key-123456"


@dataclass
class Request:
    kind: str
    model: str
    key: str
    pieces: list
    body: dict
    headers: dict = field(default_factory=dict)
    query: str = ""

    @property
    def text(self):
        return "\n".join(piece for piece in self.pieces if isinstance(piece, str))

    @property
    def pictures(self):
        return [piece for piece in self.pieces if isinstance(piece, bytes)]

    @property
    def instruction(self):
        if self.kind == "gemini":
            return self.body["systemInstruction"]["parts"][0]["text"]
        return self.body["messages"][0]["content"] if self.kind == "openai" else self.body["system"]

    @property
    def schema(self):
        if self.kind == "gemini":
            return self.body["generationConfig"]["responseJsonSchema"]
        if self.kind == "openai":
            return self.body["response_format"]["json_schema"]["schema"]
        return self.body["output_config"]["format"]["schema"]

    @property
    def number(self):
        return int(re.search(r"What is (\d+)", self.text)[1])


@dataclass
class Ending:
    """A reply that ends "normally", "cut" at the token limit, "blocked", or in a "tool" call."""

    how: str
    text: str = ""


@dataclass
class Raw:
    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "It went wrong."}})
    headers: dict = field(default_factory=dict)


def error(status, message, **headers):
    return Raw(status, {"error": {"code": status, "message": message}}, headers)


class Service(ThreadingHTTPServer):
    """`script` maps a Request to a string, an Ending or a Raw response."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = lambda request: f"Final Answer: {request.number}"
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, kind):
        return f"http://127.0.0.1:{self.server_port}" + "/v1" * (kind == "openai")

    def hang(self):
        """For a script: give no response until the test is over."""
        self.closing.wait(120)
        return Raw(500)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, _, query = self.path.partition("?")
        request = _read(path, self.headers, body)
        request.headers = {name.lower(): value for name, value in self.headers.items()}
        request.query = query
        self.server.requests.append(request)
        response = self.server.script(request)
        if isinstance(response, str):
            response = Ending("normally", response)
        if isinstance(response, Ending):
            response = Raw(200, _reply(request.kind, response))
        is_page = isinstance(response.body, str)
        content = (response.body if is_page else json.dumps(response.body)).encode()
        headers = {"Content-Type": "text/html" if is_page else "application/json"}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {
                "Content-Length": len(content),
                **headers,
                **response.headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def _read(path, headers, body):
    key = headers["x-api-key"] or headers.get("Authorization", "").removeprefix("Bearer ")
    if path == "/v1/chat/completions":
        (turn,) = (turn for turn in body["messages"] if turn["role"] != "system")
        pieces = [
            part.get("text") or base64.b64decode(part["image_url"]["url"].partition(",")[2])
            for part in turn["content"]
        ]
        return Request("openai", body["model"], key, pieces, body)
    if path == "/v1/messages":
        (turn,) = body["messages"]
        pieces = [p.get("text") or base64.b64decode(p["source"]["data"]) for p in turn["content"]]
        return Request("anthropic", body["model"], key, pieces, body)
    (turn,) = body["contents"]
    pieces = [
        part.get("text") or base64.urlsafe_b64decode(part["inlineData"]["data"])
        for part in turn["parts"]
    ]
    model = re.fullmatch(r"/v1\w*/models/(.+):generateContent", path)[1]
    return Request("gemini", model, headers["x-goog-api-key"], pieces, body)


def _reply(kind, ending):
    """Each counts 100 tokens in and 7 out, and has thoughts that are not part of the reply."""
    turn = ("normally", "cut", "blocked", "tool").index(ending.how)
    calls = int(ending.how == "tool")
    thought = "Final Answer: -5"
    if kind == "openai":
        message = {"role": "assistant", "content": ending.text or None, "reasoning": thought}
        function = {"name": "zoom", "arguments": "{}"}
        message["tool_calls"] = [{"id": "1", "type": "function", "function": function}] * calls
        end = ("stop", "length", "content_filter", "tool_calls")[turn]
        return {
            "choices": [{"index": 0, "message": message, "finish_reason": end}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107},
        }
    if kind == "anthropic":
        thinking = {"type": "thinking", "thinking": thought, "signature": ""}
        tools = [{"type": "tool_use", "id": "1", "name": "zoom", "input": {}}] * calls
        return {
            "type": "message",
            "role": "assistant",
            "content": [thinking, {"type": "text", "text": ending.text}, *tools],
            "stop_reason": ("end_turn", "max_tokens", "refusal", "tool_use")[turn],
            "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 7},
        }
    content = {
        "role": "model",
        "parts": [{"text": ending.text}, {"text": thought, "thought": True}],
    }
    content["parts"] += [{"functionCall": {"name": "zoom", "args": {}}}] * calls
    end = ("STOP", "MAX_TOKENS", "SAFETY", "STOP")[turn]
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}
    return {"candidates": [{"content": content, "finishReason": end}], "usageMetadata": usage}
