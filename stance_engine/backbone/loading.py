"""Builds an encoder from a Hugging Face model folder.

The files are read directly, because importing transformers takes longer than reading a hundred texts.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from stance_engine.backbone import products
from stance_engine.backbone.catalogue import none_bias_of
from stance_engine.backbone.encoder import Distances, Embeddings, Encoder, Entailment
from stance_engine.backbone.hub import CONFIG, WEIGHTS, Backbone
from stance_engine.backbone.layers import Dense, Layer, Norm
from stance_engine.errors import EngineError

LONGEST_WINDOW = 512


@dataclass(frozen=True)
class Family:
    """What a family of models calls its weights."""

    layer: str = "encoder.layer"
    attention: tuple[str, str, str, str] = (
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
    )
    feed_forward: tuple[str, str] = ("intermediate.dense", "output.dense")
    norms: tuple[str, str] = ("attention.output.LayerNorm", "output.LayerNorm")
    pool: str = "pooler.dense"
    activation: Callable[[Tensor], Tensor] = torch.tanh
    classify: str = "classifier"
    positions_follow_padding: bool = False


BERT = Family()
ROBERTA = replace(
    BERT, pool="classifier.dense", classify="classifier.out_proj", positions_follow_padding=True
)
DEBERTA = replace(
    BERT,
    attention=(
        "attention.self.query_proj",
        "attention.self.key_proj",
        "attention.self.value_proj",
        "attention.output.dense",
    ),
    activation=functional.gelu,
)
DISTILBERT = Family(
    layer="transformer.layer",
    attention=("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"),
    feed_forward=("ffn.lin1", "ffn.lin2"),
    norms=("sa_layer_norm", "output_layer_norm"),
    pool="pre_classifier",
    activation=torch.relu,
)
FAMILIES = {
    "bert": BERT,
    "distilbert": DISTILBERT,
    "roberta": ROBERTA,
    "xlm-roberta": ROBERTA,
    "camembert": ROBERTA,
    "deberta-v2": DEBERTA,
}
DISTILBERT_OPTIONS = {
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
    "dropout": "hidden_dropout_prob",
}
# Options that change the arithmetic, with the one value that `layers.py` implements.
REQUIRED_OPTIONS = {
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "conv_kernel_size": 0,
    "is_decoder": False,
}


def load_encoder(backbone: Backbone, device: torch.device) -> Encoder:
    try:
        return _Checkpoint(Path(backbone.path)).encoder(device, none_bias_of(backbone.name))
    except KeyError as error:
        raise EngineError(f"The model {backbone.name} cannot be used: it lacks {error}.") from error
    except (OSError, ValueError, TypeError, AttributeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise EngineError(f"The model {backbone.name} cannot be used: {cause}.") from error


class _Checkpoint:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / CONFIG).read_text(encoding="utf-8"))
        kind = config.get("model_type")
        if kind not in FAMILIES:
            raise ValueError(f"its type is {kind}, and the types that work are {', '.join(FAMILIES)}")
        self.family = FAMILIES[kind]
        renamed = DISTILBERT_OPTIONS if self.family is DISTILBERT else {}
        self.config: dict[str, Any] = {renamed.get(name, name): value for name, value in config.items()}
        for option, value in REQUIRED_OPTIONS.items():
            if self.config.get(option, value) != value:
                raise ValueError(f"{option} = {self.config[option]} is not supported")
        self.tensors = {_plain(name): tensor for name, tensor in load_file(folder / WEIGHTS).items()}

    def encoder(self, device: torch.device, none_bias: float) -> Encoder:
        embeddings = self._embeddings()
        positions = self.config["max_position_embeddings"]
        window = min(LONGEST_WINDOW, positions if embeddings.positions is None else len(embeddings.positions))
        layers = [self._layer(index) for index in range(self.config["num_hidden_layers"])]
        distances, entailment = self._distances(window), self._entailment(none_bias)
        for module in (embeddings, *layers, distances, entailment):
            if module is not None:
                module.requires_grad_(False).eval().to(device)
        for layer in layers:
            products.freeze(layer, device)
        return Encoder(embeddings, layers, distances, entailment, window, device)

    def _embeddings(self) -> Embeddings:
        words = self.tensors["embeddings.word_embeddings.weight"]
        if "embeddings.embed_proj.weight" in self.tensors:
            raise ValueError("embeddings narrower than the layers are not supported")
        positions = None
        if self.config.get("position_biased_input", True):
            first = self.config.get("pad_token_id", 1) + 1 if self.family.positions_follow_padding else 0
            positions = self.tensors["embeddings.position_embeddings.weight"][first:]
        segments = self.tensors.get("embeddings.token_type_embeddings.weight")
        return Embeddings(words, positions, segments, self._norm("embeddings.LayerNorm"))

    def _layer(self, index: int) -> Layer:
        prefix = f"{self.family.layer}.{index}."
        query, key, value, merge = (self._dense(prefix + name) for name in self.family.attention)
        expand, contract = (self._dense(prefix + name) for name in self.family.feed_forward)
        first, second = (self._norm(prefix + name) for name in self.family.norms)
        heads, dropout = self.config["num_attention_heads"], self.config.get("hidden_dropout_prob", 0.1)
        return Layer((query, key, value, merge), (expand, contract), (first, second), heads, dropout)

    def _distances(self, window: int) -> Distances | None:
        if not self.config.get("relative_attention"):
            return None
        terms = self.config.get("pos_att_type") or []
        if not (self.config.get("share_att_key") and "c2p" in terms and "p2c" in terms):
            raise ValueError("only the relative attention of DeBERTa v3 is supported")
        table = self.tensors["encoder.rel_embeddings.weight"].float()
        if "layer_norm" in self.config.get("norm_rel_ebd", ""):
            table = self._norm("encoder.LayerNorm")(table)
        farthest = self.config.get("max_relative_positions", -1)
        if farthest < 1:
            farthest = self.config["max_position_embeddings"]
        return Distances(table, self.config.get("position_buckets", -1), farthest, window)

    def _entailment(self, none_bias: float) -> Entailment | None:
        labels = self.config.get("id2label") or {}
        entails = [int(index) for index, name in labels.items() if str(name).lower().startswith("entail")]
        if not entails or len(labels) < 2 or f"{self.family.classify}.weight" not in self.tensors:
            return None
        pool, classify = self._dense(self.family.pool), self._dense(self.family.classify)
        return Entailment(pool, self.family.activation, classify, entails[0], none_bias)

    def _dense(self, name: str) -> Dense:
        return Dense(self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"])

    def _norm(self, name: str) -> Norm:
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return Norm(self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"], epsilon)


def _plain(name: str) -> str:
    """A weight's name without its family's prefix, and without the oldest BERT files' spellings."""
    for prefix in ("bert.", "distilbert.", "roberta.", "deberta."):
        name = name.removeprefix(prefix)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
