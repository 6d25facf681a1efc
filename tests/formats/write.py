"""Writes the small workspace of the format that the code in the current folder has.

    python tests/formats/write.py

Run it once a format is final, and never again for that format. The texts are the demo's, and their labels
are model-labelled. Beside the database, as SQL, goes the export that the same code made of it. The model's
file is too large to keep.
"""

import csv
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

CARS, BUSES = "a car-free city centre", "free buses"
BACKBONE = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
IN_THE_APP = """
from app.config import load_config
from app.services.labels import bulk, labelling
from app.services.corpus import targets
from app.storage.workspace import Workspace
workspace = Workspace(load_config())
targets.add_pair(workspace, 2, "The author would ride {target}.", "The author would avoid {target}.")
for ids, stance in (([13], "none"), ([1, 14], None)):
    items = list(labelling.look_up(workspace, 1, ids).values())
    bulk.relabel(workspace, 1, items, stance, "model", "search", replace=True)
bulk.undo(workspace, 1, bulk.undoable(workspace, 1, "model", "search")[0], "model")
"""


def main() -> None:
    sys.path.insert(0, str(Path.cwd()))
    from db.engine.connection import FORMAT

    kept = Path(__file__).resolve().parent / FORMAT
    kept.mkdir(exist_ok=True)
    with Path("app/demo.csv").open(encoding="utf-8", newline="") as file:
        demo = [row[:3] for row in csv.reader(file)][1:21]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"STANCELAB_HOME": folder, "STANCELAB_BACKBONE": BACKBONE, "STANCELAB_DATABASE_URL": ""}

        def python(*arguments: object) -> None:
            environment = os.environ | settings | {"PYTHONPATH": str(Path.cwd())}
            subprocess.run([sys.executable, *map(str, arguments)], env=environment, check=True)

        def bring(name: str, rows: list[list[str]], *options: str) -> None:
            with Path(folder, name).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([["id", "text", "stance", "district"], *rows])
            python("-m", "app", "import", Path(folder, name), *options)

        rows = [[*row, ("North", "Süd")[n % 2]] for n, row in enumerate(demo)]
        some = [[a, b, stance if n < 12 else "", d] for n, (a, b, stance, d) in enumerate(rows)]
        repost = ["repost", f"<p>{demo[0][1]}</p>", "", "North"]
        bring("posts.csv", [*some, repost], "--target", CARS, "--analyst", "model")
        bring("few.csv", [[a, b, "", d] for a, b, _, d in rows[:4]], "--target", BUSES)
        python("-c", IN_THE_APP)
        if FORMAT > "0001":
            bring("audit.csv", rows[15:], "--target", CARS, "--analyst", "second model", "--audit")
        bring("answers.csv", rows[10:], "--target", CARS, "--predictions", "third model")
        python("-m", "app", "train", "--target", CARS, "--preset", "cpu", "--seed", "0")
        python("-m", "app", "export", kept / "export.jsonl")
        with closing(sqlite3.connect(Path(folder, "stancelab.sqlite"))) as database:
            (kept / "stancelab.sql").write_text("\n".join(database.iterdump()) + "\n", "utf-8")


if __name__ == "__main__":
    main()
