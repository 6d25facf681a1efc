"""The sign-in page, and signing out."""

import re
from datetime import timedelta
from importlib.resources import files
from urllib.parse import parse_qsl

from anyio import CapacityLimiter, to_thread
from jinja2 import Template
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from app.errors import describe
from app.services import accounts
from app.services.accounts import TooManyTriesError, WrongPasswordError
from app.web.gate import SIGN_IN, SIGN_OUT, Door
from db.engine.errors import is_passing

_PAGE = Template(files("app.web").joinpath("sign_in.html").read_text("utf-8"), autoescape=True)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'"
_FORM_BYTES = 32_000
# A path of this site. Browsers read "//" and "/\" as the start of another.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_BADGE_LIFETIME = timedelta(days=365)
_MOST_BADGES = 20


def routes(door: Door) -> list[Route]:
    # A hash takes 64 MB, and a flood of tries must not take the threads that serve the pages.
    hashing = CapacityLimiter(2)

    async def sign_in(request: Request) -> Response:
        if not door.guarded or (request.method != "POST" and request.state.analyst):
            return _onward(request)
        if request.method != "POST":
            return _page()
        form = dict(parse_qsl((await request.body()).decode("utf-8", "replace")))
        name, password = form.get("name", ""), form.get("password", "")
        try:
            return await to_thread.run_sync(_enter, door, request, name, password, limiter=hashing)
        except WrongPasswordError as error:
            return _page(401, name, error)
        except TooManyTriesError as error:
            page = _page(429, name, error)
            page.headers["Retry-After"] = str(error.seconds)
            return page
        except Exception as error:
            if not is_passing(error):
                raise
            return _page(503, name, error)

    def sign_out(request: Request) -> Response:
        try:
            _leave(door, request)
        except Exception as error:
            # A shared browser must lose its cookie even while the database is away.
            if not is_passing(error):
                raise
        response = RedirectResponse(SIGN_IN, 303)
        response.delete_cookie(door.cookie(request), secure=_is_encrypted(door, request), httponly=True)
        return response

    return [
        Route(SIGN_IN, sign_in, methods=["GET", "POST"], max_body_size=_FORM_BYTES),
        Route(SIGN_OUT, sign_out, methods=["POST"]),
    ]


def _enter(door: Door, request: Request, name: str, password: str) -> Response:
    cookie, secure = door.cookie(request), _is_encrypted(door, request)
    badges = request.cookies.get(f"{cookie}-known", "").split("~")[:_MOST_BADGES]
    address = request.client.host if request.client else ""
    welcome = accounts.sign_in(door.workspace, name, password, address, badges)
    _leave(door, request)
    kept = [welcome.badge, *(one for one in badges if one and one.isascii() and one != welcome.badge)]
    response = _onward(request)
    for key, value, lifetime, path in (
        (cookie, welcome.token, accounts.LIFETIME, "/"),
        (f"{cookie}-known", "~".join(kept[:_MOST_BADGES]), _BADGE_LIFETIME, SIGN_IN),
    ):
        seconds = int(lifetime.total_seconds())
        response.set_cookie(key, value, seconds, path=path, secure=secure, httponly=True, samesite="lax")
    return response


def _leave(door: Door, request: Request) -> None:
    if token := request.cookies.get(door.cookie(request)):
        accounts.sign_out(door.workspace, token)


def _is_encrypted(door: Door, request: Request) -> bool:
    """Whether the browser uses TLS. A client that lies about it only makes its own cookie stricter."""
    origin = request.headers.get("origin") or door.site.public_url or ""
    return origin.startswith("https:") or request.headers.get("x-forwarded-proto", "").startswith("https")


def _onward(request: Request) -> Response:
    wanted = request.query_params.get("next", "")
    return RedirectResponse(wanted if _OWN_PATH.fullmatch(wanted) else "/", 303)


def _page(status: int = 200, name: str = "", error: Exception | None = None) -> Response:
    page = _PAGE.render(name=name, problem=describe(error) if error else "")
    return HTMLResponse(page, status, {"Content-Security-Policy": _POLICY})
