"""Jobs that show what a model does: maps, heatmaps, and a trial of new hypotheses."""

from dataclasses import asdict

import numpy as np

from app.jobs.context import Work
from app.jobs.methods.base import NetworkPredictor, load_predictor
from app.models.active import question_of
from db.corpus import texts
from db.models import Definition, Run
from stance_engine.evaluation.attribution import explain
from stance_engine.evaluation.projection import project
from stance_engine.models.stance_model import StanceModel
from stance_engine.question import Question


def _model(work: Work) -> StanceModel:
    if work.params["run"] is None:
        return StanceModel.zero_shot(work.reader(work.params["backbone"]))
    with work.workspace.db.read() as session:
        run = session.get_one(Run, work.params["run"])
    predictor = load_predictor(work, run)
    assert isinstance(predictor, NetworkPredictor)
    return predictor.network


def draw_map(work: Work) -> None:
    work.report("Loading the model", 0)
    model, points, embeddings = _model(work), [], []
    definition_ids, size = work.params["definitions"], work.params["size"]
    for index, definition_id in enumerate(definition_ids):
        with work.workspace.db.read() as session:
            definition = session.get_one(Definition, definition_id)
            labelled = texts.labelled(session, definition.target_id, size // 3)
            sample = texts.sample(session, definition.target_id, size)
        items = list({item.text_id: item for item in labelled + sample}.values())[:size]
        share = 0.6 / len(definition_ids)
        progress = work.span("Embedding the texts", index * share, (index + 1) * share)
        seen = model.predict(question_of(definition), [item.body for item in items], progress=progress)
        embeddings.append(seen.embeddings)
        points += [
            [definition.target_id, item.text_id, int(row.argmax()), round(float(row.max()), 4)]
            for item, row in zip(items, seen.probabilities, strict=True)
        ]
    slow = " (UMAP takes a minute to start)" if work.params["method"] == "umap" else ""
    work.report(f"Laying out the map{slow}", 0.6)
    places = project(np.concatenate(embeddings), work.params["method"], 0)
    work.finish(
        points=[
            [*point, round(float(x), 4), round(float(y), 4)]
            for point, (x, y) in zip(points, places, strict=True)
        ]
    )


def explain_text(work: Work) -> None:
    work.report("Reading the text without each of its words", 0.1)
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, work.params["definition"])
        item = texts.by_id(session, definition.target_id, [work.params["text"]])[work.params["text"]]
    found = explain(_model(work), question_of(definition), item.body, masked=work.params["masked"])
    work.finish(explanation=asdict(found))


def try_hypotheses(work: Work) -> None:
    work.report("Reading a few texts with these hypotheses", 0.1)
    reader, target_id = work.reader(work.params["backbone"]), work.params["target"]
    with work.workspace.db.read() as session:
        items = texts.by_id(session, target_id, work.params["texts"])
    bodies = [items[text_id].body for text_id in work.params["texts"]]
    work.finish(
        **{
            side: reader.read(Question(*work.params[side]), bodies).probabilities.tolist()
            for side in ("current", "proposed")
        }
    )
