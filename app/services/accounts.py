"""Who may sign in, and signing in and out, with a limit on tried passwords."""

import hashlib
import hmac
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy.orm import Session

from app.errors import UserError
from app.services.corpus.targets import clean_name
from app.storage.workspace import Workspace
from db import people
from db.labelling.resolution import person
from db.models import now
from db.models.people import Account, SignIn

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1000
_hasher = PasswordHasher()

LIFETIME = timedelta(hours=12)
WINDOW = timedelta(minutes=15)
# Wrong passwords allowed for a name in one window: from one address or known browser, and from all others.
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
    badge: str  # proves that this browser knew the password, so that strangers' tries do not lock it out


def names(workspace: Workspace) -> list[str]:
    with workspace.db.read() as session:
        return people.names(session)


def check_new(workspace: Workspace, name: str) -> str:
    """The name as it would be stored."""
    with workspace.db.read() as session:
        return _unused(session, name)


def check_known(workspace: Workspace, name: str) -> str:
    """The name as it is stored."""
    with workspace.db.read() as session:
        return _known(session, name).name


def add(workspace: Workspace, name: str, password: str) -> None:
    hashed = _hash(password)
    with workspace.db.write() as session:
        name = _unused(session, name)
        session.add(Account(folded_name=person(name), name=name, password_hash=hashed))


def change_password(workspace: Workspace, name: str, password: str) -> None:
    """Signs the analyst out everywhere."""
    hashed = _hash(password)
    with workspace.db.write() as session:
        _known(session, name).password_hash = hashed


def remove(workspace: Workspace, name: str) -> None:
    """Signs the analyst out everywhere. Their labels stay."""
    with workspace.db.write() as session:
        session.delete(_known(session, name))


def _unused(session: Session, name: str) -> str:
    name = clean_name(name, "An account")
    if taken := people.account(session, name):
        raise UserError(f"“{taken.name}” has an account already. `account password` changes its password.")
    return name


def _known(session: Session, name: str) -> Account:
    found = people.account(session, clean_name(name, "An account"))
    if found is None:
        raise UserError(f"There is no account named “{name}”. `stancelab account list` shows them all.")
    return found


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
    if not _is_password(account, password) or account is None:
        raise WrongPasswordError
    token = secrets.token_urlsafe(32)
    with workspace.db.live.write() as live:
        people.uncount_try(live, counted, limits)
        new = SignIn(digest=_digest(token), folded_name=name, seal=counted, expires_at=now() + LIFETIME)
        people.add_sign_in(live, new)
    return Welcome(token, badge or _badge(account, secrets.token_hex(8)))


def signed_in(workspace: Workspace, token: str) -> str | None:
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


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UserError(f"A password has between {SHORTEST_PASSWORD} and {LONGEST_PASSWORD:,} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in password):
        raise UserError("That password holds a character that cannot be typed in a browser.")
    return _hasher.hash(_bytes(password))


def _is_password(account: Account | None, password: str) -> bool:
    if account is None:
        _hasher.hash(_bytes(password))  # takes as long, so that the time does not tell which names exist
        return False
    try:
        return _hasher.verify(account.password_hash, _bytes(password))
    except VerificationError:
        return False


def _bytes(password: str) -> bytes:
    # A terminal and a browser may spell "é" differently.
    return unicodedata.normalize("NFKC", password).encode("utf-8", "replace")


def _badge(account: Account, serial: str) -> str:
    return f"{serial}.{hmac.new(account.password_hash.encode(), serial.encode(), 'sha256').hexdigest()}"


def _is_badge(account: Account, badge: str) -> bool:
    return badge.isascii() and hmac.compare_digest(badge, _badge(account, badge.partition(".")[0]))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()
