"""The routes, and the socket that they are served on.

A route finds the store in `request.app.state.store`, asks a query with `protocol.ask`, and fails
by raising a DmkitError.
"""

import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from dmkit.api.store import Store
from dmkit.model.errors import DmkitError, QueryError, StoreError
from dmkit.server import pages, protocol
from dmkit.server.limits import Limits
from dmkit.server.queries import Queries

ADDRESS = "127.0.0.1"
# A web page can point a name of its own at this address, and only the Host header tells.
_HOSTS = [ADDRESS, "localhost"]

ROUTES = [
    Route("/sparql", protocol.sparql, methods=["GET", "POST"]),
    Route("/", pages.runs),
    Route("/runs/{run}", pages.report),
    Route("/query", pages.query),
]


def application(store: Store, queries: Queries) -> Starlette:
    app = Starlette(
        routes=ROUTES,
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=_HOSTS)],
        exception_handlers={DmkitError: _failure, ClientDisconnect: _failure},
    )
    app.state.store, app.state.queries = store, queries
    return app


def serve(store: Store, port: int, limits: Limits, ready: Callable[[str], None] = print) -> None:
    """Serve until interrupted. `ready` is told the address; port 0 stands for any that is free."""
    len(store)  # A store that cannot be read is refused at once.
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise StoreError(f"Cannot listen on port {port}: {cause}. Choose another.") from None
    # Headers and body are written apart, and the second must not wait for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    queries = Queries(store, limits)
    config = uvicorn.Config(
        application(store, queries),
        log_level="warning",
        headers=[("X-Content-Type-Options", "nosniff")],
        h11_max_incomplete_event_size=protocol.MAX_REQUEST_BYTES,
    )

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: Any = None) -> None:
            queries.close()
            await super().shutdown(sockets)

    with listener:
        ready(f"http://{ADDRESS}:{listener.getsockname()[1]}")
        Server(config).run([listener])


def _failure(request: Request, error: Exception) -> Response:
    status = getattr(error, "status", 400 if isinstance(error, QueryError) else 500)
    return PlainTextResponse(f"{error}\n", status)
