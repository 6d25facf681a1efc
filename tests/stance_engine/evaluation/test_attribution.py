import json
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from stance_engine.evaluation import attribution
from stance_engine.evaluation.attribution import explain
from stance_engine.models.stance_model import StanceModel
from stance_engine.question import STANCES
from stance_engine.settings import StccSettings
from stance_engine.training import stcc


@pytest.mark.parametrize("masked", [False, True])
@torch.no_grad()
def test_attention_is_the_last_layers_summed_over_each_words_tokens(small_reader, question, masked):
    words = ["Unquestionably,", "#bikelanes", "are", "awful!"]
    found = explain(StanceModel.zero_shot(small_reader), question, "  ".join(words), masked=masked)
    tokenizer = AutoTokenizer.from_pretrained(small_reader.backbone.path)
    stock = AutoModel.from_pretrained(small_reader.backbone.path, dtype=torch.float32)
    sizes = [len(tokenizer.tokenize(word)) for word in words]
    expected = np.zeros(len(words))
    for hypothesis in question.masked_hypotheses if masked else question.hypotheses:
        layers = stock(
            **tokenizer(" ".join(words), hypothesis, return_tensors="pt"), output_attentions=True
        ).attentions
        expected += [part.sum() for part in layers[-1][0, :, 0].mean(0)[1 : 1 + sum(sizes)].split(sizes)]
    assert found.words == words
    assert found.attention == pytest.approx(expected / expected.sum(), abs=0.02)


@pytest.mark.parametrize("head", ["entailment", "linear"])
def test_an_effect_is_what_the_prediction_loses_without_the_word(reader, labelled, question, head):
    model = next(stcc.train(reader, StccSettings(teacher_epochs=2, head=head), labelled, [])).model
    found = explain(model, question, "I hate soup")
    assert found.committee == pytest.approx(
        model.predict(question, ["I hate soup"]).probabilities[0], abs=1e-3
    )
    network = replace(model, committees=None)
    probabilities = network.predict(question, ["I hate soup", "hate soup", "I soup", "I hate"]).probabilities
    stance = probabilities[0].argmax()
    assert found.stance == STANCES[stance]
    assert found.probabilities == pytest.approx(probabilities[0], abs=1e-3)
    assert found.effects == pytest.approx(probabilities[0, stance] - probabilities[1:, stance], abs=1e-3)


def test_a_long_text_opens_on_its_deciding_passage_at_a_bounded_cost(reader, question, monkeypatch):
    text, counts, run = "my cat is asleep . " * 40 + "I love bike lanes . " * 40, [], StanceModel.run
    monkeypatch.setattr(attribution, "TOKEN_BUDGET", 700)
    monkeypatch.setattr(
        StanceModel, "run", lambda m, q, texts, **o: counts.append(len(texts)) or run(m, q, texts, **o)
    )
    found = explain(StanceModel.zero_shot(reader), question, text)
    assert found.words == reader.passages(question, [text])[0].split()
    assert len(found.effects) == len(found.attention) == len(found.words) > 3 * sum(counts)


@pytest.mark.parametrize("text", ["", " ", "one", "\u200b", "自転車 lanes 🚲\n\n<b>now</b>"])
def test_any_text_gives_plain_finite_numbers(small_reader, question, text):
    found = explain(StanceModel.zero_shot(small_reader), question, text)
    assert "".join(found.words) == "".join(text.split())
    assert len(found.effects) == len(found.attention) == len(found.words)
    assert json.loads(json.dumps(asdict(found), allow_nan=False)) == asdict(found)
