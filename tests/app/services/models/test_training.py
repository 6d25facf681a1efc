"""Runs, review and results, on a small real model."""

import numpy as np
import pytest

from app.errors import UserError
from app.services import activity
from app.services.corpus import targets
from app.services.labels import review, suggestions
from app.services.labels.review import Filter
from app.services.models import exploring, scoring, training
from app.services.results import quality
from stance_engine.training import stcc

pytestmark = pytest.mark.usefixtures("with_model")


@pytest.fixture
def rounds_given(monkeypatch):
    """What each round was given to learn from: the labelled texts with their stances, and the pool."""
    seen, real = [], stcc.train

    def watched(reader, settings, labelled, pool, *rest, **options):
        seen.append(({e.text: e.stance for e in labelled}, {e.text for e in pool}))
        return real(reader, settings, labelled, pool, *rest, **options)

    monkeypatch.setattr(stcc, "train", watched)
    return seen


def test_a_run_scores_every_row_and_leaves_the_labels_alone(workspace, cars, train, exported):
    before = exported("stance", "source")[:12]
    run = train(pool_size=20)
    rows = exported()
    assert [(row["stance"], row["source"]) for row in rows[:12]] == before
    assert {(row["source"], row["model"]) for row in rows[12:]} == {("model", "stcc-1")}
    for row in rows[12:]:
        probabilities = {stance: float(row[f"p_{stance}"]) for stance in ("favor", "against", "none")}
        assert sum(probabilities.values()) == pytest.approx(1, abs=1e-4)
        assert probabilities[row["stance"]] == max(probabilities.values()) == float(row["confidence"])
    assert (run.settings["pool_size"], len(run.revision)) == (20, 40)
    assert training.history(workspace, cars)[0].labels == 12
    assert {loss.round for loss in training.losses(workspace, run.id)} == {0, 1, 2}


def test_verdicts_reach_the_next_round_and_the_next_run(
    workspace, cars, train, finish, rounds_given, exported
):
    run = train(pause=True, rounds=1)
    accepted, corrected, rejected = review.matching(workspace, run.id, cars, Filter(), 3)
    right = "favor" if corrected.pseudo_label.stance != "favor" else "against"
    for entry, verdict in ((accepted, "accept"), (corrected, right), (rejected, "reject")):
        review.judge(
            workspace, run.id, cars, {entry.pseudo_label.text_id: entry.pseudo_label.stance}, verdict, "a"
        )
    activity.resume(workspace, run.job_id)
    finish(run.job_id)
    train(rounds=0)

    judged = {accepted.body, corrected.body, rejected.body}
    assert judged <= rounds_given[0][1]
    assert len(rounds_given) == 3
    for labelled, pool in rounds_given[1:]:
        assert ("favor", "against", "none")[labelled[accepted.body]] == accepted.pseudo_label.stance
        assert ("favor", "against")[labelled[corrected.body]] == right
        assert rejected.body not in labelled
        assert not judged & pool
    assert suggestions.next_cards(workspace, cars, 5)[0].item.body == rejected.body
    rows = {text: rest for text, *rest in exported("text", "stance", "source")}
    assert rows[corrected.body] == [right, "reviewed"]
    assert rows[rejected.body][0] != rejected.pseudo_label.stance


def test_review_filters_and_rounds(workspace, cars, train):
    run = train()

    def found(**wanted):
        return [entry.pseudo_label for entry in review.matching(workspace, run.id, cars, Filter(**wanted))]

    def ids(guesses):
        return [guess.text_id for guess in guesses]

    every = found()
    assert len(every) == 36
    assert {guess.round for guess in every} == {1, 2}
    assert [g.confidence for g in every] == sorted(g.confidence for g in every)
    middle = every[18].confidence
    for wanted, holds in [
        ({"stances": ["against"]}, lambda g: g.stance == "against"),
        ({"rounds": [1]}, lambda g: g.round == 1),
        ({"confidence": (middle, 1)}, lambda g: g.confidence >= middle),
        ({"masking": True}, lambda g: g.masked_stance != g.stance),
        ({"disagreement": True}, lambda g: {g.zero_shot_stance, g.teacher_stance} != {g.stance}),
    ]:
        assert 0 < len(found(**wanted)) < 36, wanted
        assert ids(found(**wanted)) == ids(filter(holds, every))


def test_a_model_is_scored_only_on_analysts_labels_that_it_never_saw(workspace, cars, train, label):
    def counts():
        return {one.model: one.scores.count for one in quality.of_models(workspace, cars)}

    train(rounds=0)
    label(20, "favor", picked="review")
    label(1, "against", analyst="analyst")  # a new label on a text that it learned from
    assert counts() == {"stcc-1": 0, "instant": 12, "zero-shot": 12}
    label(21, "favor")
    assert counts() == {"stcc-1": 1, "instant": 13, "zero-shot": 13}
    assert all(one.doubts for one in quality.of_models(workspace, cars))

    for text_id in range(22, 40):
        label(text_id, "none")
    train(rounds=0, hold_out=True)
    assert 0 < counts()["stcc-2"] == 32 - training.history(workspace, cars)[0].labels


