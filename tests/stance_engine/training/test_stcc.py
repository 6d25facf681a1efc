from dataclasses import replace

import numpy as np
import pytest
import torch

from stance_engine.backbone.cache import Cache
from stance_engine.errors import EngineError
from stance_engine.models.network import Top
from stance_engine.models.stance_model import StanceModel, untrained_top
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example
from stance_engine.settings import StccSettings
from stance_engine.training import loop, stcc
from stance_engine.training.costs import stcc_cost
from stance_engine.training.presets import PRESETS, fecl_preset, stcc_preset

QUICK = StccSettings(teacher_epochs=2, epochs=1, steps=1, batch_size=16, learning_rate=3e-3)


@pytest.fixture
def teacher(pool):
    """Right about every text, and surest of those with the first ending."""
    sureness = np.array([0.9, 0.7, 0.5])[np.arange(len(pool)) % 3, None]
    return np.eye(3)[np.arange(len(pool)) // 12 % 3] * sureness + (1 - sureness) / 3


@pytest.fixture
def train(reader, labelled, pool, teacher):
    """Trains one round with some settings changed, and gives the model and each step's losses."""

    def run(number=5, *, teacher=teacher, reader=reader, **changes):
        steps = []
        settings = StccSettings(**QUICK.model_dump() | changes)
        resumed = {"start": number, "probabilities": teacher, "on_step": lambda *step: steps.append(step)}
        model = next(stcc.train(reader, settings, labelled, pool, **resumed)).model
        return model, steps

    return run


@pytest.fixture
def fed(monkeypatch):
    """Every example that training gives the model, and whether it was masked."""
    seen, call = [], loop.Feed.__call__

    def spy(self, examples, *, masked=False):
        seen.extend((example, masked) for example in examples)
        return call(self, examples, masked=masked)

    monkeypatch.setattr(loop.Feed, "__call__", spy)
    return seen


def weights(model):
    return torch.cat([tensor.flatten() for tensor in model.top.state_dict().values()])


def accuracy(model, examples, stances):
    return (model.predict_examples(examples).argmax(1) == stances).mean()


@pytest.mark.parametrize(
    ("number", "changes", "terms"),
    [
        (0, {}, {"supervised", "contrastive"}),
        (0, {"contrastive": False}, {"supervised"}),
        (1, {}, {"supervised", "self_training", "consistency", "contrastive"}),
        (1, {"contrastive": False}, {"supervised", "self_training", "consistency"}),
        (1, {"self_training": False}, {"supervised", "consistency", "contrastive"}),
        (1, {"consistency": False}, {"supervised", "self_training", "contrastive"}),
    ],
)
def test_a_round_reports_the_losses_that_are_switched_on(train, number, changes, terms):
    _, steps = train(number, **changes)
    assert all(set(losses) == terms for _, losses in steps)
    assert [fraction for fraction, _ in steps] == [(n + 1) / len(steps) for n in range(len(steps))]


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"self_training": False},
        {"lambda_consistency": 0},
        {"lambda_contrastive": 0},
        {"temperature": 1},
        {"learning_rate": 1e-3},
        {"epochs": 2},
        {"steps": 9},
        {"batch_size": 8},
    ],
    ids=str,
)
def test_each_setting_changes_the_student(train, change):
    assert not torch.allclose(weights(train()[0]), weights(train(**change)[0]), atol=1e-4)


def test_a_round_repeats_exactly_and_leaves_no_trace(train, reader, pool):
    zero_shot = StanceModel.zero_shot(reader)
    before, state = zero_shot.predict_examples(pool), torch.get_rng_state()
    first, _ = train(whole_model=True)
    assert torch.equal(state, torch.get_rng_state())
    torch.rand(1)
    assert torch.equal(weights(first), weights(train(whole_model=True)[0]))
    assert np.array_equal(before, zero_shot.predict_examples(pool))


def test_early_rounds_train_on_only_the_surest_pseudo_labels(train, fed, pool):
    train(1, rounds=3, correction=False)
    assert {example.text for example, masked in fed if masked} == {example.text for example in pool[::3]}
    assert not {example.text for example, _ in fed} & {example.text for example in pool[1::3] + pool[2::3]}
    train(1, rounds=3, correction=False, curriculum=False)
    assert {example.text for example, masked in fed if masked} == {example.text for example in pool}


