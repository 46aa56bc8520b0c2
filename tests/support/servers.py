"""Ports, and small local servers: Google's endpoint, and a proxy that misbehaves."""

import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_port(port, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port), 1).close()
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):  # the client gave up, or was killed
            self.server.respond(self)

    do_POST = do_PUT = do_GET

    def reply(self, body, status=200, headers=None, cut_at=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:cut_at])
        self.close_connection = cut_at is not None

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(respond):
    """The address of a loopback server that hands each request to `respond`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.respond = respond
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Google:
    """Cloud Translation's v3 endpoint. `faults` are (status, message) to answer with first."""

    def __init__(self, translate, faults=()):
        self.translate, self.faults, self.requests = translate, list(faults), []

    def __call__(self, request):
        if self.faults:
            status, message = self.faults.pop(0)
            return request.reply({"error": {"code": status, "message": message}}, status)
        asked = json.loads(request.body)
        self.requests.append(asked | {"path": request.path, "headers": dict(request.headers)})
        texts = [{"translatedText": self.translate(text)} for text in asked["contents"]]
        return request.reply({"translations": texts})

    @property
    def texts(self):
        return [text for asked in self.requests for text in asked["contents"]]


class FaultyProxy:
    """Passes requests on to a local wiki, but spoils every other one, each fault in turn."""

    FAULTS = ("429", "503", "maxlag", "error in a 200", "page in a 200", "stall", "cut")

    def __init__(self, target, stall_seconds):
        self.target, self.stall_seconds = target, stall_seconds
        self.count, self.dealt = 0, []

    def __call__(self, request):
        self.count += 1
        fault = self.FAULTS[self.count // 2 % len(self.FAULTS)] if self.count % 2 else None
        self.dealt += [fault] if fault else []
        if fault in ("429", "503"):
            return request.reply(
                b"Slow down", int(fault), {"Retry-After": 0} if fault == "429" else {}
            )
        if fault in ("maxlag", "error in a 200"):
            code = "maxlag" if fault == "maxlag" else "internal_api_error_DBQueryError"
            return request.reply({"error": {"code": code}}, headers={"Retry-After": 0})
        if fault == "page in a 200":
            return request.reply(b"<html><body>Our servers are down for a moment.</body></html>")
        if fault == "stall":
            time.sleep(self.stall_seconds)
        return pass_on(request, self.target, cut=fault == "cut")


def pass_on(request, target, *, cut=False):
    headers = {name: request.headers.get(name) for name in ("Content-Type", "User-Agent")}
    real = requests.request(
        request.command, target + request.path, data=request.body, headers=headers
    )
    request.reply(real.content, real.status_code, cut_at=len(real.content) // 2 if cut else None)
