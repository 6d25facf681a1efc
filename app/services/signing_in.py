"""Signing in and out, with a limit on tried passwords."""

import hashlib
import hmac
import secrets
from collections.abc import Iterable
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from app.errors import UserError
from app.services import accounts
from app.workspace import Workspace
from db import people
from db.models import now
from db.models.people import Account, SignIn
from db.standing import person

LIFETIME = timedelta(hours=12)
WINDOW = timedelta(minutes=15)
# Wrong passwords for one name in a window: from one address or known browser, and from all other browsers.
TRIES, TRIES_IN_ALL = 5, 20


class WrongPasswordError(UserError):
    def __init__(self) -> None:
        super().__init__("The name or the password is wrong.")


class TooManyTriesError(UserError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong passwords for this name. Try again in {ceil(seconds / 60)} min.")
        self.seconds = seconds


class Welcome(NamedTuple):
    token: str  # whoever has it is signed in
    badge: str  # shows later that this browser has known the password, so strangers' tries do not bar it


def sign_in(
    workspace: Workspace, name: str, password: str, address: str, badges: Iterable[str] = ()
) -> Welcome:
    name = person(" ".join(name.split()))
    with workspace.db.read() as session:
        account = people.account(session, name)
    badge = next((one for one in badges if account and _is_badge(account, one)), None)
    limits = {_digest(badge): TRIES} if badge else {_digest(address): TRIES, "all": TRIES_IN_ALL}
    # A new password starts the count afresh.
    counted = _digest(account.password_hash if account else f"nobody:{name}")
    # Counted before it is checked, or tries that come at once would all get under the limit.
    with workspace.db.live.write() as live:
        barred_until = people.count_try(live, counted, limits, WINDOW)
    if barred_until:
        raise TooManyTriesError(max(ceil((barred_until - now()).total_seconds()), 1))
    if not accounts.is_password(account, password) or account is None:
        raise WrongPasswordError
    token = secrets.token_urlsafe(32)
    with workspace.db.live.write() as live:
        people.uncount_try(live, counted, limits)
        new = SignIn(digest=_digest(token), folded_name=name, seal=counted, expires_at=now() + LIFETIME)
        people.add_sign_in(live, new)
    return Welcome(token, badge or _badge(account, secrets.token_hex(8)))


def analyst(workspace: Workspace, token: str) -> str | None:
    """Who is signed in with this token."""
    with workspace.db.live.read() as live:
        found = people.sign_in(live, _digest(token))
    if found is None:
        return None
    with workspace.db.read() as session:
        account = people.account(session, found.folded_name)
    return account.name if account and _digest(account.password_hash) == found.seal else None


def sign_out(workspace: Workspace, token: str) -> None:
    with workspace.db.live.write() as live:
        people.end_sign_in(live, _digest(token))


def _badge(account: Account, serial: str) -> str:
    return f"{serial}.{hmac.new(account.password_hash.encode(), serial.encode(), 'sha256').hexdigest()}"


def _is_badge(account: Account, badge: str) -> bool:
    return badge.isascii() and hmac.compare_digest(badge, _badge(account, badge.partition(".")[0]))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()
