"""What a language model's answers are worth on COVID, and how fast they are asked for.

    python -m benchmarks.language_models teaching | audits | rate

The answers are those of `llm-answers.csv`. No workspace has a person's label, but for the audits'.
"""

import argparse
import csv
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.config import Config
from app.models import external
from app.models.active import TargetModels
from app.models.llm import prompt
from app.models.llm.record import Asked
from app.models.methods import LLM
from app.services.corpus import targets
from app.services.labels import review
from app.services.llm import outlook
from app.services.llm.asking import standings
from app.services.results import ppi_model, shares
from app.storage.workspace import Workspace
from benchmarks import analyst, common, fit_priors, samples
from benchmarks.common import Row
from db.corpus import texts
from db.labelling.audits import Drawn
from db.modelling import answers, totals
from db.models import Row as StoredRow
from db.models import Run
from stance_engine.evaluation.metrics import score
from stance_engine.question import STANCES
from tests.support.llm_server import StandIn, saying

DATA, MODEL = "covid19", "frontier"
AUDITS, AUDIT_ROWS, LARGE = 1000, 100, 50
ASKED, DELAY = 500, 0.2


def model_answers() -> dict[str, str]:
    path = Path(os.environ["STANCELAB_TEST_DATA"], "benchmarks", "llm-answers.csv")
    with path.open(encoding="utf-8", newline="") as file:
        return {row["id"]: row["stance"] for row in csv.DictReader(file) if row["data"] == DATA}


@contextmanager
def _opened(home: Path) -> Iterator[Workspace]:
    workspace = Workspace(Config(home=home, cache_gb=common.CACHE_BYTES / 1e9))
    with closing(workspace.db):
        yield workspace


def _macro_f1(rows: Sequence[Row], guesses: Sequence[int]) -> float:
    return 100 * score([STANCES.index(row.stance) for row in rows], guesses).macro_f1


def teaching() -> dict[str, object]:
    """The `test` rows come only after the training."""
    fit_priors.leave_out(DATA)
    said, train, test = model_answers(), samples.split(DATA, "train"), samples.split(DATA, "test")
    figures: dict[str, object] = {"its own": _macro_f1(test, [STANCES.index(said[row.id]) for row in test])}
    alone = list(common.by_target(train).values())
    cases = [("no answers", [train], 0, ()), ("distilled", [train], 200, ("distil", "--set-size", 199))]
    cases.append(("distilled, no answers", [train], 200, ("distil", "--set-size", 199, "--answers", "")))
    cases += [(f"together, seed {seed}", [train], 200, ("train", "--seed", seed)) for seed in range(3)]
    cases += [("each alone", alone, 200, ("train",)), ("50 answers a target", [train], 50, ("train",))]
    cases.append(("no second opinion", [train], 200, ("train", "--no-second-opinion")))
    for name, workspaces, count, training in cases:
        scored, guesses = [], []
        for rows in workspaces:
            given = [row for own in common.by_target(rows).values() for row in own[:count]]
            with analyst.commands("quick") as process, analyst.new_workspace(process) as (folder, command):
                analyst.bring(folder, command, rows, [])
                if given:
                    common.write_csv(
                        folder / "said.csv", ("id", "stance"), [(r.id, said[r.id]) for r in given]
                    )
                    command("import", folder / "said.csv", "--predictions", MODEL)
                    command(*training)
                if name == "together, seed 0":
                    figures |= _reviews(folder / "home", train, said)
                if count == 50:
                    figures["forecasts at 50"] = _forecasts(folder / "home")
                own = [row for row in test if row.target in common.by_target(rows)]
                scored, guesses = scored + own, guesses + analyst.predict(folder, command, own)
        agreement = np.mean([STANCES[n] == said[row.id] for row, n in zip(scored, guesses, strict=True)])
        figures |= {name: _macro_f1(scored, guesses), f"{name}: agrees with it": 100 * float(agreement)}
        print(name, figures[name], flush=True)
    return figures


def _reviews(home: Path, train: Sequence[Row], said: dict[str, str]) -> dict[str, object]:
    """How many of the language model's answers are wrong, among the first 20 of each target and among all."""
    truth, first = {(row.target, row.text.strip()): row.stance for row in train}, []
    with _opened(home) as workspace, workspace.db.read() as session:
        for target_id, name in targets.names(workspace).items():
            [run] = external.every(session, target_id)
            entries = review.matching(workspace, run.id, target_id, review.Filter(), 20)
            first += [entry.pseudo_label.stance != truth[name, entry.body] for entry in entries]
    wrong = np.mean([said[row.id] != row.stance for row in train])
    return {"wrong, first in Review": 100 * float(np.mean(first)), "wrong, of all": 100 * float(wrong)}


def _forecasts(home: Path) -> list[str]:
    with _opened(home) as workspace:
        found = {n: standings(workspace, n)[0] for n in targets.names(workspace)}
        return [outlook.of_next(workspace, target_id, one)[1] for target_id, one in found.items()]


class Case(NamedTuple):
    copies: int = LARGE  # each row's stance and answer are given to so many distinct texts
    longer_half: bool = False  # the file answers only those
    asked_at: int = 0  # the model is asked, and not imported, when the audit has so many rows
    letter: bool = False  # one text has as many rows as all the others


