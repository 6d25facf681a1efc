"""How long a GPU takes to encode tweets and to train, and how much of its memory that needs.

    python -m benchmarks.gpu

Only the training times include loading the model. No time depends on the weights, so `STANCELAB_BACKBONE` may
name a folder with a randomly initialised model of the same size.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

from app.models.methods import METHODS
from benchmarks import common
from stance_engine import FECL, STCC, Question
from stance_engine.backbone.cache import Cache
from stance_engine.models.zero_shot import Reader

ENCODED, POOL, LABELS, SOURCE_LABELS = 10_000, 1000, 20, 1000
PIPELINE_TEXTS, PIPELINE_BATCH = 1000, 64


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and the most gigabytes that torch held on the GPU."""
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    started = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - started, torch.cuda.max_memory_reserved() / 1e9


def encoding(texts: list[str], *, float32: bool) -> tuple[float, float]:
    os.environ["STANCELAB_FLOAT32"] = str(int(float32))
    with tempfile.TemporaryDirectory() as folder:
        reader = Reader(common.backbone(), Cache(Path(folder), common.CACHE_BYTES))
        reader.read(Question("a warm-up"), texts[:200])
        return measure(lambda: reader.read(Question(common.TIMED_TARGET), texts))


def pipeline_seconds(texts: list[str]) -> float:
    from transformers import pipeline

    classify = pipeline("zero-shot-classification", model=str(common.backbone().path), dtype="float32")
    options = {"candidate_labels": Question(common.TIMED_TARGET).hypotheses, "hypothesis_template": "{}"}
    classify(texts[:200], batch_size=PIPELINE_BATCH, **options)
    return measure(lambda: classify(texts, batch_size=PIPELINE_BATCH, **options))[0]


def training(method: str, name: str) -> tuple[float, float]:
    """From texts that have not been encoded. This time does include loading the model."""
    rows = common.tweets(POOL)
    labelled = common.draw_labels([row for row in rows if row.target == common.TIMED_TARGET], LABELS, seed=0)
    given = [(row.text, row.stance if row in labelled else None, common.TIMED_TARGET) for row in rows]
    if method == "fecl":
        others = [row for row in common.load("semeval2016") if row.target != common.TIMED_TARGET]
        given += [(row.text, row.stance, row.target) for row in others[:SOURCE_LABELS]]
    estimator = {"stcc": STCC, "fecl": FECL}[method]
    model = estimator(settings=METHODS[method].settings(name, True), backbone=common.backbone().name)
    return measure(lambda: model.fit(*zip(*given, strict=True)))


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs CUDA.")
    texts = [row.text for row in common.tweets(ENCODED)]
    figures: dict[str, object] = {"torch": torch.__version__}
    for precision in ("float32", "bfloat16"):
        seconds, gigabytes = encoding(texts, float32=precision == "float32")
        figures[f"Encoding in {precision}, tweets a second"] = len(texts) / seconds
        figures[f"Encoding in {precision}, GB"] = gigabytes
    figures["transformers' pipeline, tweets a second"] = PIPELINE_TEXTS / pipeline_seconds(
        texts[:PIPELINE_TEXTS]
    )
    for method in ("stcc", "fecl"):
        for name in ("cpu", "gpu"):
            seconds, gigabytes = training(method, name)
            figures[f"{method.upper()}, {name} preset, seconds"] = seconds
            figures[f"{method.upper()}, {name} preset, GB"] = gigabytes
    common.report("gpu", figures)


if __name__ == "__main__":
    main()