def test_the_active_model_goes_from_zero_shot_to_instant_to_what_is_chosen(
    workspace, stancelab, csv_file, demo_rows, finish, label, exported
):
    def active_run():
        coverage = scoring.coverage(workspace, 1)
        if not coverage.complete:
            finish(scoring.request(workspace, coverage).id)
        assert scoring.coverage(workspace, 1).complete
        return exported("model", "p_favor")[-1]

    stancelab("import", csv_file("text", *[[text] for _, text, _ in demo_rows[:10]]), "--target", "the ban")
    scoring.choose(workspace, 1, "zero-shot")
    _, stances = active_run(), exported("stance")
    scoring.choose(workspace, 1, "instant")
    zero_shot = active_run()
    label(1, "favor")
    label(2, "against")
    first = active_run()
    label(3, "favor")
    second = active_run()
    assert [zero_shot[0], first[0], second[0]] == ["zero-shot+transfer", "instant", "instant"]
    assert len({zero_shot[1], first[1], second[1]}) == 3
    scoring.choose(workspace, 1, "zero-shot")
    # The labels have calibrated its probabilities since, which changes no stance.
    assert active_run()[0] == "zero-shot" and exported("stance")[3:] == stances[3:]
    with pytest.raises(UserError, match="no finished run"):
        scoring.choose(workspace, 1, "stcc-1")


def test_predictions_in_an_export_never_come_back_as_labels(workspace, cars, train, stancelab, tmp_path):
    train(rounds=0)
    stancelab("export", tmp_path / "all.csv")
    assert "0 labels" in stancelab("import", tmp_path / "all.csv")
    assert "48 rows and 12 labels" in stancelab("import", tmp_path / "all.csv", "--home", tmp_path / "new")


def test_a_cancelled_run_changes_no_active_model_and_can_resume(workspace, cars, train, finish, rounds_given):
    run = train(pause=True, rounds=1)
    activity.cancel(workspace, run.job_id)
    finish(run.job_id, "cancelled")
    assert scoring.chosen(workspace, cars) == "instant"
    activity.resume(workspace, run.job_id)
    finish(run.job_id)
    assert (scoring.chosen(workspace, cars), len(rounds_given)) == ("stcc-1", 2)


def test_later_texts_are_scored_by_the_saved_model_or_its_damage_is_named(
    workspace, cars, train, finish, stancelab, csv_file, exported
):
    path = workspace.model_path(train(rounds=0).name)
    stancelab("import", csv_file("text", ["Ban every car"]), "--target", "a car-free city centre")
    weights = path.read_bytes()
    path.write_bytes(weights[:1000])
    job = finish(scoring.request(workspace, scoring.coverage(workspace, cars)).id, "failed")
    assert "damaged" in job.message
    path.write_bytes(weights)
    activity.resume(workspace, job.id)
    finish(job.id)
    assert exported("source", "model")[-1] == ("model", "stcc-1")


def test_maps_heatmaps_and_trials_answer_to_the_model_and_the_target(workspace, cars, train, finish):
    def done(order):
        return finish(order.place(workspace).id)

    run = train(rounds=1)
    maps = [
        exploring.points(workspace, done(exploring.map_order(workspace, [cars], r, "tsne", 30)))
        for r in (None, run)
    ]
    assert [len(points) for points in maps] == [30, 30]
    assert [p.confidence for p in maps[0]] != [p.confidence for p in maps[1]]
    assert sum(point.item.stance is not None for point in maps[0]) >= 10

    plain, masked = (
        done(exploring.heatmap_order(workspace, cars, 1, run, hide)).state["explanation"]
        for hide in (False, True)
    )
    assert plain["words"] == masked["words"]
    assert plain["attention"] != masked["attention"]

    saved = targets.definition(workspace, cars)
    swapped = done(exploring.trial_order(workspace, cars, saved.against, saved.favor)).state
    assert np.allclose(np.array(swapped["current"])[:, [1, 0, 2]], swapped["proposed"], atol=0.02)


@pytest.mark.parametrize(
    ("changes", "cause"), [({"rounds": -1}, "rounds"), ({"learning_rate": float("nan")}, "learning_rate")]
)
def test_wrong_settings_start_nothing(changes, cause, workspace, cars):
    with pytest.raises(UserError, match=cause):
        training.start(workspace, training.Request([cars], changes=changes))
    assert training.history(workspace, cars) == []


def test_a_stopped_run_is_outstanding_until_another_begins(workspace, cars, stancelab, csv_file):
    stancelab("import", csv_file("text,stance", ("More buses", "favor")), "--target", "buses")

    def outstanding(target_id):
        return [one.run.name for one in training.outstanding(training.history(workspace), target_id)]

    activity.cancel(workspace, training.start(workspace, training.Request([cars])).job_id)
    assert outstanding(cars) == outstanding(2) == ["stcc-1"]
    training.start(workspace, training.Request([2]))
    assert (outstanding(cars), outstanding(2)) == (["stcc-1", "stcc-2"], ["stcc-2"])
    training.start(workspace, training.Request([cars]))
    assert (outstanding(cars), outstanding(2)) == (["stcc-3", "stcc-2"], ["stcc-2", "stcc-3"])
