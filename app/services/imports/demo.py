"""The demo target: invented texts, some of which come with labels that a model wrote."""

import csv
from collections import Counter
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from app.files.columns.mapping import Mapping, guess
from app.files.table import open_table
from app.services.corpus import targets
from app.services.imports import importing
from app.storage.workspace import Workspace

NAME = "a car-free city centre"
ANALYST = "model-labelled demo"
GUIDELINES = """Favor: the author wants cars kept out of the centre, or is glad that they are.
Against: the author wants cars let in, or blames the ban for something.
None: news, questions and anything else that takes no side.

These texts are invented, and the labels that came with them are model-labelled."""
_LABELS_PER_STANCE = 6  # enough to train on, and leaves most texts to label


def add(workspace: Workspace) -> int:
    with files("app").joinpath("demo.csv").open(encoding="utf-8") as source:
        rows = list(csv.DictReader(source))
    given: Counter[str] = Counter()
    for row in rows:
        given[row["stance"]] += 1
        if given[row["stance"]] > _LABELS_PER_STANCE:
            row["stance"] = ""
    with TemporaryDirectory() as folder:
        path = Path(folder, "demo.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        table = open_table(path)
        plan = importing.plan(table, guess(table, Mapping()), [NAME])
        [target_id] = importing.run(workspace, plan, ANALYST).target_ids
    current = targets.definition(workspace, target_id)
    if current.version == 1:  # or the analyst has edited it since the demo was first loaded
        targets.define(workspace, target_id, current.favor, current.against, GUIDELINES)
    return target_id
