"""How long an analyst waits for predictions on 1,000 tweets with 20 labels, beside SetFit.

    python -m benchmarks.training

From a cold start, every command is timed as a whole process, with the models downloaded already. After the
last label, SetFit is timed with its model loaded, and Stancelab both as a command and as the Label page
refits. SetFit's rows need `pip install -e '.[benchmarks]'`.
"""

import shutil
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from app.config import load_config
from app.services.labels import suggestions
from app.storage.workspace import Workspace
from benchmarks import accuracy, common, setfit_baseline
from stance_engine.backbone import hub
from stance_engine.settings import StccSettings

TEXTS, LABELS = 1000, 20


def main() -> None:
    rows = common.tweets(TEXTS)
    labelled = common.draw_labels([row for row in rows if row.target == common.TIMED_TARGET], LABELS, seed=0)
    common.backbone()
    accuracy.second_reader(StccSettings())
    with tempfile.TemporaryDirectory() as name:
        folder, started = Path(name), time.perf_counter()
        home = common.new_workspace(folder, rows, labelled[1:])
        importing, reading = time.perf_counter() - started, common.stancelab(home, "predict")
        common.new_workspace(folder, rows, labelled)
        refit = common.stancelab(home, "predict")
        # In a copy, so that neither run finds the other's readings in the cache.
        alone = common.stancelab(shutil.copytree(home, folder / "copy"), "train", "--no-second-opinion")
        workspace = Workspace(load_config(home))
        started = time.perf_counter()
        suggestions.next_cards(workspace, 1, 60)
        page = time.perf_counter() - started
        training = common.stancelab(home, "train")
        figures: dict[str, object] = {
            "Cold start to the instant model, seconds": importing + reading.seconds,
            "Cold start to STCC, seconds": importing + reading.seconds + training.seconds,
            "Last label to the Label page's suggestions, seconds": page,
            "Last label to the instant model on every row, seconds": refit.seconds,
            "Last label to STCC on every row, seconds": training.seconds,
            "STCC's time, as a multiple of the reading": training.seconds / reading.seconds,
            "STCC's peak memory, GB": training.peak_bytes / 1e9,
            "Without the second opinion: last label to STCC on every row, seconds": alone.seconds,
            "Without the second opinion: peak memory, GB": alone.peak_bytes / 1e9,
        }
        if find_spec("setfit"):
            hub.download(setfit_baseline.MODEL, lambda done, total: None)
            theirs = common.timed(
                "-m", "benchmarks.setfit_baseline", folder / "tweets.csv", folder / "seconds"
            )
            figures["SetFit: cold start, seconds"] = theirs.seconds
            figures["SetFit: last label to every row, seconds"] = float((folder / "seconds").read_text())
    common.report("training", figures)


if __name__ == "__main__":
    main()
