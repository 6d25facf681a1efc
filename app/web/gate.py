"""What every request passes: pages, the websocket, uploads and downloads alike."""

import asyncio
import time
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import describe
from app.services import accounts
from app.storage.workspace import Workspace
from app.web.site import Site, hostname
from db.engine.errors import is_passing

# Carries the signed-in name to the pages. Whatever a client sends under this name is dropped.
NAME_HEADER = "x-stancelab-analyst"
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
_OPEN = {("GET", SIGN_IN), ("POST", SIGN_IN)}
_HEALTH = "/_stcore/health"
_CHECK_SECONDS = 2
# How long an open page outlasts a database that cannot say whether its analyst is still signed in.
_UNCHECKED_SECONDS = 600
_POLICY_VIOLATION = 1008


class Door:
    """Says who a request comes from, and whether that must be known."""

    def __init__(self, workspace: Workspace, site: Site) -> None:
        self.workspace, self.site = workspace, site
        # It is never unset, or removing the last account would open the app to all who can reach it.
        self.guarded = site.is_public or bool(accounts.names(workspace))
        self.hosts = site.names(guarded=self.guarded)

    def cookie(self, request: HTTPConnection) -> str:
        """Its name has the port, as browsers share cookies between ports, which may be other workspaces."""
        port = request.headers.get("host", "").rpartition(":")[2]
        return f"stancelab-{port}" if port.isascii() and port.isdigit() else "stancelab"

    def analyst(self, request: HTTPConnection) -> str | None:
        self.guarded = self.guarded or bool(accounts.names(self.workspace))
        token = request.cookies.get(self.cookie(request))
        return accounts.signed_in(self.workspace, token) if self.guarded and token else None

    def objection(self, request: HTTPConnection) -> Response | None:
        """The refusal of a request that another site's page made, or that names a host that is not ours."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        advice = "Behind a proxy, add an account and give `serve` the --public-url."
        if "*" not in self.hosts and hostname(host) not in self.hosts:
            return PlainTextResponse(f"Stancelab does not answer to this host name. {advice}", 400)
        ours = (self.site.public_url, f"http://{host}", f"https://{host}")
        if origin is not None and origin.lower() not in ours:
            return PlainTextResponse(f"This request came from another site's page. {advice}", 403)
        return None


class Gate:
    def __init__(self, app: ASGIApp, door: Door) -> None:
        self._app, self._door = app, door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["type"], scope["path"]) == ("http", _HEALTH):
            return await self._app(scope, receive, send)
        scope["headers"] = [header for header in scope["headers"] if header[0] != NAME_HEADER.encode()]
        request = HTTPConnection(scope)
        refusal = self._door.objection(request) or await self._admit(request)
        if scope["type"] == "http":
            return await (refusal or self._app)(scope, receive, self._with_headers(request, send))
        if refusal:
            return await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        return await self._app(scope, self._watching(request, receive, send), send)

    async def _admit(self, request: HTTPConnection) -> Response | None:
        method, path = request.scope.get("method"), request.scope["path"]
        if (method, path) == ("POST", SIGN_OUT):
            return None
        try:
            name = request.state.analyst = await run_in_threadpool(self._door.analyst, request)
        except Exception as error:
            if not is_passing(error):
                raise
            return PlainTextResponse(describe(error), 503, {"Retry-After": "5", "Refresh": "5"})
        if name:
            request.scope["headers"].append((NAME_HEADER.encode(), quote(name).encode()))
        if name or not self._door.guarded or (method, path) in _OPEN:
            return None
        if method == "GET" and "text/html" in request.headers.get("accept", ""):
            query = request.scope["query_string"].decode("latin-1")
            wanted = quote(path) + (f"?{query}" if query else "")
            return RedirectResponse(f"{SIGN_IN}?{urlencode({'next': wanted})}", 303)
        return PlainTextResponse(f"Sign in first, at {SIGN_IN}.", 401)

    def _with_headers(self, request: HTTPConnection, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start" and self._door.guarded:
                headers = MutableHeaders(scope=message)
                headers.update({"X-Frame-Options": "DENY", "Referrer-Policy": "same-origin"})
                # Neither a proxy nor a shared browser may keep an export.
                if message["status"] >= 400 or not request.scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        return sending

    def _watching(self, request: HTTPConnection, receive: Receive, send: Send) -> Receive:
        """Ends a websocket once its analyst is not signed in, before it takes another message."""
        checked = time.monotonic()

        async def is_admitted() -> bool:
            nonlocal checked
            try:
                name = await run_in_threadpool(self._door.analyst, request)
            except Exception as error:
                return is_passing(error) and time.monotonic() - checked < _UNCHECKED_SECONDS
            checked = time.monotonic()
            return not self._door.guarded or name is not None

        async def receiving() -> Message:
            coming = asyncio.ensure_future(receive())
            try:
                while True:
                    await asyncio.wait([coming], timeout=_CHECK_SECONDS)
                    if coming.done() and coming.result()["type"] != "websocket.receive":
                        return coming.result()
                    if not await is_admitted():
                        await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                        return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
                    if coming.done():
                        return coming.result()
            finally:
                coming.cancel()

        return receiving
