import os
import subprocess
import sys

import pytest
import torch

from stance_engine.backbone.device import has_bfloat16

PRODUCTS = """
import torch
from stance_engine.backbone.device import mixed_precision

with mixed_precision(torch.device("cpu")):
    for rows in (64, *range(100, 200), 64):
        torch.nn.functional.linear(torch.ones(rows, 96), torch.ones(80, 96), torch.ones(80))
"""


@pytest.mark.skipif(not has_bfloat16(torch.device("cpu")), reason="This CPU has no bfloat16")
def test_kernels_for_old_shapes_are_not_kept():
    environment = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    environment["ONEDNN_VERBOSE"] = "profile_create"
    log = subprocess.check_output([sys.executable, "-c", PRODUCTS], env=environment, text=True)
    assert sum("cache_miss" in line and ",64x96" in line for line in log.splitlines()) == 2
