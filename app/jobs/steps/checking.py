"""Jobs that compare choices on the analysts' labels: other targets to learn from, and pairs of hypotheses."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from pydantic import Field

from app.jobs.context import Checkpoint, Work
from app.jobs.steps import reading
from app.models.methods import FECL
from app.models.transfer import examples, source_texts
from db.corpus import texts
from stance_engine import hypotheses
from stance_engine.backbone.device import has_gpu
from stance_engine.evaluation import transfer_check
from stance_engine.models import prior
from stance_engine.progress import part
from stance_engine.question import STANCES, Question
from stance_engine.settings import FeclSettings
from stance_engine.training import fecl


class Folds(Checkpoint):
    rows: list[dict[str, Any]] = Field(default=[])  # the scores of each that is done


def check_transfer(work: Work) -> None:
    """After the reading, a step for each target that is left out."""
    reader, thorough = work.reader(work.params["backbone"]), work.params["fecl"]
    with work.workspace.db.read() as session:
        groups = source_texts(session, work.params["targets"])
    middle = 0.3 if thorough else 0.95
    if not work.state(reading.ReadingPass).done:
        return reading.read_in_steps(work, reader, groups, work.span("Reading the labelled texts", 0, middle))
    labelled, rows = examples(groups), work.state(Folds).rows
    folds = transfer_check.folds(labelled)
    if len(rows) >= len(folds):
        return work.finish()
    fold, each = folds[len(rows)], (1 - middle) / len(folds)
    progress = work.span(
        "Leaving out each target in turn", middle + len(rows) * each, middle + (len(rows) + 1) * each
    )
    linear = partial(
        transfer_check.linear, labelled, reader.read_examples(labelled), fold, reader.backbone.name
    )
    row = {
        "targets": fold.targets,
        "labels": len(fold.rows),
        "zero-shot": fold.macro_f1(labelled, linear(borrow=False)),
        "linear": fold.macro_f1(labelled, linear()),
    }
    if thorough:
        settings = FECL.settings(thorough["preset"], has_gpu(), thorough["changes"])
        assert isinstance(settings, FeclSettings)
        sources, left_out = fold.split(labelled)
        new = [replace(example, stance=None) for example in left_out]
        topics = fecl.find_topics(settings, labelled)
        model = fecl.train(reader, settings, topics, sources, new, lambda done, _: progress(done))
        row["fecl"] = fold.macro_f1(labelled, model.predict_examples(new))
    rows.append(row)
    return work.save()


def rank_hypotheses(work: Work) -> None:
    reader, pairs = work.reader(work.params["backbone"]), work.params["pairs"]
    with work.workspace.db.read() as session:
        items = texts.by_id(session, work.params["target"], [text_id for text_id, _ in work.params["labels"]])
    bodies = [items[text_id].body for text_id, _ in work.params["labels"]]
    stances = [STANCES.index(stance) for _, stance in work.params["labels"]]
    progress = work.span("Reading your labelled texts with each pair of hypotheses", 0, 1)
    scores = {}
    for number, (kind, parts) in enumerate(pairs.items()):
        own = part(progress, number / len(pairs), (number + 1) / len(pairs))
        question = Question(*parts)
        readings = reader.read(question, bodies, progress=own)
        built_in = prior.of(reader.backbone.name, question)
        scores[kind] = asdict(hypotheses.score_pair(readings, stances, built_in))
    work.finish(marks=scores)
