from math import exp, log

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from stance_engine.training import losses

# Softmax gives these rows the probabilities 1/2, 1/4, 1/4 and 1/10, 3/10, 6/10.
LOGITS = torch.tensor([[2.0, 1.0, 1.0], [1.0, 3.0, 6.0]]).log()


def test_supervised_is_the_mean_surprise_at_the_labels():
    assert losses.supervised(LOGITS, torch.tensor([0, 1])) == pytest.approx(-(log(0.5) + log(0.3)) / 2)


def test_self_training_is_the_mean_surprise_at_the_pseudo_labels():
    assert losses.self_training(LOGITS, torch.tensor([2, 2])) == pytest.approx(-(log(0.25) + log(0.6)) / 2)


def test_consistency_scores_the_masked_view_on_the_plain_views_answer():
    masked = LOGITS.clone().requires_grad_()
    plain = torch.tensor([[0.0, 0.1, 0.0], [5.0, 0.0, 0.0]], requires_grad=True)
    loss = losses.consistency(masked, plain)
    loss.backward()
    assert loss.item() == pytest.approx(-(log(0.25) + log(0.1)) / 2)
    assert plain.grad is None
    assert masked.grad[0].tolist() == pytest.approx([0.25, -0.375, 0.125])


def test_contrastive_on_three_vectors():
    # Cosines: 0.6 between the pair, and 0 and 0.8 from its members to the third, which has no positive.
    vectors = torch.tensor([[2.0, 0.0], [3.0, 4.0], [0.0, 7.0]])
    first = -log(exp(1.2) / (exp(1.2) + exp(0.0)))
    second = -log(exp(1.2) / (exp(1.2) + exp(1.6)))
    loss = losses.contrastive(vectors, torch.tensor([0, 0, 0]), torch.tensor([1, 1, 0]), 0.5)
    assert loss == pytest.approx((first + second) / 2)


def test_the_same_stance_on_another_target_is_no_positive():
    vectors = torch.eye(3, requires_grad=True)
    loss = losses.contrastive(vectors, torch.tensor([0, 1, 2]), torch.tensor([1, 1, 1]), 0.5)
    loss.backward()
    assert loss == 0
    assert not vectors.grad.any()


@st.composite
def batches(draw):
    rows = draw(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2)), min_size=1, max_size=9))
    generator = torch.Generator().manual_seed(draw(st.integers(0, 1000)))
    targets, stances = torch.tensor(rows).T
    vectors = torch.randn(len(rows), 4, generator=generator, dtype=torch.float64)
    return vectors, targets, stances, draw(st.floats(0.01, 2))


@given(batches())
def test_contrastive_is_equation_4_written_out(batch):
    vectors, targets, stances, temperature = batch
    rows = range(len(vectors))

    def odds(i, j):
        return exp(vectors[i] @ vectors[j] / vectors[i].norm() / vectors[j].norm() / temperature)

    anchors = []
    for i in rows:
        positives = [j for j in rows if j != i and targets[j] == targets[i] and stances[j] == stances[i]]
        if positives:
            total = sum(odds(i, k) for k in rows if k != i)
            anchors.append(-sum(log(odds(i, j) / total) for j in positives) / len(positives))
    assert losses.contrastive(*batch) == pytest.approx(sum(anchors) / max(len(anchors), 1), abs=1e-9)


@given(batches())
def test_contrastive_has_finite_gradients_even_at_a_zero_vector(batch):
    vectors = batch[0].float()
    vectors[0] = 0
    losses.contrastive(vectors.requires_grad_(), *batch[1:]).backward()
    assert vectors.grad.isfinite().all()
