"""Choosing among pairs of hypotheses, backbones, and a run and the model before it."""

import shlex

import pytest

from app import machine
from app.config import Config, load_config
from app.errors import UserError
from app.jobs.model_process import do_step
from app.services.corpus import targets
from app.services.models import backbones, checks, refilling, scoring, training
from app.services.results import comparison
from app.storage.workspace import Workspace
from db.models import Run
from stance_engine.models import modelfile
from stance_engine.settings import ACCURATE_BACKBONE, DEFAULT_BACKBONE
from tests.support import tiny

PAIR = "The author is glad of {target}.", "The author is angry about {target}."


@pytest.fixture
def tiny_second(tmp_path, monkeypatch):
    monkeypatch.setenv("STANCELAB_SECOND_BACKBONE", str(tiny.backbone(tmp_path / "tiny")))


def test_a_first_target_starts_from_the_prior(with_model, bring, demo_rows, stancelab, exported):
    bring([(text,) for _, text, _ in demo_rows[:12]], header="text", target="a car-free city centre")
    assert "scored by zero-shot+transfer" in stancelab("predict")
    with_prior = exported("confidence")
    stancelab("use", "zero-shot")
    assert "scored by zero-shot." in stancelab("predict")
    assert exported("confidence") != with_prior


def test_a_further_pair_counts_until_it_is_removed(with_model, workspace, cars, stancelab, exported):
    def scored():
        stancelab("predict")
        return [float(confidence) for (confidence,) in exported("confidence")[12:]]

    alone = scored()
    assert stancelab("hypotheses", "--add", *PAIR).count("Weight") == 3
    assert sum(weight > 0 for weight in checks.weights(workspace, cars).values()) > 1
    assert scored() != pytest.approx(alone, abs=1e-3)
    assert "already has" in stancelab("hypotheses", "--add", *PAIR, fails=True)
    stancelab("hypotheses", "--remove", *PAIR)
    assert scored() == pytest.approx(alone, abs=1e-3)
    assert "no such pair" in stancelab("hypotheses", "--remove", *PAIR, fails=True)


@pytest.mark.both_databases
def test_pairs_are_checked_and_kept_through_other_changes(workspace, cars):
    for number in range(targets.MOST_PAIRS):
        targets.add_pair(workspace, cars, f"{{target}} is good {number}.", "{target} is bad.")
    with pytest.raises(UserError, match="Remove one first"):
        targets.add_pair(workspace, cars, *PAIR)
    targets.rename(workspace, cars, "cars")
    targets.define(workspace, cars, "{target} is good 0.", "{target} is bad.", "")
    assert [favor for favor, _ in targets.definition(workspace, cars).pairs] == [
        "{target} is good 1.",
        "{target} is good 2.",
    ]


def test_a_worse_run_is_named_and_one_command_goes_back(
    with_model, workspace, cars, train, stancelab, label, demo_rows
):
    train(rounds=0)
    assert "label 10 more texts" in stancelab("use")
    # With no correction, a new linear layer that has hardly moved knows next to nothing.
    train(rounds=0, head="linear", correction=False, committee=False, learning_rate=1e-7, teacher_epochs=1)
    for number, (_, _, stance) in enumerate(demo_rows[12:48], 13):
        label(number, stance)
    said = stancelab("use")
    assert "stcc-2 is worse than stcc-1, the model before it" in said and "on 36 labels" in said
    stancelab(*shlex.split(said.partition("run: stancelab")[2]))
    assert scoring.chosen(workspace, cars) == "stcc-1"
    assert comparison.of_active(workspace, cars).before.model == "instant"
    assert "no model called" in stancelab("use", "stcc-3", fails=True)


def test_with_no_run_to_compare_use_reads_nothing(with_model, workspace, cars, stancelab):
    assert "the active model is" in stancelab("use")
    assert refilling.needed(workspace, cars)


def test_a_run_has_a_second_opinion_unless_told_not_to(with_model, tiny_second, workspace, cars, train):
    def backbones_of(run):
        [committee] = modelfile.read(workspace.model_path(run.name))[0]["committees"]
        return len({revision for revision, *_ in committee["members"]})

    quick, slow = (
        training.estimate(workspace, training.Request([cars], "cpu", {"second_opinion": wanted})).seconds
        for wanted in (False, True)
    )
    assert quick < slow
    assert backbones_of(train(rounds=1)) == 2
    assert backbones_of(train(rounds=1, second_opinion=False)) == 1


def test_a_run_goes_on_when_the_second_backbone_cannot_be_had(with_model, cars, stancelab, monkeypatch):
    monkeypatch.setenv("STANCELAB_SECOND_BACKBONE", "nobody/no-such-model")
    said = stancelab("train")
    assert "went on without a second opinion" in said and "scored by stcc-1" in said


def test_a_run_that_was_begun_without_a_committee_ends_without_one(with_model, workspace, cars, finish):
    run = training.start(workspace, training.Request([cars], "cpu", {"rounds": 1}))
    do_step(workspace, run.job_id, run.job.ticket)
    with workspace.db.write() as session:
        stored = session.get_one(Run, run.id)
        stored.settings = {name: value for name, value in stored.settings.items() if name != "committee"}
    finish(run.job_id)
    assert modelfile.read(workspace.model_path(run.name))[0]["committees"] == []


@pytest.mark.parametrize("cuda", [False, True])
def test_only_a_new_workspace_on_cuda_begins_with_the_accurate_backbone(home, monkeypatch, cuda):
    def backbone():
        workspace = Workspace(load_config())
        with monkeypatch.context() as patch:  # as a worker gets its settings
            for name, value in workspace.config.environment().items():
                patch.setenv(name, value)
            assert Config().names_backbone == workspace.config.names_backbone
        return workspace.backbone

    monkeypatch.delenv("STANCELAB_BACKBONE")
    monkeypatch.setattr(machine, "has_cuda", lambda: cuda)
    first = backbone()
    monkeypatch.setattr(machine, "has_cuda", lambda: not cuda)
    assert backbone() == first == (ACCURATE_BACKBONE if cuda else DEFAULT_BACKBONE)
    monkeypatch.setenv("STANCELAB_BACKBONE", DEFAULT_BACKBONE)
    assert backbone() == DEFAULT_BACKBONE
    monkeypatch.delenv("STANCELAB_BACKBONE")
    for name in (DEFAULT_BACKBONE, ACCURATE_BACKBONE):
        backbones.choose(Workspace(load_config()), name)
        assert backbone() == name
