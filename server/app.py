"""`create_app`, which builds the ASGI application, and `serve`, which runs it."""

import socket
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.runs.run import Run
from townsfolk.runtime.user_code import UserCode
from townsfolk.server.access import LOCALHOST, AccessMiddleware, check_token
from townsfolk.server.bodies import BodyMiddleware
from townsfolk.server.errors import ERROR_RESPONSES, handle_errors
from townsfolk.server.limits import Limits
from townsfolk.server.memory_budget import RunMemory
from townsfolk.server.memory_estimate import MemoryEstimate, estimate_of_recording
from townsfolk.server.routes import (
    agents,
    negotiations,
    playing,
    public_life,
    runs,
    society,
    steering,
    ways,
    worlds,
)
from townsfolk.server.sources import LiveSource, ReplaySource
from townsfolk.server.state import ServerState
from townsfolk.simulation import Simulation

STUDIO = Path(__file__).parent / "studio"
LOOPBACK, DEFAULT_PORT = "127.0.0.1", 8000
ROUTES = (runs, agents, society, public_life, ways, steering, playing, worlds, negotiations)
#: Small, because clients send nothing over a WebSocket.
MAX_SOCKET_MESSAGE_BYTES = 1024
FASTEST_COMPRESSION, SHUTDOWN_SECONDS = 1, 3


def create_app(
    first: Simulation | Run | None = None,
    *,
    workspace: str | Path = ".",
    play: bool = False,
    mind: str | None = None,
    token: str | None = None,
    hosts: Iterable[str] = (),
    origins: Iterable[str] = (),
    limits: Limits | None = None,
    **parts: Unpack[UserCode],
) -> FastAPI:
    """Build the ASGI application. It takes over `first`, so other code must stop using that.

    Runs that requests start get `mind` and `parts`, the keywords of `Simulation` that take code.
    `hosts` are the allowed host names of the server. Pages from `origins` may use it.
    """
    check_token(LOCALHOST, token)
    state = ServerState(Path(workspace), limits or Limits(), mind, parts)
    origins = [origin.lower().rstrip("/") for origin in origins]

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        state.jobs.resume()
        for run in state.runs.values() if play else ():
            run.play_soon()
        yield
        state.end_streams()
        state.jobs.close()

    # FastAPI's documentation pages are off, because they load scripts from the internet.
    app = FastAPI(
        title="Townsfolk",
        version=version("townsfolk"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses=ERROR_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.server_state = state
    handle_errors(app)
    for module in ROUTES:
        app.include_router(module.router)
    if STUDIO.is_dir():
        app.mount("/", StaticFiles(directory=STUDIO, html=True))
    # The middleware that is added last sees a request first.
    app.add_middleware(GZipMiddleware, compresslevel=FASTEST_COMPRESSION)
    app.add_middleware(BodyMiddleware, state.limits)
    app.add_middleware(AccessMiddleware, token, list(hosts), origins)
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
        )
    app.state.has_token = token is not None
    if first is not None:
        _host_first(state, first)
    return app


def _host_first(state: ServerState, first: Simulation | Run) -> None:
    memory = RunMemory(state.memory, trusted=True)
    if isinstance(first, Run):
        memory.admit(estimate_of_recording(first), force=True)
        state.host(lambda: ReplaySource(first), memory)
    else:
        inputs = (logged.input for logged in first.inputs)
        memory.admit(MemoryEstimate(first.scenario).after(inputs), force=True)
        state.host(lambda: LiveSource(first), memory)


class Server(uvicorn.Server):
    """A uvicorn server that ends open streams at shutdown, because uvicorn would wait for them."""

    def __init__(self, app: FastAPI) -> None:
        self._state: ServerState = app.state.server_state
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._state.end_streams()
        await super().shutdown(sockets)


def serve(
    app: FastAPI,
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve an app from `create_app` until Ctrl-C.

    `ready` is called with the address. Port 0 means any free port.
    """
    if not app.state.has_token:
        check_token(host, None)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"cannot listen on {host}, port {port}: {error.strerror}"
        raise TownsfolkError(Problem(message, mend="Give another host or port.")) from None
    with listener, suppress(KeyboardInterrupt):
        name = f"[{host}]" if ":" in host else host
        ready(f"http://{name}:{listener.getsockname()[1]}")
        Server(app).run([listener])
