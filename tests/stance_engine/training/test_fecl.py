import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from stance_engine import FECL, STCC, EngineError, FeclSettings
from stance_engine.evaluation.attribution import explain
from stance_engine.models.network import FUSED_WIDTH, Fusion
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Question
from stance_engine.training import fecl, losses
from stance_engine.training.presets import fecl_preset

QUICK = FeclSettings(epochs=2, batch_size=8, learning_rate=3e-3, topics=2, topic_words=2)


@pytest.fixture
def sources(labelled):
    return labelled[:12]


@pytest.fixture
def new(pool):
    return pool[36:]


@pytest.fixture
def train(reader, sources, new):
    def run(base=QUICK, *, reader=reader, sources=sources, new=new, **changes):
        settings, steps = base.model_copy(update=changes), []
        topics = fecl.find_topics(settings, sources + new)
        return fecl.train(reader, settings, topics, sources, new, lambda _, terms: steps.append(terms)), steps

    return run


def test_training_starts_from_the_zero_shot_model(reader, new):
    model = fecl.initial_model(reader, QUICK, fecl.find_topics(QUICK, new))
    assert np.allclose(
        model.predict_examples(new), StanceModel.zero_shot(reader).predict_examples(new), atol=1e-5
    )


def test_the_fusion_is_the_papers_equations():
    torch.manual_seed(0)
    fusion = Fusion(8, 1, attends=True)
    torch.nn.init.normal_(fusion.classify.weight)
    pattern, first, tokens = torch.randn(2, 8), torch.randn(2, 8), [torch.randn(3, 8), torch.randn(5, 8)]
    logits, shares = fusion(pattern, first, tokens)
    for n, words in enumerate(tokens):
        alpha = (fusion.key(words) @ fusion.query(pattern[n]) / math.sqrt(FUSED_WIDTH)).softmax(0)
        joined = torch.cat([pattern[n], first[n], alpha @ fusion.value(words)])
        assert torch.allclose(shares[n], alpha, atol=1e-5)
        assert torch.allclose(logits[n], fusion.classify(joined), atol=1e-4)


@given(st.integers(2, 6), st.integers(0, 99), st.floats(0.05, 1))
def test_the_losses_are_their_definitions(size, seed, temperature):
    both = torch.randn(2 * size, 4, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)
    unit = both / both.norm(dim=1, keepdim=True)
    odds = (unit @ unit.T / temperature).exp().fill_diagonal_(0)
    each = [-math.log(odds[n, (n + size) % (2 * size)] / odds[n].sum()) for n in range(2 * size)]
    assert losses.instance_contrastive(*both.chunk(2), temperature).item() == pytest.approx(
        np.mean(each), abs=1e-9
    )
    assert losses.uniformity(both).item() == pytest.approx(
        torch.pdist(unit).square().mul(-2).exp().mean().log().item()
    )
    assert losses.alignment(both, -3 * both).item() == pytest.approx(4)


@pytest.mark.parametrize(
    "change",
    [
        {"topic_masking": False},
        {"contrastive": False},
        {"attention_fusion": False},
        {"lambda_contrastive": 1},
        {"temperature": 1},
        {"topic_words": 5},
        {"correction": False},
        {"seed": 1},
    ],
    ids=str,
)
def test_each_setting_changes_the_answers(train, new, change):
    assert not np.allclose(
        train()[0].predict_examples(new), train(**change)[0].predict_examples(new), atol=1e-5
    )


def test_a_run_repeats_and_its_two_views_differ_by_dropout(train, new):
    (first, steps), (second, _) = train(), train()
    assert np.array_equal(first.predict_examples(new), second.predict_examples(new))
    assert set(steps[0]) == {"supervised", "contrastive", "alignment", "uniformity"}
    assert all(step["alignment"] > 0 for step in steps)


def test_the_masked_view_sees_neither_the_target_nor_its_topic_words(train):
    model, _ = train()
    model = replace(model, topics=replace(model.topics, pooled=[["bike", "wind", "lanes", "farms"]]))
    bikes = model.predict(Question("bike lanes"), ["I love bike lanes", "I hate bike lanes"]).embeddings
    [wind] = model.predict(Question("wind farms"), ["I love wind farms"]).embeddings
    assert np.allclose(bikes[0], wind, atol=1e-4) and not np.allclose(bikes[1], wind, atol=1e-3)


