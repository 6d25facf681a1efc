"""Where models run, and in what precision."""

import os
import platform

import torch

from stance_engine.errors import EngineError

# On a CPU, bfloat16 products go through oneDNN. It and torch each keep the kernels of the last 1,024 shapes.
# Packed batches seldom repeat a shape, so that wastes gigabytes. Both read their limit at the first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")


def best_device() -> torch.device:
    """CUDA, else Apple's MPS, else the CPU. `STANCELAB_DEVICE` names another."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    wanted = os.environ.get("STANCELAB_DEVICE") or next(kind for kind in present if present[kind])
    if not present.get(wanted):
        raise EngineError(f"STANCELAB_DEVICE is {wanted!r}, but this machine has no such device.")
    return torch.device(wanted)


def has_gpu() -> bool:
    return best_device().type != "cpu"


def device_name() -> str:
    device = best_device()
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "mps":
        return "Apple GPU"
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    threads = torch.get_num_threads()
    return f"CPU ({name}, {threads} thread{'s' * (threads > 1)})"


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32.

    float16 is never used, because DeBERTa overflows it. `STANCELAB_FLOAT32=1` rules out bfloat16 too.
    """
    if os.environ.get("STANCELAB_FLOAT32", "0") not in ("", "0"):
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    """Matrix products in bfloat16 where that is quick. Weights, sums and norms stay in float32."""
    return torch.autocast("cuda" if device.type == "cuda" else "cpu", torch.bfloat16, has_bfloat16(device))


def batch_tokens(device: torch.device) -> int:
    """Enough tokens for the matrix products to reach full speed."""
    return 2048 if device.type == "cpu" else 8192
