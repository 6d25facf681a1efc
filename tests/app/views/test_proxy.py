"""A team's server behind nginx and TLS, set up as the deployment page says."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from app.services import accounts
from app.services.labels import labelling

MANUAL = Path(__file__).parents[3] / "docs" / "deployment.md"


@pytest.fixture
def public_url(server, tmp_path, lacking, eventually):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not nginx or not shutil.which("openssl"):
        lacking("nginx or OpenSSL is not installed")
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = ["-out", tmp_path / "stance.pem", "-keyout", tmp_path / "stance.key"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    [site] = re.findall(r"```nginx(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl", str(tmp_path))
    site = site.replace("stance.example.org", "localhost").replace("http://127.0.0.1:8501", server.url)
    folders = "".join(f"{k}_temp_path {k};" for k in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    alone = "daemon off; master_process off; pid nginx.pid; events {}"
    (tmp_path / "nginx.conf").write_text(f"{alone} http {{ access_log off; {folders} {site} }}")

    def is_listening():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(is_listening)
            yield f"https://localhost:{port}"
        finally:
            process.kill()


def test_sign_in_label_and_sign_out_over_https(cars, workspace, server, public_url, chromium, sign_in):
    accounts.add(workspace, "Ana", "Ana's password")
    server.start("serve", "--public-url", public_url)
    with closing(chromium.new_context(ignore_https_errors=True)) as browser:
        page, sockets = browser.new_page(), []
        page.set_default_timeout(60_000)
        page.on("websocket", lambda opened: sockets.append(opened.url))
        page.goto(f"{public_url}/label")
        sign_in(page, "Ana")
        expect(page.locator('.card:not([data-text=""]) .text')).not_to_be_empty()
        for key in "fan":
            page.keyboard.press(key)
        expect(page.locator(".card .saved")).to_have_text("All saved")
        assert [item.analyst for item in labelling.search(workspace, 1)].count("Ana") == 3
        assert set(sockets) == {f"{public_url.replace('https', 'wss')}/_stcore/stream"}
        ours = [cookie for cookie in browser.cookies() if cookie["name"].startswith("stancelab")]
        assert [(cookie["secure"], cookie["httpOnly"]) for cookie in ours] == [(True, True)] * 2

        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url(f"{public_url}/sign-in")
        assert browser.request.get(f"{public_url}/label").status == 401
