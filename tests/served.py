"""A real server on loopback, and real clients of it."""

import json
import socket
import threading
from contextlib import contextmanager

import requests
from recorded import lane
from websockets.sync.client import connect

from townsfolk.server import create_app
from townsfolk.server.app import Server

PATIENCE = 120


class Client(requests.Session):
    def __init__(self, port):
        super().__init__()
        self.port, self.url, self.trust_env = port, f"http://127.0.0.1:{port}", False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **{"timeout": PATIENCE} | options)

    def read(self, path, **query):
        return succeeded(self.get(path, params=query))

    def do(self, path, /, **body):
        return succeeded(self.post(path, json=body))

    def start(self, **body):
        """The path of a new run, of the lane unless told."""
        given = (
            body
            if body.keys() & {"world", "document", "recording"}
            else {"document": lane_document(), **body}
        )
        return f"/api/runs/{self.do('/api/runs', **given)['id']}"

    def socket(self, run, query="", **options):
        return connect(
            f"ws://127.0.0.1:{self.port}{run}/ws{query}", proxy=None, max_size=None, **options
        )

    @contextmanager
    def events(self, path, **query):
        with self.get(path, params=query, stream=True) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            lines = response.iter_lines(None)
            yield (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))


def succeeded(response):
    assert response.ok, response.text
    return response.json() if response.content else None


def refused(response):
    """The status, and the first field that is named."""
    return response.status_code, response.json()["problems"][0]["field"]


def lane_document(**changes):
    return lane().model_dump(mode="json", exclude_unset=True, exclude_none=True) | changes


def heard(socket_):
    while True:
        yield json.loads(socket_.recv(PATIENCE))


def until(messages, kind):
    """Up to and with the first of a type."""
    taken = []
    for message in messages:
        taken.append(message)
        if message["type"] == kind:
            return taken
    raise AssertionError(f"no {kind} came")


@contextmanager
def served(workspace, first=None, **options):
    server = Server(create_app(first, workspace=workspace, **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Accepted sockets inherit this, so a client that stalls is soon felt.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**16)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with Client(listener.getsockname()[1]) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
