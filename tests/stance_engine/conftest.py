"""Tiny, randomly initialised backbones, one small real one, and a few invented, model-labelled texts."""

import functools

import pytest

from stance_engine.backbone import hub
from stance_engine.backbone.cache import Cache
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example, Question

TEMPLATES = (
    ("I love {}", "We need more {}", "Three cheers for {}", "I am so glad that we have {}"),
    ("I hate {}", "Get rid of {} now", "What a waste of money {} are", "I am sick of {}"),
    ("Soup for lunch", "The match starts at nine", "My cat is asleep", "It may rain today"),
)
TARGETS = ("bike lanes", "wind farms")
ENDINGS = ("!", " , friends", " today")
TINY_WINDOW = 64


def _tiny_tokenizer():
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    phrases = [*sum(TEMPLATES, ()), *TARGETS, *ENDINGS, "the author of this text supports opposes a b ."]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(phrases).lower().split()))]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """Makes a three-layer model of a given family, with or without an entailment classifier."""

    @functools.cache
    def make(family="deberta-v2", entailment=True):
        import torch
        from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

        tokenizer = _tiny_tokenizer()
        options = {
            "distilbert": {"hidden_dim": 64},
            "deberta-v2": {
                "intermediate_size": 64,
                "relative_attention": True,
                "position_buckets": 16,
                "pos_att_type": ["p2c", "c2p"],
                "share_att_key": True,
                "norm_rel_ebd": "layer_norm",
                "position_biased_input": False,
            },
        }.get(family, {"intermediate_size": 64})
        config = AutoConfig.for_model(
            family,
            vocab_size=tokenizer.get_vocab_size(),
            hidden_size=32,
            num_hidden_layers=3,
            num_attention_heads=4,
            max_position_embeddings=TINY_WINDOW,
            pad_token_id=0,
            id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
            **options,
        )
        torch.manual_seed(0)
        model = (AutoModelForSequenceClassification if entailment else AutoModel).from_config(config)
        # The usual initialisation has no biases and nearly uniform attention, which would hide mistakes.
        for weights in model.parameters():
            weights.data += 0.15 * torch.randn_like(weights)
        folder = tmp_path_factory.mktemp(family)
        model.save_pretrained(folder)
        tokenizer.save(str(folder / "tokenizer.json"))
        return hub.locate(str(folder))

    return make


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache", 10**9)


@pytest.fixture
def reader(tiny_backbone, cache, monkeypatch):
    """In float32 on the CPU, so that results can be compared closely on any machine."""
    monkeypatch.setenv("STANCELAB_DEVICE", "cpu")
    monkeypatch.setenv("STANCELAB_FLOAT32", "1")
    return Reader(tiny_backbone(), cache)


@pytest.fixture(scope="session")
def small_reader(small_backbone, tmp_path_factory):
    return Reader(small_backbone, Cache(tmp_path_factory.mktemp("cache"), 10**9))


@pytest.fixture
def question():
    return Question(TARGETS[0])


@pytest.fixture
def labelled():
    """Four texts of each stance for each of two targets."""
    return [
        Example(Question(target), template.format(target), stance)
        for target in TARGETS
        for stance, templates in enumerate(TEMPLATES)
        for template in templates
    ]


@pytest.fixture
def pool(labelled):
    """Each labelled text with three endings, so `pool[i]` has the stance of `labelled[i // 3]`."""
    return [Example(example.question, example.text + ending) for example in labelled for ending in ENDINGS]
