"""The time from a key press on the Label page to the paint of the next text: idle, and while a model trains.

    python -m benchmarks.keypress

It runs from the key event's own time stamp, so a wait for a busy page counts, to the end of the next frame.
"""

import argparse
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright

from app.config import load_config
from app.services import activity
from app.services.models import training
from app.storage.workspace import Workspace
from benchmarks import common

STOPWATCH = """
window.times = [];
window.addEventListener("keydown", (event) => {
  const before = window.card.dataset.text;
  requestAnimationFrame(() => setTimeout(() => {
    const moved = window.card.dataset.text && window.card.dataset.text !== before;
    window.times.push(moved ? performance.now() - event.timeStamp : Infinity);
  }));
}, true);
"""


def milliseconds(page: Page, presses: int) -> list[float]:
    page.locator(".card").evaluate("card => { window.card = card; window.times = []; }")
    for number, pause in enumerate(np.random.default_rng(0).uniform(0.15, 0.6, presses)):
        page.keyboard.press("fan"[number % 3])
        time.sleep(pause)
    expect(page.locator(".card .saved")).to_have_text("All saved")
    return page.evaluate("window.times")


def measure(page: Page, workspace: Workspace, presses: int) -> dict[str, list[float]]:
    expect(page.locator(".card .stance")).not_to_be_empty()
    while activity.active(workspace):
        time.sleep(1)
    idle = milliseconds(page, presses)
    # Enough epochs to outlast the presses.
    run = training.start(workspace, training.Request([1], changes={"epochs": 50, "teacher_epochs": 100}))
    while not training.losses(workspace, run.id):
        time.sleep(1)
    busy = milliseconds(page, presses)
    assert activity.active(workspace), "The run ended before the presses did."
    return {"idle": idle, "while training": busy}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--texts", type=int, default=400)
    parser.add_argument("--presses", type=int, default=150)
    options = parser.parse_args()
    common.backbone()
    expect.set_options(timeout=600_000)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, sync_playwright() as playwright:
        home = common.new_workspace(Path(folder), common.tweets(options.texts))
        command = [sys.executable, "-m", "app", "--home", home, "--port", str(port), "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
            try:
                assert server.stderr and b"http://" in server.stderr.readline()
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.add_init_script(STOPWATCH)
                page.goto(f"http://127.0.0.1:{port}/label")
                times = measure(page, Workspace(load_config(home)), options.presses)
            finally:
                server.kill()
    figures: dict[str, object] = {"texts": options.texts, "presses, each way": options.presses}
    for name, taken in times.items():
        figures[f"{name}, median ms"] = float(np.median(taken))
        figures[f"{name}, 95th percentile ms"] = float(np.percentile(taken, 95, method="higher"))
    common.report("keypress", figures)


if __name__ == "__main__":
    main()
