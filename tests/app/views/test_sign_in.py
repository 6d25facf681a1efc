"""The gate, as a client meets it."""

import httpx2
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from app.services import accounts
from app.services.corpus import targets
from app.services.labels import labelling

PUBLIC = "https://stance.example.org"
GUARDED = [
    ("GET", "/"),
    ("GET", "/label"),
    ("GET", "/media/export.csv"),
    ("GET", "/_stcore/metrics"),
    ("GET", "/_stcore/health/../metrics"),
    ("PUT", "/_stcore/upload_file/session/file"),
    ("POST", "/presses"),
]


def authors(workspace):
    return {item.body: item.analyst for item in labelling.search(workspace, 1) if item.picked != "import"}


def test_behind_a_proxy_nothing_passes_the_gate_unsigned(cars, workspace, server):
    def socket(origin=PUBLIC, **headers):
        url = f"{server.url.replace('http', 'ws')}/_stcore/stream"
        return connect(url, origin=origin, additional_headers=headers, proxy=None, open_timeout=60)

    def enter(password, onward="/label?target=1", origin=PUBLIC):
        form = {"name": " zoë ", "password": password}
        return client.post("/sign-in", params={"next": onward}, data=form, headers={"Origin": origin})

    accounts.add(workspace, "Zoë", "pass phrase é")
    server.start("serve", "--public-url", f"{PUBLIC}:443/")
    client = httpx2.Client(base_url=server.url, trust_env=False, timeout=60)
    assert client.get("/_stcore/health").status_code == 200
    for method, path in GUARDED:
        assert client.request(method, path, headers={"x-stancelab-analyst": "Zo"}).status_code == 401, path
    with pytest.raises(InvalidStatus):
        socket()
    assert client.get("/sign-in", headers={"Host": "other.example.org"}).status_code == 400
    assert enter("pass phrase é", origin="https://other.example.org").status_code == 403
    assert enter("pass phrase e").status_code == 401
    assert enter("x" * 100_000).status_code == 413
    assert enter("pass phrase é", "//other.example.org").headers["location"] == "/"

    welcome = enter("pass phrase e\u0301")
    assert welcome.headers["location"] == "/label?target=1"
    cookies = welcome.headers.get_list("set-cookie")
    assert all(flag in cookie for cookie in cookies for flag in ("HttpOnly", "Secure", "SameSite=lax"))
    signed = {"Cookie": cookies[0].partition(";")[0]}
    assert client.get("/", headers=signed).headers["cache-control"] == "no-store"
    assert client.get("/media/export.csv", headers=signed).status_code == 404
    with pytest.raises(InvalidStatus):
        socket("http://localhost:1", **signed)

    shown = {"definition": targets.definition(workspace, 1).id, "picked": "model", "action": "label"}
    presses = [
        shown | {"key": f"press-by-{name}", "text": text, "stance": "none", "analyst": name}
        for text, name in ((20, "ZOË"), (21, "Ben"))
    ]
    post = {"workspace": workspace.identity, "presses": presses}
    assert client.post("/presses", json=post | {"workspace": "another"}, headers=signed).status_code == 409
    assert client.post("/presses", content="[" * 100_000, headers=signed).status_code == 400
    assert client.post("/presses", json=post, headers=signed).json()["answers"] == {"press-by-ZOË": True}
    assert list(authors(workspace).values()) == ["Zoë"]

    with socket(**signed) as stream:
        client.post("/sign-out", headers=signed)
        with pytest.raises(ConnectionClosed):
            stream.recv(timeout=60)
    assert client.get("/", headers=signed).status_code == 401


def test_a_shared_browser_keeps_each_analysts_presses_for_them(
    cars, workspace, server, page, sign_in, click, card, saved, eventually
):
    accounts.add(workspace, "Ana", "Ana's password")
    server.start()
    page.goto(f"{server.url}/label?analyst=Ben")
    sign_in(page, "Ana")
    expect(page.get_by_label("Your name")).to_have_count(0)
    first = card()
    page.keyboard.press("f")
    saved()
    page.route("**/presses", lambda route: route.abort())
    left = card()
    page.keyboard.press("a")
    expect(page.locator(".card .trouble")).to_contain_text("Offline: Stancelab is not answering. 1 label is")
    click("Sign out")
    expect(page.get_by_label("Password")).to_be_visible()
    page.unroute("**/presses")

    page.goto(f"{server.url}/label")
    sign_in(page, "Ben")
    expect(page.get_by_text("Kept in this browser until Ana signs in: 1 label.")).to_be_visible()
    bens = card()
    page.keyboard.press("n")
    saved()
    assert authors(workspace) == {first: "Ana", bens: "Ben"}

    accounts.remove(workspace, "Ben")
    sign_in(page, "Ana")
    eventually(lambda: authors(workspace) == {first: "Ana", bens: "Ben", left: "Ana"})
    accounts.remove(workspace, "Ana")  # the last account
    expect(page.get_by_label("Password")).to_be_visible()
