"""A stand-in for an OpenAI-compatible server, which can be made to refuse, stall and talk nonsense."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    """A whole response."""

    status: int
    body: object = ""
    headers: tuple = (("Retry-After", "0.01"),)


def completion(words, tokens=None):
    choice = {"message": {"role": "assistant", "content": words}, "logprobs": tokens and {"content": tokens}}
    return {
        "model": "stand-in-1",
        "choices": [choice],
        "usage": {"prompt_tokens": 100, "completion_tokens": 5},
    }


def saying(stance):
    return json.dumps({"stance": stance})


def text_of(request):
    return request["messages"][-1]["content"].partition("Text:\n")[2]


class StandIn(ThreadingHTTPServer):
    """`answer` is given each request, and returns the model's words or a `Raw` response."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda request: saying("favor")
        self.requests, self.headers = [], []
        self.released = threading.Event()  # for an answer that stalls

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed hangs up."""

    @property
    def texts(self):
        return [text_of(request) for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        self._send(Raw(404))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        said = self.server.answer(request) if self.path == "/v1/chat/completions" else Raw(404)
        self._send(said if isinstance(said, Raw) else Raw(200, completion(said)))

    def _send(self, response):
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        with suppress(OSError):
            self.send_response(response.status)
            for header in (
                ("Content-Type", "application/json"),
                ("Content-Length", len(body)),
                *response.headers,
            ):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
