"""What the web server refuses before Streamlit sees it."""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def middleware() -> list[Middleware]:
    return [Middleware(_own_pages_only)]


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """Streamlit checks Host on its socket alone, and meets another site's Origin by asking a web service for our IP."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            await PlainTextResponse("Requests from other sites are refused.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return TrustedHostMiddleware(guard, st.get_option("server.allowedHosts") or None)
