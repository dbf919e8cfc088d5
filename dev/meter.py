"""A pass-through for the Chat API, which holds every agent to the same settings and counts the same way."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]


@dataclass
class Exchange:
    request: Json
    text: str = ""
    calls: list[Json] = field(default_factory=list)
    prompt_tokens: int = 0
    output_tokens: int = 0


def read_stream(request: Json, stream: bytes) -> Exchange:
    exchange = Exchange(request)
    for line in stream.splitlines():
        if not line.startswith(b"data: {"):
            continue
        chunk = json.loads(line.removeprefix(b"data: "))
        for choice in chunk.get("choices", []):
            exchange.text += choice["delta"].get("content") or ""
            exchange.calls += [call["function"] for call in choice["delta"].get("tool_calls", [])]
        if usage := chunk.get("usage"):
            exchange.prompt_tokens = usage["prompt_tokens"]
            exchange.output_tokens = usage["completion_tokens"]
    return exchange


class Meter(HTTPServer):
    """Serves one request at a time, as the model does."""

    def __init__(self, upstream: str, model: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = upstream
        self.model = model
        self.reset(0, 0)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self, max_steps: int, max_tokens: int) -> None:
        self.max_steps = max_steps
        self.max_tokens = max_tokens
        self.exchanges: list[Exchange] = []
        self.capped = False

    def answer(self, request: Json) -> tuple[int, bytes]:
        # Taken now, so that a reply that outlives its task is not counted in the next.
        exchanges = self.exchanges
        if len(exchanges) >= self.max_steps:
            self.capped = True
            return 400, b'{"error": {"message": "no steps are left"}}'
        request.pop("max_completion_tokens", None)
        request["model"] = self.model
        request["temperature"] = 0
        request["max_tokens"] = self.max_tokens
        request["stream_options"] = {"include_usage": True}
        body = json.dumps(request).encode()
        try:
            with urlopen(Request(f"{self.upstream}/v1/chat/completions", body)) as response:
                status, reply = response.status, response.read()
        except HTTPError as error:
            status, reply = error.code, error.read()
        exchanges.append(read_stream(request, reply))
        return status, reply


class Handler(BaseHTTPRequestHandler):
    server: Meter

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.answer(request)
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if status == 200 else "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: object) -> None:
        pass