def test_a_pseudo_label_outside_the_curriculum_has_no_effect(train, teacher, pool):
    # Exchanging two unsure answers keeps each stance's count, and so the curriculum's choice.
    swapped = teacher.copy()
    swapped[[2, 14]] = teacher[[14, 2]]
    for number, same in ((1, True), (5, False)):
        first, second = (train(number, teacher=t)[0].predict_examples(pool) for t in (teacher, swapped))
        assert np.allclose(first, second, atol=1e-5) == same


@pytest.mark.parametrize("head", ["entailment", "linear"])
def test_the_masked_view_hides_the_target_and_only_the_target(train, labelled, head):
    model, _ = train(0, head=head)
    first, second = labelled[0].question, labelled[-1].question
    texts = ["I love bike lanes", "I love wind farms"]
    plain, masked = (
        [model.predict(q, texts, masked=m).embeddings for q in (first, second)] for m in (False, True)
    )
    assert np.allclose(*masked, atol=1e-5)
    assert not np.allclose(*plain, atol=1e-3)
    assert not np.allclose(*masked[0], atol=1e-3)


def test_consistency_teaches_the_masked_view_the_plain_views_answers(train, pool):
    def surprise(**changes):
        model, _ = train(head="linear", learning_rate=1e-2, epochs=8, correction=False, **changes)
        question, texts = pool[0].question, [example.text for example in pool[:36]]
        plain, masked = (model.predict(question, texts, masked=m).probabilities for m in (False, True))
        return -np.log(masked[np.arange(36), plain.argmax(1)]).mean()

    assert surprise() < 0.7 * surprise(lambda_consistency=0)


def test_the_student_follows_its_teacher(train, teacher, pool):
    wrong = np.roll(teacher, 1, axis=1)
    # Three pseudo-labels of nearly the same text stand against each label.
    assert accuracy(train(committee=False, epochs=8)[0], pool, teacher.argmax(1)) > 0.85
    assert accuracy(train(committee=False, epochs=8, teacher=wrong)[0], pool, teacher.argmax(1)) < 0.6


def test_without_self_training_the_teachers_answers_do_not_reach_the_correction(train, teacher):
    models = [
        train(teacher=t, self_training=False, learning_rate=1e-7)[0]
        for t in (teacher, np.roll(teacher, 1, 1))
    ]
    first, second = (next(iter(model.correction.fits.values()))[1] for model in models)
    assert first == pytest.approx(second, abs=1e-3)
    assert not train(correction=False)[0].correction.fits


@pytest.mark.parametrize(
    ("changes", "layers", "embeddings"),
    [
        ({}, 1, False),
        ({"trainable_layers": 2}, 2, False),
        ({"trainable_layers": 9}, 3, False),
        ({"whole_model": True}, 3, True),
    ],
)
def test_exactly_the_chosen_layers_train(train, reader, changes, layers, embeddings):
    stack, encoder = train(0, **changes)[0].top.stack, reader.scanner.trunk.encoder
    for trained, original in zip(stack.layers, encoder.layers[-layers:], strict=True):
        assert 0 < (trained.query.weight - original.query.weight).abs().max() < 0.05
    assert (
        stack.embeddings is not None and not torch.equal(stack.embeddings.words, encoder.embeddings.words)
    ) == embeddings


def test_the_paper_preset_learns_on_a_tiny_bert(tiny_backbone, cache, labelled, pool, teacher, monkeypatch):
    monkeypatch.setenv("STANCELAB_FLOAT32", "1")  # which is quicker for so small a model
    settings = stcc_preset("paper", False).model_copy(
        update={"learning_rate": 5e-3, "rounds": 1, "teacher_epochs": 60, "batch_size": 16}
    )
    models = list(
        stcc.train(Reader(tiny_backbone("bert", entailment=False), cache), settings, labelled, pool)
    )
    assert len(models) == 2
    assert accuracy(models[-1].model, pool, teacher.argmax(1)) > 0.8


def test_a_linear_head_trains_from_weights_drawn_by_the_seed(reader):
    first, again, other = (
        untrained_top(reader, StccSettings(head="linear", seed=seed)).head.classify.weight
        for seed in (1, 1, 2)
    )
    assert torch.equal(first, again) and not torch.equal(first, other)
    assert first.std().item() == pytest.approx(0.02, rel=0.3)


def test_each_student_is_taught_by_the_model_before_it(reader, labelled, pool):
    settings = QUICK.model_copy(update={"rounds": 2})
    _, first, second = stcc.train(reader, settings, labelled, pool)
    [again] = stcc.train(
        reader, settings, labelled, pool, start=2, probabilities=first.model.predict_examples(pool)
    )
    assert torch.equal(weights(second.model), weights(again.model))