CASES = {
    "the rows as they are": Case(copies=1),
    "every row": Case(),
    "the longer half": Case(longer_half=True),
    "asked": Case(asked_at=AUDIT_ROWS),
    "asked early, with a form letter": Case(asked_at=AUDIT_ROWS // 2, letter=True),
}


def audits() -> dict[str, object]:
    said, figures, corpora = model_answers(), {}, common.by_target(samples.rows(DATA)).values()
    for name, case in CASES.items():
        coverages, ratios = zip(*(_simulate(rows, said, case) for rows in corpora), strict=True)
        figures[name] = (
            f"coverage {np.mean(coverages):.1%}, at least {np.min(coverages):.1%}; narrower by "
            f"{1 - np.mean(ratios):.1%} ({1 - max(ratios):.1%} to {1 - min(ratios):.1%})"
        )
    return figures


def _corpus(folder: Path, originals: list[Row], said: dict[str, str], case: Case) -> list[Row]:
    """Imports it, and returns the original of each row. A model that is to be asked answers only the last."""
    random, median = np.random.default_rng(0), np.median([len(row.text) for row in originals])
    rows = originals * case.copies
    bodies = [random.bytes(16).hex() for _ in rows]
    if case.letter:
        rows, bodies = rows + rows[-1:] * len(rows), bodies + bodies[-1:] * len(rows)
    given = ["" if case.longer_half and len(row.text) <= median else said[row.id] for row in rows]
    given = [""] * (len(rows) - 1) + given[-1:] if case.asked_at else given
    common.write_csv(folder / "said.csv", ("text", "stance"), zip(bodies, given, strict=True))
    common.stancelab(folder, "import", folder / "said.csv", "--target", "T", "--predictions", MODEL)
    return rows


def _simulate(originals: list[Row], said: dict[str, str], case: Case) -> tuple[np.ndarray, float]:
    """Each stance's coverage, and the mean width as a part of the audit's alone."""
    random, covered, widths = np.random.default_rng(0), np.zeros(3), np.zeros(2)
    with tempfile.TemporaryDirectory() as folder:
        rows = _corpus(Path(folder), originals, said, case)
        truth = np.mean([np.eye(3)[STANCES.index(row.stance)] for row in rows], 0)
        with _opened(Path(folder)) as workspace:
            start = shares.of(workspace, 1)
            with workspace.db.read() as session:
                stored = session.scalars(select(StoredRow).order_by(StoredRow.id)).all()
            answer_of = {one.text_id: said[row.id] for one, row in zip(stored, rows, strict=True)}
            for _ in range(AUDITS):
                sample = [
                    Drawn(0, stored[n].id, stored[n].text_id, None, 1, None, None, stance=rows[n].stance)
                    for n in random.choice(len(rows), AUDIT_ROWS, replace=False)
                ]
                with workspace.db.write() as session:
                    models = _asked(session, start, sample[: case.asked_at], answer_of)
                    every = {models.trained.id: totals.current(session, models.trained.id, 1)}
                    chosen = ppi_model.choose(session, models, start.frame, sample, every)
                    session.rollback()
                found = replace(start, sample=sample, predictor=chosen)
                helped, alone = found.estimate(), found.estimate(alone=True)
                covered += [s.low <= true <= s.high for s, true in zip(helped.shares, truth, strict=True)]
                widths += [sum(share.width for share in one.shares) for one in (helped, alone)]
    return covered / AUDITS, widths[0] / widths[1]


def _asked(
    session: Session, start: shares.Shares, audited: list[Drawn], said: dict[int, str]
) -> TargetModels:
    """The model answers the audited texts, if there are any, and then the first of the fixed order."""
    if not audited:
        return start.models
    run = session.get_one(Run, start.models.trained.id)
    ids = [row.text_id for row in audited] + [item.text_id for item in texts.sample(session, 1, ASKED)]
    answers.add(session, run.id, 1, {n: np.eye(3)[STANCES.index(said[n])].tolist() for n in ids}, 2)
    record = Asked(model=MODEL, prompt=prompt.build(start.models.definition, []), examples=0, url="")
    run.method, run.settings = LLM.name, record.model_dump(mode="json")
    return replace(start.models, trained=run, method=LLM)


def rate() -> dict[str, object]:
    """Against a server that takes 200 ms for an answer. The whole command also pays for starting Python."""
    figures: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as folder, StandIn() as server:
        server.answer = lambda request: time.sleep(DELAY) or saying("favor")
        home = common.new_workspace(Path(folder), common.tweets(ASKED))
        for at_once in (1, 8):
            options = "--url", server.url, "--model", f"m{at_once}", "--concurrency", str(at_once)
            figures[f"{at_once}: whole command, s"] = common.stancelab(home, "llm", *options).seconds
            with _opened(home) as workspace:
                asked = Asked.of(standings(workspace, 1)[0].run)
            figures[f"{at_once}: answers a second"] = asked.replies / asked.seconds
    return figures | {"ratio": figures["8: answers a second"] / figures["1: answers a second"]}


def main() -> None:
    parts = {part.__name__: part for part in (teaching, audits, rate)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    part = parser.parse_args().part
    common.report(f"language-models-{part}", parts[part]())


if __name__ == "__main__":
    main()
