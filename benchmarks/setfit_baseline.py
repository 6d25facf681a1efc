"""SetFit on `all-mpnet-base-v2` with its default training, one model for each target.

It needs `pip install -e '.[benchmarks]'`. Run as a script, it trains on a file's labelled rows and predicts
the rest, and prints the seconds that those two took.
"""

import csv
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import accuracy, common, samples
from stance_engine.question import STANCES

MODEL = "sentence-transformers/all-mpnet-base-v2"


def fit_predict(
    texts: Sequence[str], stances: Sequence[str], asked: Sequence[str], seed: int
) -> tuple[np.ndarray, float]:
    """Probabilities, and the seconds from having the model loaded."""
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    from stance_engine.backbone.device import best_device, has_bfloat16

    model = SetFitModel.from_pretrained(MODEL)
    started = time.perf_counter()
    labelled = Dataset.from_dict({"text": texts, "label": [STANCES.index(stance) for stance in stances]})
    # bfloat16 where the hardware has it, as Stancelab gets. Cached casts would miss the weights' updates.
    mixed = torch.autocast(
        best_device().type, torch.bfloat16, has_bfloat16(best_device()), cache_enabled=False
    )
    with tempfile.TemporaryDirectory() as folder, mixed:
        arguments = TrainingArguments(output_dir=folder, seed=seed, save_strategy="no", report_to="none")
        Trainer(model=model, args=arguments, train_dataset=labelled).train()
        probabilities = np.asarray(model.predict_proba(list(asked), as_numpy=True))
    return probabilities, time.perf_counter() - started


def few_shot(data: str, labels: int, seed: int) -> accuracy.Figures:
    """On the labels that `accuracy.few_shot` draws."""
    drawn = common.by_target(common.draw_labels(samples.split(data, "train"), labels, seed))
    test = common.by_target(samples.split(data, "test"))
    probabilities = [
        fit_predict(
            [r.text for r in drawn[target]], [r.stance for r in drawn[target]], [r.text for r in rows], seed
        )[0]
        for target, rows in test.items()
    ]
    return accuracy.figures(
        [row for rows in test.values() for row in rows], {"setfit": np.concatenate(probabilities)}
    )


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))
    known = [row for row in table if row["stance"]]
    _, seconds = fit_predict(
        *([row[name] for row in known] for name in ("text", "stance")), [r["text"] for r in table], 0
    )
    Path(sys.argv[2]).write_text(str(seconds))
