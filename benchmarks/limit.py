"""How close reading comes to this machine's limit for matrix products.

    python -m benchmarks.limit

The limit is the best that NumPy, torch or oneDNN reaches on a layer's widest product, in float32. Reading is
credited only with its linear layers' operations on real tokens; its time includes tokenising, attention and
the cache. The two take turns, and the best turn of each counts, so that a busy moment hurts neither.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from benchmarks import common
from stance_engine.backbone.cache import Cache
from stance_engine.backbone.device import has_bfloat16
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Question

TURNS, TEXTS, ROWS = 3, 128, 2048
CPU = torch.device("cpu")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def limit(width: int) -> float:
    """Operations a second."""
    states, weight = torch.randn(ROWS, width), torch.randn(4 * width, width)
    ways = [lambda: states.numpy() @ weight.numpy().T, lambda: states @ weight.T]
    if torch.backends.mkldnn.is_available():
        laid_out = torch.ops.mkldnn._reorder_linear_weight(weight, ROWS)
        ways.append(lambda: torch.ops.mkldnn._linear_pointwise(states, laid_out, None, "none", [], ""))
    return 2 * ROWS * weight.numel() / min(seconds(way) for way in ways for _ in range(5))


def reading(reader: Reader, texts: list[str]) -> tuple[float, float]:
    """Operations a second, and texts a second."""
    question, trunk = Question(common.TIMED_TARGET), reader.scanner.trunk
    frames = trunk.tokens.frames(question, "entailment")
    tokens = sum(len(frame) + len(trunk.tokens.encode(text)[0]) for text in texts for frame in frames)
    # The last layer computes one token of each sequence, and is not counted.
    weights = sum(
        w.numel() for layer in trunk.encoder.layers[:-1] for w in layer.parameters() if w.dim() == 2
    )
    taken = seconds(partial(reader.read, question, texts))
    return 2 * tokens * weights / taken, len(texts) / taken


def main() -> None:
    os.environ |= {"STANCELAB_DEVICE": "cpu", "STANCELAB_FLOAT32": "0"}
    texts, figures, limits = [row.text for row in common.tweets(TURNS * TEXTS)], {}, []
    best = {}
    for kind in ("float32", "bfloat16")[: 1 + has_bfloat16(CPU)]:
        os.environ["STANCELAB_FLOAT32"] = str(int(kind == "float32"))
        with tempfile.TemporaryDirectory() as folder:
            reader, turns = Reader(common.backbone(), Cache(Path(folder), 10**9)), []
            for start in range(0, len(texts), TEXTS):
                limits.append(limit(reader.scanner.trunk.encoder.width))
                turns.append(reading(reader, texts[start : start + TEXTS]))
        best[kind] = max(turns)
    figures["The float32 limit, GFLOP/s"] = max(limits) / 1e9
    for kind, (operations, pace) in best.items():
        figures[f"Reading in {kind}, % of that limit"] = 100 * operations / max(limits)
        figures[f"Reading in {kind}, tweets a second"] = pace
    common.report("limit", figures)


if __name__ == "__main__":
    main()