def test_a_real_model_learns_what_its_hypotheses_get_wrong(small_reader, labelled, pool, teacher):
    """The labels call praise "against", so only training can get them right."""
    turned = [replace(example, stance=(1, 0, 2)[example.stance]) for example in labelled]
    *_, student = stcc.train(small_reader, StccSettings(rounds=1), turned, pool)
    assert accuracy(student.model, pool, teacher[:, [1, 0, 2]].argmax(1)) > 0.85


def test_neither_cache_nor_memory_is_needed(train, reader, pool, tmp_path, monkeypatch):
    expected = train()[0].predict_examples(pool)
    monkeypatch.setattr(loop, "MEMORY_BYTES", 0)
    model, _ = train(reader=Reader(reader.backbone, Cache(tmp_path / "none", 0)))
    assert model.predict_examples(pool) == pytest.approx(expected, abs=1e-2)


def test_recomputing_states_to_save_memory_trains_the_same_model(train, monkeypatch):
    expected, _ = train(1, whole_model=True)
    monkeypatch.setattr("stance_engine.models.network.KEPT_TOKEN_STATES", 0)
    assert torch.allclose(weights(train(1, whole_model=True)[0]), weights(expected), atol=1e-5)


def test_one_label_on_a_long_text_is_enough(reader, question):
    [teacher] = stcc.train(reader, QUICK, [Example(question, "I love bike lanes . " * 50, 0)], [])
    assert teacher.model.predict(question, ["soup"]).probabilities.sum() == pytest.approx(1)


def test_the_batch_is_halved_until_it_fits(train, monkeypatch):
    forward, room = Top.forward, 9

    def cramped(self, inputs):
        if self.training and len(inputs) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, inputs)

    expected, _ = train(0, batch_size=8)
    monkeypatch.setattr(Top, "forward", cramped)
    assert torch.equal(weights(train(0, batch_size=32)[0]), weights(expected))
    room = 0
    with pytest.raises(EngineError, match="does not fit in memory"):
        train(0)


def test_what_cannot_be_trained_is_refused(train, reader, tiny_backbone, cache, pool, monkeypatch):
    with pytest.raises(EngineError, match="no label"):
        next(stcc.train(reader, QUICK, [], pool))
    with pytest.raises(EngineError, match="linear head"):
        train(0, reader=Reader(tiny_backbone("bert", entailment=False), cache))
    monkeypatch.setattr(stcc.losses, "supervised", lambda logits, stances: logits.sum() * torch.inf)
    with pytest.raises(EngineError, match="diverged"):
        train(0)


@pytest.mark.parametrize("whole_model", [False, True])
@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_other_devices_and_bfloat16_train_like_float32(
    train, reader, pool, tmp_path, monkeypatch, device, whole_model
):
    if not {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}[device]:
        pytest.skip(f"no {device} device")
    changes = {"learning_rate": 1e-6, "whole_model": whole_model}
    expected = train(1, **changes)[0].predict_examples(pool)
    monkeypatch.setenv("STANCELAB_DEVICE", device)
    # Emulated if need be, so that every machine checks the mixed-precision path.
    monkeypatch.setattr("stance_engine.backbone.device.has_bfloat16", lambda device: device.type != "mps")
    if torch.backends.mkldnn.is_available() and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
        monkeypatch.setattr("stance_engine.backbone.products._LAID_OUT", {})
    model, _ = train(1, reader=Reader(reader.backbone, Cache(tmp_path / "other", 10**9)), **changes)
    model.save(tmp_path / "model")
    found = StanceModel.load(tmp_path / "model", model.reader).predict_examples(pool)
    assert model.top.device.type == device
    assert 0 < np.abs(found - expected).max() < 0.1


def test_presets_and_their_costs():
    assert stcc_preset("auto", False) == stcc_preset("cpu", True) == StccSettings()
    assert stcc_preset("auto", True) == StccSettings() and stcc_preset("gpu", False).whole_model
    assert not fecl_preset("auto", True).whole_model and fecl_preset("gpu", False).whole_model
    cpu, gpu, paper = (stcc_cost(stcc_preset(name, False), 20, 1000, 0).training for name in PRESETS[1:])
    assert stcc_cost(StccSettings(consistency=False), 20, 1000, 0).training < cpu < gpu < paper
    with pytest.raises(EngineError, match="no preset"):
        stcc_preset("fast", False)
