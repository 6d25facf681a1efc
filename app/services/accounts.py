"""Who may sign in."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy.orm import Session

from app.errors import UserError
from app.services.targets import clean_name
from app.workspace import Workspace
from db import people
from db.models.people import Account
from db.standing import person

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1000
_hasher = PasswordHasher()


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


def is_password(account: Account | None, password: str) -> bool:
    if account is None:
        _hasher.hash(_bytes(password))  # takes as long, so that the time does not tell which names exist
        return False
    try:
        return _hasher.verify(account.password_hash, _bytes(password))
    except VerificationError:
        return False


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


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UserError(f"A password has between {SHORTEST_PASSWORD} and {LONGEST_PASSWORD:,} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in password):
        raise UserError("That password holds a character that cannot be typed in a browser.")
    return _hasher.hash(_bytes(password))


def _bytes(password: str) -> bytes:
    # A terminal and a browser may spell "é" differently.
    return unicodedata.normalize("NFKC", password).encode("utf-8", "replace")
