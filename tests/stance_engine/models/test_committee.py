import pickle

import numpy as np
import pytest

from stance_engine import STCC, EngineError, StccSettings, hypotheses
from stance_engine.backbone.cache import Readings
from stance_engine.backbone.catalogue import MULTILINGUAL_BACKBONE, SMALL_BACKBONE
from stance_engine.models import modelfile, prior
from stance_engine.models.committee import Committee, seats
from stance_engine.models.ngrams import NgramModel
from stance_engine.models.stance_model import StanceModel
from stance_engine.question import STANCES, Question
from stance_engine.settings import ACCURATE_BACKBONE, DEFAULT_BACKBONE
from stance_engine.training import stcc

QUICK = StccSettings(rounds=1, teacher_epochs=1, steps=2)


@pytest.fixture
def second(reader, tiny_backbone, monkeypatch):
    monkeypatch.setenv("STANCELAB_SECOND_BACKBONE", tiny_backbone("bert").name)
    return reader.second()


@pytest.fixture
def train(reader, labelled, pool):
    def run(second=None, **changes):
        settings = QUICK.model_copy(update=changes)
        return list(stcc.train(reader, settings, labelled, pool, stcc.Sources(second=second)))

    return run


@pytest.mark.parametrize(
    ("backbone", "width"), [(DEFAULT_BACKBONE, 768), (ACCURATE_BACKBONE, 1024), (SMALL_BACKBONE, 384)]
)
def test_each_english_backbone_has_a_prior_that_credits_its_data(backbone, width):
    assert prior.of(backbone, Question("buses")).weights.shape == (2 * width + 1, 3)
    notes = {found["backbone"]: found for found, _ in map(modelfile.read, prior.FOLDER.iterdir())}
    assert len(notes[backbone]["data"]) == 4


def test_no_prior_is_used_where_it_was_not_fitted(monkeypatch, tmp_path):
    assert prior.of(DEFAULT_BACKBONE, Question("the merger", *hypotheses.TEMPLATES["event"])) is None
    assert prior.of(MULTILINGUAL_BACKBONE, Question("buses")) is None
    monkeypatch.setenv("STANCELAB_PRIORS", str(tmp_path))
    assert prior.of(DEFAULT_BACKBONE, Question("buses")) is None


@pytest.mark.parametrize(("count", "knowing", "expected"), [(4, 1, 0), (30, 0, 0), (30, 1, 1)])
def test_labels_choose_the_pair_that_knows_them(count, knowing, expected):
    random, stances = np.random.default_rng(0), np.arange(count) % 3
    odds = hypotheses.candidates([Question("buses")])
    readings = {
        pair: Readings(
            np.ones(count, bool),
            0.1 + 0.7 * np.eye(3)[stances if number == knowing else random.permutation(stances)],
            random.normal(size=(count, 8)),
        )
        for number, pair in enumerate(odds)
    }
    assert hypotheses.weigh_pairs(odds, readings, stances, lambda pair: None) == {list(odds)[expected]: 1}


def test_ngrams_learn_a_slogan_and_leave_the_shares_alone():
    random = np.random.default_rng(0)
    texts = [f"{random.integers(10**8)} {'#KeepThem' if n % 2 else '#ScrapIt'}" for n in range(120)]
    model = NgramModel.fit(texts, np.eye(3)[np.arange(120) % 2] + random.normal(0, 0.5, (120, 3)))
    assert model.scores(["we say #scrapit", "we say #keepthem"]).argmax(1).tolist() == [0, 1]
    assert model.scores(texts).mean(0) == pytest.approx(0, abs=1e-3)


def test_the_first_pseudo_labels_are_the_committees(train, reader, second, labelled, pool, question):
    own, texts = labelled[:12], [example.text for example in pool[:36]]
    others = dict.fromkeys((reader, second), labelled[12:])
    committee = Committee.fit(seats(reader, second, stcc.weigh(reader, question, own)), own, texts, others)
    assert len({member.revision for member in committee.members}) == 2
    assert train(second)[0].probabilities[:36] == pytest.approx(
        committee.predict_proba(reader, texts), abs=1e-5
    )
    assert not np.allclose(train(second)[0].probabilities, train()[0].probabilities, atol=1e-3)


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_the_student_passes_on_the_texts_that_it_is_least_sure_of(train, second, pool, share):
    model = train(second, pass_on=share)[-1].model
    alone = StanceModel(model.reader, model.top, model.correction).predict_examples(pool)[:36]
    passed = (model.predict_examples(pool)[:36] != alone).any(1)
    margins = np.diff(np.sort(alone))[:, -1]
    assert passed.sum() == 36 * share
    assert margins[passed].max(initial=0) <= margins[~passed].min(initial=1)


def test_a_saved_committee_needs_its_second_backbone(train, reader, second, pool, tmp_path, monkeypatch):
    model = train(second)[-1].model
    model.save(tmp_path / "model")
    loaded = StanceModel.load(tmp_path / "model", reader)
    assert loaded.predict_examples(pool) == pytest.approx(model.predict_examples(pool), abs=1e-6)
    monkeypatch.delenv("STANCELAB_SECOND_BACKBONE")
    with pytest.raises(EngineError, match="needs a second backbone"):
        loaded.predict_examples(pool)


def test_the_library_trains_on_when_the_second_backbone_cannot_be_had(reader, labelled, monkeypatch):
    monkeypatch.setenv("STANCELAB_SECOND_BACKBONE", "no such model")
    model = STCC("bike lanes", settings=QUICK, backbone=reader.backbone.name)
    with pytest.warns(UserWarning, match="without a second opinion"):
        model.fit([one.text for one in labelled[:12]], [STANCES[one.stance] for one in labelled[:12]])
    assert model.predict_proba(["I love bike lanes"]).sum() == pytest.approx(1)


def test_pickled_settings_do_without_what_they_lack():
    older = StccSettings(rounds=2)
    del older.__dict__["pass_on"], older.__dict__["committee"]
    assert pickle.loads(pickle.dumps(older)) == StccSettings(rounds=2, committee=False)
