"""The app as `stancelab` serves it, in Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from app.services import accounts

# It only keeps a broken test from hanging: a slow processor trains for more than a minute.
expect.set_options(timeout=180_000)


class Server:
    def __init__(self, port, log):
        self.url, self._port, self._log, self._process = f"http://127.0.0.1:{port}", port, log, None

    def start(self, *command, **options):
        command = [*(command or [sys.executable, "-m", "app"]), "--port", str(self._port), "--no-browser"]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        for line in self._process.stderr:
            if self.url in line:
                return
            self._log.append(line)
        raise AssertionError("".join(self._log))

    def kill(self):
        """Returns once the worker, which shares its standard error, has gone too."""
        if self._process:
            self._process.kill()
            self._log.append(self._process.communicate()[1])
            self._process = None


@pytest.fixture(scope="session")
def chromium(lacking):
    with sync_playwright() as playwright:
        paths = [*map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))]
        path = next(filter(None, paths), playwright.chromium.executable_path)
        if not Path(path).exists():
            lacking("There is no Chromium")
        # The maps need WebGL, which a machine with no screen draws in software.
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def server(home, free_port):
    log = []
    made = Server(free_port, log)
    yield made
    made.kill()
    assert "Traceback" not in "".join(log), "".join(log)


@pytest.fixture
def page(chromium, server):
    """Fails its test if the page throws, opens a dialog, or asks for anything but the app's own files."""
    context = chromium.new_context(viewport={"width": 1400, "height": 1400})
    context.set_default_timeout(60_000)
    opened, faults = context.new_page(), []

    def check(request):
        if not request.url.startswith((server.url, "data:", "blob:")) or "beacon" in request.url:
            faults.append(request.url)

    opened.on("request", check)
    opened.on("pageerror", faults.append)
    opened.on("dialog", lambda dialog: faults.append(dialog.message))
    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def go(page):
    def to(name):
        page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()

    return to


@pytest.fixture
def drawn(page):
    """Waits for the whole page. Until then a tab or an uploader may be replaced, and lose its input."""
    return lambda: expect(page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning"
    )


@pytest.fixture
def click(page, drawn):
    def press(name, role="button"):
        if role == "tab":
            drawn()
        page.get_by_role(role, name=name, exact=True).click()

    return press


@pytest.fixture
def pick(page):
    def option(label, name):
        page.get_by_role("combobox", name=label, exact=True).click()
        page.get_by_role("option", name=name, exact=True).click()

    return option


@pytest.fixture
def card(page):
    """Waits for a text to show, and returns it."""

    def showing():
        expect(page.locator('.card:not([data-text=""]) .text')).not_to_be_empty()
        return page.locator(".card .text").text_content()

    return showing


@pytest.fixture
def saved(page):
    return lambda: expect(page.locator(".card .saved")).to_have_text("All saved")


@pytest.fixture
def lasso(page):
    """Draws round so much of the map, from the left."""

    def draw(part=1):
        area = page.locator(".js-plotly-plot .nsewdrag")
        area.scroll_into_view_if_needed()
        page.wait_for_function("document.querySelector('.js-plotly-plot')?._fullLayout?._plots?.xy?._scene")
        box = area.bounding_box()
        left, top = box["x"] + 2, box["y"] + 2
        right, bottom = box["x"] + part * box["width"] - 2, box["y"] + box["height"] - 2
        page.mouse.move(left, bottom)
        page.mouse.down()
        for corner in ((left, top), (right, top), (right, bottom), (left + 5, bottom)):
            page.mouse.move(*corner, steps=4)
        page.mouse.up()

    return draw


@pytest.fixture
def sign_in(workspace):
    """Adds the account if it is new, and fills in the sign-in page that is showing."""

    def enter(page, name):
        if name not in accounts.names(workspace):
            accounts.add(workspace, name, f"{name}'s password")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(f"{name}'s password")
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text(f"Signed in as {name}")).to_be_visible()

    return enter
