"""Serves a session to the user's own browser, and to nothing else."""

import html
import re
import secrets
import shutil
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.render.report.document import mounted_page
from gaintree.studio.answers import Problem
from gaintree.studio.saving import plain_stem
from gaintree.studio.session import STALE, Session, encoded
from gaintree.studio.uploads import PURPOSES, Upload
from gaintree.support.progress import stop_running_work

LOOPBACK = "127.0.0.1"
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page carries the rest of its policy
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
REFUSAL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
REFUSAL_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>gaintree studio</title>
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 36em; margin: 4em auto">
<h1>The studio cannot be opened at this address</h1>
<p>{}</p>
"""
NO_SUCH_PAGE = "The studio has no such page. Open the address that 'gaintree studio' printed."
SECONDS_TO_FINISH = 1  # for a step that is under way when the server is stopped


class Keys:
    """The token that every request needs, and a ticket that is traded for it once.

    A browser is started with the ticket, since other users can see a program's arguments.
    """

    def __init__(self) -> None:
        self.token, self.ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)

    def redeem(self, ticket: str) -> bool:
        if not _same(ticket, self.ticket):
            return False
        self.ticket = secrets.token_urlsafe(24)
        return True


class Guard:
    """Refuses a request for another host, from another origin, or without the token.

    The host may have any port, since a forward, as by `ssh -L`, gives it another.
    """

    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app, self._keys = app, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(HTTPConnection(scope)) or self._app)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not LOOPBACK_HOST.fullmatch(host):
            return _refused(
                request,
                403,
                "The studio answers only at 127.0.0.1 or localhost. "
                "Open the address that 'gaintree studio' printed.",
            )
        if origin not in (None, f"http://{host}"):
            return _refused(request, 403, "The studio answers only its own page.")
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if request.scope["method"] == "GET":
            if self._keys.redeem(request.query_params.get("ticket", "")):
                return RedirectResponse(f"/?token={self._keys.token}", 303, HEADERS)
            token = request.query_params.get("token", "")
        if not _same(token, self._keys.token):
            return _refused(
                request,
                403,
                "This address lacks the studio's token, or has that of an earlier run. "
                "Open the whole address that 'gaintree studio' printed.",
            )
        return None


class Server(uvicorn.Server):
    """Stops a long step when it is itself stopped, so that the process can end."""

    async def main_loop(self) -> None:
        # An exit that is raised in the midst of a request is lost, so a hang-up asks for one too.
        hang_ups = [each for each in signal.Signals if each.name == "SIGHUP"]
        handlers = {each: signal.getsignal(each) for each in hang_ups}
        handlers = {each: handler for each, handler in handlers.items() if callable(handler)}
        for each in handlers:
            signal.signal(each, self.handle_exit)
        try:
            await super().main_loop()
        finally:
            for each, handler in handlers.items():
                signal.signal(each, handler)
            stop_running_work()


def app_of(session: Session, keys: Keys, uploads: Path) -> Starlette:
    """The web application. Each uploaded file gets a folder of its own within `uploads`."""

    async def page(request: Request) -> Response:
        return HTMLResponse(mounted_page("gaintree studio", "studio"), headers=HEADERS)

    async def answer(request: Request) -> Response:
        pieces = _body(request, limits.MAX_REQUEST_BYTES, "The request is too large.")
        text = b"".join([piece async for piece in pieces])
        return _json(await run_in_threadpool(session.answer, text))

    async def upload(request: Request) -> Response:
        if request.query_params.get("revision") != str(revision := session.revision):
            return _json(encoded(STALE))
        too_large = (
            f"A file may have at most {limits.MAX_UPLOAD_BYTES / 2**30:g} GiB to be uploaded. "
            "Name a larger one in the command: gaintree studio FILE"
        )
        asked = request.query_params.get("purpose", "open")
        purpose = next((each for each in PURPOSES if each == asked), None)
        if purpose is None:
            return _refused(request, 400, f"The studio takes no file for {asked!r}.")
        before = session.uploads_in_use()
        folder = Path(tempfile.mkdtemp(dir=uploads))
        name = request.query_params.get("name") or "table"
        sent = Upload(folder / _safe_name(name), name)
        try:
            with sent.path.open("xb") as file:
                async for piece in _body(request, limits.MAX_UPLOAD_BYTES, too_large):
                    file.write(piece)
            return _json(await run_in_threadpool(session.receive, sent, purpose, revision))
        except OSError as error:
            return _refused(request, 507, f"The file could not be kept: {error.strerror}.")
        finally:
            for unused in {*before, sent} - session.uploads_in_use():
                shutil.rmtree(unused.path.parent, ignore_errors=True)

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            message = NO_SUCH_PAGE if error.status_code in (404, 405) else error.detail
            return _refused(request, error.status_code, message)
        return _refused(request, 400, "The request was cut short.")

    return Starlette(
        routes=[
            Route("/", page),
            Route("/request", answer, methods=["POST"]),
            Route("/upload", upload, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, keys)],
        exception_handlers={HTTPException: refuse, ClientDisconnect: refuse},
    )


def listening(port: int) -> socket.socket:
    """A socket on this computer's loopback address. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise GaintreeError(
            f"Port {port} is in use, or is not allowed. Give another --port, or leave it out."
        ) from error
    # Its connections inherit this. Without it, the body of a short answer waits 40 ms to be sent.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    session: Session, listener: socket.socket, announce: Callable[[str], None], browse: bool
) -> None:
    """Serves until the process is told to stop. `announce` is given the address."""
    keys, port = Keys(), listener.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="gaintree-", ignore_cleanup_errors=True) as uploads:
        config = uvicorn.Config(
            app_of(session, keys, Path(uploads)),
            log_level="critical",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        announce(f"http://{LOOPBACK}:{port}/?token={keys.token}")
        if browse:  # a browser in the terminal would block until it quit
            address = f"http://{LOOPBACK}:{port}/?ticket={keys.ticket}"
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        Server(config).run([listener])


async def _body(request: Request, limit: int, too_large: str) -> AsyncIterator[bytes]:
    """The pieces of a request's body, which is refused as soon as it is known to pass the limit."""
    if int(request.headers.get("content-length", 0)) > limit:
        raise HTTPException(413, too_large)
    size = 0
    async for piece in request.stream():
        size += len(piece)
        if size > limit:
            raise HTTPException(413, too_large)
        yield piece


def _safe_name(name: str) -> str:
    """A name for an upload's copy, which keeps the suffixes that tell its format."""
    suffixes = [each for each in name.split(".")[1:][-2:] if each.isalnum() and len(each) < 10]
    return ".".join([plain_stem(name), *suffixes])


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _json(content: bytes, status: int = 200) -> Response:
    return Response(content, status, HEADERS, "application/json")


def _refused(request: HTTPConnection, status: int, message: str) -> Response:
    """A page for a browser that is opening an address, and else a Problem for the studio's own."""
    if request.scope["method"] == "GET" or "text/html" in request.headers.get("accept", ""):
        headers = HEADERS | {"Content-Security-Policy": REFUSAL_POLICY}
        return HTMLResponse(REFUSAL_PAGE.format(html.escape(message)), status, headers)
    return _json(encoded(Problem(message)), status)
