"""This machine's device, found out in another process so that the asker need not import torch."""

import json
import shutil
import subprocess
import sys
from typing import NamedTuple

from app.errors import UserError


class Device(NamedTuple):
    name: str = ""
    gpu: bool = False


def probe() -> Device:
    command = [sys.executable, "-P", "-m", "app.jobs.model_process", "--device"]
    found = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if found.returncode:
        raise UserError((found.stderr.splitlines() or ["This machine's device cannot be found out."])[-1])
    return Device(*json.loads(found.stdout.splitlines()[-1]))


def has_cuda() -> bool:
    """The probe takes seconds, so it is spared where NVIDIA's driver is not installed."""
    return bool(shutil.which("nvidia-smi")) and probe().gpu
