"""Who may use the page. Every user of the machine can reach a loopback port, and so can every site in a browser."""

import os
import re
import secrets
import socket
import sys
from pathlib import Path
from urllib.parse import parse_qs

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 4_000_000
"""Of a request."""

_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
"""With any port, since an SSH tunnel may have another at its near end."""
_ESTABLISHED = "01"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Serves an app under a secret path. A cookie would not do: browsers send it to every port of a host."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.prefix = f"/{secrets.token_hex(16)}"
        self._ticket: str | None = None

    def entrance(self) -> str:
        """A path that leads to the page once. It can go on a browser's command line, which other users can read."""
        self._ticket = secrets.token_hex(16)
        return f"/?ticket={self._ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        await (self._turned_away(scope) or self._app)({**scope, "root_path": self.prefix}, receive, send_guarded)

    def _turned_away(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _HOST.fullmatch(host):
            return PlainTextResponse("pictaxa answers only to 127.0.0.1 and localhost.", 403)
        if self._ticket and _same(
            parse_qs(scope["query_string"].decode("latin-1")).get("ticket", [""])[0], self._ticket
        ):
            self._ticket = None
            return RedirectResponse(f"{self.prefix}/")
        if scope["path"] == "/" and headers.get("sec-fetch-site", "none") == "none" and _from_this_user(scope):
            return RedirectResponse(f"{self.prefix}/")
        if not _same(scope["path"][: len(self.prefix)], self.prefix):
            return PlainTextResponse("Open the whole address that `pictaxa review` printed. It is new each time.", 403)
        if scope["method"] not in ("GET", "HEAD"):
            origin = f"http://{host}"
            if headers.get("origin", origin) != origin or headers.get("sec-fetch-site", "same-origin") != "same-origin":
                return PlainTextResponse("Only the review page itself may change anything.", 403)
            if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_BYTES:
                return PlainTextResponse(f"A request must state its length, of at most {MOST_BYTES:,} bytes.", 413)
        return None


def _from_this_user(scope: Scope) -> bool:
    """Whether the other end of the connection is a program of this user. Only Linux tells."""
    table = Path("/proc/net/tcp")
    if not table.exists():
        return False
    ends = [
        f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
        for host, port in (scope["client"], scope["server"])
    ]
    # A socket that was closed is shown as the superuser's, so only an established one counts.
    rows = (line.split() for line in table.read_text().splitlines())
    return any(row[1:4] == [*ends, _ESTABLISHED] and row[7] == str(os.getuid()) for row in rows)


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())
