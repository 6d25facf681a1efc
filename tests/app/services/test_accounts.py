import io
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from argon2 import PasswordHasher

from app.errors import UserError
from app.services import accounts
from app.services.accounts import TRIES, TRIES_IN_ALL, TooManyTriesError, WrongPasswordError
from app.storage.workspace import Workspace
from db import people
from db.models import now

RIGHT = "the right one"


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", PasswordHasher(time_cost=1, memory_cost=64, parallelism=1))


@pytest.fixture
def account(stancelab, monkeypatch):
    def run(*arguments, password=RIGHT, **expected):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\r\n"))
        return stancelab("account", *arguments, **expected)

    return run


@pytest.fixture
def attempt(workspace, account):
    account("add", "Ana")

    def outcome(password="a wrong one", address="192.0.2.1", name="ana", badges=(), opened=workspace):
        try:
            return accounts.signed_in(opened, accounts.sign_in(opened, name, password, address, badges).token)
        except UserError as error:
            return type(error)

    return outcome


@pytest.mark.parametrize(
    ("arguments", "password", "cause"),
    [
        (["add", "ANA"], RIGHT, "has an account already"),
        (["add", "Ben"], "short", "between 8"),
        (["add", " "], RIGHT, "needs a name"),
        (["add", "Ben", RIGHT], RIGHT, "extra argument"),
        (["password", "Ben"], RIGHT, "no account"),
        (["remove", "Ben"], RIGHT, "no account"),
    ],
)
def test_bad_input_changes_no_account(arguments, password, cause, workspace, account, attempt):
    assert cause in account(*arguments, password=password, fails=True)
    assert (accounts.names(workspace), attempt(RIGHT)) == (["Ana"], "Ana")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "stancelab account add"),
        (["--public-url", "https://stance.example.org"], "stancelab account add"),
        (["--public-url", "https://example.org/stance"], "no path"),
    ],
)
def test_serving_others_needs_an_account(options, cause, stancelab, home):
    assert cause in stancelab("serve", *options, fails=True)
    assert not home.exists()


@pytest.mark.sqlite
def test_neither_a_password_nor_a_token_is_stored(workspace, attempt):
    token = accounts.sign_in(workspace, "Ana", RIGHT, "").token
    stored = b"".join(path.read_bytes() for path in workspace.home.glob("*.sqlite*"))
    assert b"$argon2id$" in stored
    assert RIGHT.encode() not in stored
    assert token.encode() not in stored


@pytest.mark.parametrize("ending", ["sign out", "expiry", "new password", "removal"])
def test_a_sign_in_ends(ending, workspace, account, attempt, monkeypatch):
    token = accounts.sign_in(workspace, "Ana", RIGHT, "").token
    assert accounts.signed_in(workspace, token) == "Ana"
    if ending == "sign out":
        accounts.sign_out(workspace, token)
    elif ending == "expiry":
        monkeypatch.setattr(people, "now", lambda: now() + accounts.LIFETIME)
    elif ending == "new password":
        account("password", "ana")
    else:
        account("remove", "ana")
        account("add", "Ana")
    assert accounts.signed_in(workspace, token) is None


@pytest.mark.both_databases
def test_the_limit_holds_for_tries_at_once_and_after_a_restart(workspace, attempt, monkeypatch):
    restarted = Workspace(workspace.config)
    with ThreadPoolExecutor(16) as pool:
        outcomes = Counter(pool.map(lambda opened: attempt(opened=opened), [workspace, restarted] * 8))
    assert outcomes == {WrongPasswordError: TRIES, TooManyTriesError: 16 - TRIES}
    assert attempt(RIGHT, opened=restarted) is TooManyTriesError
    restarted.db.close()
    monkeypatch.setattr(people, "now", lambda: now() + accounts.WINDOW + timedelta(seconds=1))
    assert attempt(RIGHT) == "Ana"


def test_a_name_with_no_account_is_answered_alike(attempt):
    assert [attempt(name="nobody\0") for _ in range(TRIES + 1)] == [attempt() for _ in range(TRIES + 1)]


def test_strangers_do_not_lock_an_analyst_out(workspace, account, attempt):
    account("add", "Ben")
    badge, bens = (accounts.sign_in(workspace, name, RIGHT, "").badge for name in ("Ana", "Ben"))
    for _ in range(2 * TRIES_IN_ALL):
        attempt()
    assert (attempt(RIGHT, "192.0.2.2"), attempt(RIGHT, name="ben")) == ("Ana", "Ben")
    outcomes = Counter(attempt(address=f"198.51.100.{n}") for n in range(TRIES_IN_ALL))
    assert outcomes[WrongPasswordError] == TRIES_IN_ALL - TRIES
    assert attempt(RIGHT, "192.0.2.3", badges=[bens, "made.up", "é"]) is TooManyTriesError
    assert attempt(RIGHT, badges=[bens, badge]) == "Ana"
    assert [attempt(badges=[badge]) for _ in range(TRIES + 1)][-2:] == [WrongPasswordError, TooManyTriesError]
    account("password", "Ana", password="another one")
    assert attempt("another one") == "Ana"