@pytest.mark.parametrize("name", ["cpu", "gpu", "paper"])
@pytest.mark.parametrize("head", ["entailment", "linear"])
def test_every_preset_and_head_learns_and_survives_a_file(train, reader, sources, tmp_path, name, head):
    changes = {"head": head, "epochs": 25, "learning_rate": 5e-3, "correction": False}
    model, steps = train(fecl_preset(name, False), **changes)
    assert np.mean([step["supervised"] for step in steps[-3:]]) < 0.8 * steps[0]["supervised"]
    embeddings = model.top.stack.embeddings
    assert (embeddings is not None) == (name != "cpu")
    if embeddings:
        assert not torch.equal(embeddings.words, reader.scanner.trunk.encoder.embeddings.words)
    model.save(tmp_path / "model")
    loaded = StanceModel.load(tmp_path / "model", reader)
    assert np.array_equal(loaded.predict_examples(sources), model.predict_examples(sources))


def test_the_batch_is_halved_when_memory_runs_out(train, monkeypatch):
    real = fecl._loss

    def tight(top, feed, settings, batch):
        if len(batch) > 4:
            raise torch.OutOfMemoryError("out of memory")
        return real(top, feed, settings, batch)

    monkeypatch.setattr(fecl, "_loss", tight)
    assert len(train(whole_model=True)[1]) == 2 * 3


@pytest.mark.parametrize("text", ["I love bike lanes", "", "\u200b", "bike " * 200])
def test_an_explanation_has_the_masked_text_and_the_fusion_attention(train, question, text):
    model, _ = train()
    found = explain(replace(model, topics=replace(model.topics, pooled=[["bike"]])), question, text)
    assert "bike" not in found.hidden and ("[MASK]" in found.hidden) == ("bike" in text)
    assert np.isfinite(found.probabilities).all()
    if "bike" in text:
        assert len(found.fusion) == len(found.words) and sum(found.fusion) == pytest.approx(1)


def test_what_the_sources_teach_carries_over_to_a_new_target(small_reader, train, sources, new):
    # Labels that no zero-shot model would give.
    turned = [replace(example, stance=(example.stance + 1) % 3) for example in sources]
    turned = [replace(e, text=e.text + end) for e in turned for end in ("", ".", "!!", " really")]
    model, _ = train(reader=small_reader, sources=turned, epochs=8, learning_rate=1e-3)
    assert (model.predict_examples(new).argmax(1) == (np.arange(36) // 12 + 1) % 3).mean() > 0.8


def test_the_estimator_saves_loads_and_refuses_the_other_methods_file(tiny_backbone, labelled, tmp_path):
    texts, targets = [e.text for e in labelled], [e.question.target for e in labelled]
    stances = [["favor", "against", "none"][e.stance] for e in labelled[:12]] + [None] * 12
    model = FECL(settings=QUICK, backbone=tiny_backbone().name).fit(texts, stances, targets)
    model.save(tmp_path / "model")
    loaded = FECL.load(tmp_path / "model")
    for target in ("wind farms", "a third target"):
        again, first = loaded.predict_proba(texts, target), model.predict_proba(texts, target)
        assert np.allclose(again, first, rtol=0, atol=1e-6)  # some processors differ in the last bit
    with pytest.raises(EngineError, match="FECL"):
        STCC.load(tmp_path / "model")
    with pytest.raises(EngineError, match="must be StccSettings"):
        STCC("x", settings=QUICK).fit(texts, stances)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("name", ["cpu", "gpu", "paper"])
def test_fecl_trains_on_cuda(train, tiny_backbone, cache, monkeypatch, new, name):
    monkeypatch.setenv("STANCELAB_DEVICE", "cuda")
    monkeypatch.delenv("STANCELAB_FLOAT32")
    model, steps = train(
        fecl_preset(name, True), reader=Reader(tiny_backbone(), cache), epochs=25, learning_rate=5e-3
    )
    assert steps[-1]["supervised"] < steps[0]["supervised"]
    assert np.allclose(model.predict_examples(new).sum(1), 1, atol=1e-3)
