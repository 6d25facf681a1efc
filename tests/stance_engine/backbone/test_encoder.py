"""The lean forward pass against transformers' own."""

import copy
import json
import shutil

import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from stance_engine.backbone import hub
from stance_engine.backbone.device import has_bfloat16
from stance_engine.backbone.loading import load_encoder
from stance_engine.backbone.packing import Packing, batches_by_length
from stance_engine.errors import EngineError
from stance_engine.models.zero_shot import Reader

CPU = torch.device("cpu")


def stock_model(backbone):
    return AutoModelForSequenceClassification.from_pretrained(
        backbone.path, dtype=torch.float32, attn_implementation="eager"
    ).eval()


@pytest.mark.parametrize("family", ["deberta-v2", "bert", "roberta", "distilbert"])
@torch.no_grad()
def test_logits_and_attention_match_in_a_batch_of_mixed_lengths(tiny_backbone, family):
    backbone = tiny_backbone(family)
    encoder, stock = load_encoder(backbone, CPU), stock_model(backbone)
    lengths = [5, encoder.window, 2, 23]
    ids = [torch.randint(5, 40, (n,), generator=torch.Generator().manual_seed(n)) for n in lengths]
    packing = Packing(lengths, CPU)
    tokens = torch.stack([torch.cat(ids), torch.zeros(sum(lengths), dtype=torch.long)], dim=1)
    whole = encoder.above(None).first_token(tokens, packing)
    in_two = encoder.above(1).first_token(encoder.below(1)(tokens, packing), packing)
    for first, attention, *_ in (whole, in_two):
        for row, sequence in enumerate(ids):
            expected = stock(sequence[None], output_attentions=True)
            assert torch.allclose(encoder.entailment.logits(first)[row], expected.logits[0], atol=1e-4)
            assert torch.allclose(
                attention[row, :, : len(sequence)], expected.attentions[-1][0, :, 0], atol=1e-4
            )


@torch.no_grad()
def test_the_positions_that_a_frozen_layer_keeps_suit_any_later_batch_and_precision(tiny_backbone):
    frozen = load_encoder(tiny_backbone("deberta-v2"), CPU).below(1)
    plain = copy.deepcopy(frozen)
    with torch.autocast("cpu", enabled=has_bfloat16(CPU)):
        frozen(torch.full((3, 2), 5), Packing([3], CPU))
    for lengths in ([3], [30, 7], [4]):
        tokens = torch.randint(5, 40, (sum(lengths), 2), generator=torch.Generator().manual_seed(0))
        packing = Packing(lengths, CPU)
        assert torch.allclose(frozen(tokens, packing), plain(tokens, packing), atol=1e-5)


@torch.no_grad()
def test_a_real_model_reads_as_transformers_does(small_backbone, cache, question, monkeypatch):
    monkeypatch.setenv("STANCELAB_FLOAT32", "1")
    texts = ["Bike lanes saved my commute 🚲 #cycling", "Nope.", "They ruin the street, and it shows. " * 40]
    tokenizer, stock = AutoTokenizer.from_pretrained(small_backbone.path), stock_model(small_backbone)
    pairs = [tokenizer(text.strip(), s, return_tensors="pt") for text in texts for s in question.hypotheses]
    expected = torch.cat([stock(**pair).logits for pair in pairs])

    encoder = load_encoder(small_backbone, CPU)
    tokens = [torch.stack([pair["input_ids"][0], pair["input_ids"][0] * 0], dim=1) for pair in pairs]
    first, *_ = encoder.above(None).first_token(torch.cat(tokens), Packing(list(map(len, tokens)), CPU))
    assert (encoder.entailment.logits(first) - expected).abs().max() < 1e-3

    log_odds = (expected[:, 0] - expected[:, 1]).view(-1, 2)
    zero_shot = (torch.cat([log_odds, -torch.ones(len(texts), 1)], dim=1) / 2).softmax(1)
    read = Reader(small_backbone, cache).read(question, texts)
    assert read.probabilities == pytest.approx(zero_shot.numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"model_type": "gpt2"}, "its type is gpt2"),
        ({"hidden_act": "relu"}, "hidden_act = relu"),
        ({"num_hidden_layers": 4}, "it lacks"),
        ({"share_att_key": False}, "DeBERTa v3"),
    ],
)
def test_a_model_that_would_be_misread_is_refused(tiny_backbone, tmp_path, change, complaint):
    folder = shutil.copytree(tiny_backbone().path, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(EngineError, match=complaint):
        load_encoder(hub.locate(str(folder)), CPU)


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_model_is_one_line(tiny_backbone, tmp_path, cache, question, file):
    folder = shutil.copytree(tiny_backbone().path, tmp_path / "model")
    (folder / file).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(EngineError, match=r"\AThe model .* cannot be used: .*\Z"):
        Reader(hub.locate(str(folder)), cache).read(question, ["a"])


def test_batches_go_from_short_to_long_within_the_token_budget():
    assert list(batches_by_length([50, 3, 4, 10, 3, 9], 20)) == [[1, 4, 2], [5, 3], [0]]
