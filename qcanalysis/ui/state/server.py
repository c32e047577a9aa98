"""What the web server refuses before Streamlit sees it, how it tells browsers apart, and who can reach it."""

import os
import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "qcanalysis_browser"
LINES_SWITCH = "QCANALYSIS_SAVED_LINES"
_THIS_COMPUTER = {"localhost", "127.0.0.1", "::1", "[::1]"}
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def browser_id() -> str | None:
    """A secret that only this browser has, or None if it takes no cookies."""
    return st.context.cookies.get(COOKIE)


def is_shared() -> bool:
    """Whether other computers may reach the dashboard, directly or through a proxy."""
    names = {st.get_option("server.address"), *(st.get_option("server.allowedHosts") or ["*"])}
    return not names <= _THIS_COMPUTER or any(header in st.context.headers for header in _PROXY_HEADERS)


def allows_lines() -> bool:
    """Every visitor would see, and could delete, every saved line."""
    return os.environ.get(LINES_SWITCH, "off" if is_shared() else "on").strip().lower() == "on"


def middleware() -> list[Middleware]:
    return [Middleware(_own_pages_only), Middleware(_mark_browsers)]


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """Refuses requests for other hosts or from other sites.

    Streamlit checks the host on its WebSocket only, and on seeing a foreign origin asks a web service for our address.
    """

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            await PlainTextResponse("Requests from other sites are refused.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return TrustedHostMiddleware(guard, st.get_option("server.allowedHosts") or None)


def _mark_browsers(app: ASGIApp) -> ASGIApp:
    """Gives each browser a secret cookie. Only the page sets it, as its scripts load in parallel and would race."""

    async def mark(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", _new_cookie())
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Headers(scope=scope).get("accept", "")
        await app(scope, receive, send_marked if is_page and COOKIE not in HTTPConnection(scope).cookies else send)

    return mark


def _new_cookie() -> str:
    return f"{COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax"
