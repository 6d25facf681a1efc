"""A post-norm transformer layer on packed tokens, with or without DeBERTa's relative positions."""

from torch import Tensor, nn
from torch.nn import functional

from stance_engine.backbone import products
from stance_engine.backbone.packing import Packing


class Dense(nn.Module):
    """A linear layer made from its weights, which spares the time of a random initialisation."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.float())
        self.bias = nn.Parameter(bias.float())

    def forward(self, states: Tensor, *, gelu: bool = False) -> Tensor:
        return products.linear(self, states, self.weight, self.bias, gelu=gelu)


class Norm(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, epsilon: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.float())
        self.bias = nn.Parameter(bias.float())
        self.epsilon = epsilon

    def forward(self, states: Tensor) -> Tensor:
        return functional.layer_norm(states, self.weight.shape, self.weight, self.bias, self.epsilon)


class Layer(nn.Module):
    """Self-attention and a feed-forward block.

    `distances`, where a method takes it, is None for absolute positions. For DeBERTa it holds one vector
    for each distance from key to query that the window allows: `-(window - 1)` to `window - 1`.
    """

    def __init__(
        self,
        attention: tuple[Dense, Dense, Dense, Dense],
        feed_forward: tuple[Dense, Dense],
        norms: tuple[Norm, Norm],
        heads: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.query, self.key, self.value, self.merge = attention
        self.expand, self.contract = feed_forward
        self.attention_norm, self.output_norm = norms
        self.heads = heads
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, packing: Packing, distances: Tensor | None) -> Tensor:
        """Every token's next state."""
        shape = (packing.count, packing.longest)
        query, key, value = (
            self._by_head(packing.pad(projection(states)))
            for projection in (self.query, self.key, self.value)
        )
        scale = self._scale(distances)
        bias = packing.padding_bias[None, :, None, :].to(query.dtype)
        if distances is not None:
            keys, queries = self._positions(distances, packing.longest)
            # Copying a transposed tensor and then adding is much quicker than adding it.
            from_position = _skew((key @ queries).unflatten(1, shape)).mT.contiguous()
            bias = from_position.add_(_skew((query @ keys).unflatten(1, shape))).add_(bias)
        query, key, value = (part.unflatten(1, shape) for part in (query, key, value))
        mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=bias, scale=scale)
        return self._finish(states, packing.unpad(mixed.permute(1, 2, 0, 3).flatten(2).flatten(0, 1)))

    def first_token(
        self, states: Tensor, packing: Packing, distances: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Only `[CLS]`'s next state, and its attention `[count, heads, longest]`.

        With one query a sequence, the key projection can be applied to the query and the value projection
        to the weighted sum. No token is projected, so this costs a few hundredths of `forward`.
        """
        first = states.index_select(0, packing.starts)
        tokens = packing.pad(states).unflatten(0, (packing.count, packing.longest))
        key_weight, value_weight = (p.weight.unflatten(0, (self.heads, -1)) for p in (self.key, self.value))
        query = self._by_head(self.query(first))
        # The key's bias adds the same to every token's score here, so the softmax ignores it.
        scores = (query @ key_weight).transpose(0, 1) @ tokens.mT
        if distances is not None:
            reach = _within(distances, packing.longest, 0)[: packing.longest].flip(0)
            scores = scores + (query @ self._by_head(self.key(reach)).mT).transpose(0, 1)
            asking = self._by_head(self.query(reach))
            from_position = (asking @ key_weight).transpose(0, 1) @ tokens.permute(1, 2, 0)
            scores = scores + from_position.permute(2, 1, 0)
            scores = scores + (asking * self.key.bias.view(self.heads, 1, -1)).sum(-1)
        attention = (scores.float() * self._scale(distances) + packing.padding_bias[:, None]).softmax(-1)
        mixed = (attention @ tokens).transpose(0, 1) @ value_weight.mT
        return self._finish(first, mixed.transpose(0, 1).flatten(1) + self.value.bias), attention

    def _positions(self, distances: Tensor, longest: int) -> tuple[Tensor, Tensor]:
        """The keys and queries of the distances that a batch can reach, each `[heads, width, distances]`."""

        def project(vectors: Tensor) -> tuple[Tensor, Tensor]:
            keys, queries = (
                self._by_head(rows * self._scale(distances)).mT
                for rows in (self.key(vectors.flip(0)), self.query(vectors))
            )
            return keys, queries

        # They depend on no text, and for a batch of one text they would be a sixth of the layer's products.
        kept = products.kept(self, lambda: project(distances))
        if kept is None:
            return project(_within(distances, longest, 0))
        return _within(kept[0], longest, 2).contiguous(), _within(kept[1], longest, 2).contiguous()

    def _finish(self, states: Tensor, mixed: Tensor) -> Tensor:
        states = self.attention_norm(states + self.dropout(self.merge(mixed)))
        return self.output_norm(states + self.dropout(self.contract(self.expand(states, gelu=True))))

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (self.heads, -1)).transpose(0, 1)

    def _scale(self, distances: Tensor | None) -> float:
        terms = 1 if distances is None else 3
        return (terms * len(self.query.weight) / self.heads) ** -0.5


def _within(by_distance: Tensor, longest: int, axis: int) -> Tensor:
    """The distances from `-(longest - 1)` to `longest - 1`."""
    return by_distance.narrow(axis, by_distance.shape[axis] // 2 - longest + 1, 2 * longest - 1)


def _skew(scores: Tensor) -> Tensor:
    """From scores by `[token, distance]` to `[token, other token]`, as a view: each row slides by one."""
    length = scores.shape[-2]
    sliding = scores.flatten(-2).narrow(-1, length - 1, length * (2 * length - 2))
    return sliding.unflatten(-1, (length, 2 * length - 2))[..., :length]
