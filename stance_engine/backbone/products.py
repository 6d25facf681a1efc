"""Matrix products with weights that never change, which is where reading spends its time.

On x86, torch gives float32 products to MKL, which on AMD's processors reaches two thirds of what oneDNN does.
oneDNN is quicker still on weights that are in its own layout already. These are the two operators that
torch's compiler emits for a frozen linear layer.
"""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn import functional

from stance_engine.backbone.device import batch_tokens

# Kept apart from the layers, so that a copy made for training is not frozen.
_LAID_OUT: WeakKeyDictionary[nn.Module, dict[torch.dtype, tuple[Tensor, Tensor]]] = WeakKeyDictionary()


def freeze(model: nn.Module, device: torch.device) -> None:
    """Promises that the model's weights will not change."""
    if (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.cpu.get_capabilities().get("avx2")
    ):
        _LAID_OUT.update({module: {} for module in model.modules()})


def kept(module: nn.Module, make: Callable[[], tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor] | None:
    """What `make` gives from a frozen module's weights, made once for each precision. None if not frozen."""
    laid_out = _LAID_OUT.get(module)
    if laid_out is None:
        return None
    if (kind := _precision()) not in laid_out:
        laid_out[kind] = make()
    return laid_out[kind]


def _precision() -> torch.dtype:
    return torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32


def linear(layer: nn.Module, states: Tensor, weight: Tensor, bias: Tensor, *, gelu: bool) -> Tensor:
    kind = _precision()

    def lay_out() -> tuple[Tensor, Tensor]:
        rows = batch_tokens(states.device)
        return torch.ops.mkldnn._reorder_linear_weight(weight.to(kind), rows), bias.to(kind)

    laid_out = None if states.requires_grad else kept(layer, lay_out)
    if laid_out is None:
        states = functional.linear(states, weight, bias)
        return functional.gelu(states) if gelu else states
    after: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
    return torch.ops.mkldnn._linear_pointwise(states.to(kind), *laid_out, *after)
