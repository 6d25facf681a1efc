"""The losses. Each is a pure function of tensors. Equations are the STCC paper's, unless they say FECL."""

import torch
from torch import Tensor
from torch.nn import functional


def supervised(logits: Tensor, stances: Tensor) -> Tensor:
    """Eq. 1: cross-entropy on the labels."""
    return functional.cross_entropy(logits, stances)


def self_training(logits: Tensor, teacher: Tensor) -> Tensor:
    """Eq. 6: cross-entropy on the teacher's pseudo-labels, as stance indexes or as probabilities."""
    return functional.cross_entropy(logits, teacher)


def consistency(masked_logits: Tensor, plain_logits: Tensor) -> Tensor:
    """Eq. 5: cross-entropy of the target-masked view on the student's own answer to the plain view."""
    return functional.cross_entropy(masked_logits, plain_logits.detach().argmax(1))


def contrastive(vectors: Tensor, targets: Tensor, stances: Tensor, temperature: float) -> Tensor:
    """Eq. 3 and 4: the target-aware contrastive loss, averaged over the anchors that have a positive.

    A positive is another row with the same target and stance. Similarity is the cosine.
    """
    others = ~torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    positives = (targets[:, None] == targets) & (stances[:, None] == stances) & others
    anchors = positives.any(1)
    if not anchors.any():
        return vectors.sum() * 0
    unit = functional.normalize(vectors, dim=1)
    similarity = unit[anchors] @ unit.T / temperature
    log_shares = similarity - similarity.masked_fill(~others[anchors], -torch.inf).logsumexp(1, keepdim=True)
    return -((log_shares * positives[anchors]).sum(1) / positives[anchors].sum(1)).mean()


def instance_contrastive(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """FECL's Eq. 3.2 and 3.3: each row's only positive is the same text under another dropout mask."""
    texts = torch.arange(len(first), device=first.device).repeat(2)
    return contrastive(torch.cat([first, second]), texts, texts, temperature)


def alignment(first: Tensor, second: Tensor) -> Tensor:
    """Wang and Isola (2020): the mean squared distance between two views of a text. Lower is closer."""
    return (functional.normalize(first) - functional.normalize(second)).square().sum(1).mean()


def uniformity(vectors: Tensor) -> Tensor:
    """Wang and Isola (2020): how crowded different texts are on the sphere. Lower is more evenly spread."""
    unit = functional.normalize(vectors)
    pairs = torch.triu_indices(len(unit), len(unit), 1, device=unit.device)
    squared = 2 - 2 * (unit @ unit.T)[pairs[0], pairs[1]]
    return (-2 * squared).exp().mean().log()
