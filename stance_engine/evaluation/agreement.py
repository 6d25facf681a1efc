"""How far analysts agree, beyond what chance would give. A figure that is undefined is None."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

_DRAWS = 4000


def kappa(pairs: Iterable[tuple[str, str]]) -> float | None:
    """Cohen's kappa of two analysts. Undefined where both only ever gave one and the same label."""
    table = Counter(pairs)
    size = table.total()
    first, second = (Counter(pair[side] for pair in table.elements()) for side in (0, 1))
    chance = sum(count * second[label] for label, count in first.items())
    same = sum(count for (one, other), count in table.items() if one == other)
    return (size * same - chance) / (size**2 - chance) if chance < size**2 else None


def alpha(units: Iterable[Sequence[str]]) -> float | None:
    """Krippendorff's alpha for nominal labels. A unit holds the labels that one text was given.

    Units with one label add nothing. Undefined where the rest hold only one kind of label.
    """
    kinds = _kinds(units)
    if len({label for kind in kinds for label in kind}) < 2:
        return None
    return float(_alphas(list(kinds), np.array([list(kinds.values())]))[0])


def alpha_interval(units: Sequence[Sequence[str]], labels: Sequence[str]) -> tuple[float, float] | None:
    """A 95% interval, from a Bayesian bootstrap over the units.

    Two imagined units, spread over every pair of `labels`, keep it from closing where all agree so far.
    """
    if (point := alpha(units)) is None:
        return None
    weights: dict[tuple[str, ...], float] = dict(_kinds(units))
    for pair in product(labels, repeat=2):
        kind = tuple(sorted(pair))
        weights[kind] = weights.get(kind, 0) + 2 / len(labels) ** 2
    kinds = sorted(weights)
    sizes = np.array([weights[kind] for kind in kinds])
    draws = np.random.default_rng(0).dirichlet(sizes, _DRAWS) * sizes.sum()
    low, high = np.quantile(_alphas(kinds, draws), [0.025, 0.975])
    return min(float(low), point), max(float(high), point)


def _kinds(units: Iterable[Sequence[str]]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(sorted(unit)) for unit in units if len(unit) > 1)


def _alphas(kinds: list[tuple[str, ...]], weights: np.ndarray) -> np.ndarray:
    """Alpha for each row of `weights`, which says how many units there are of each kind."""
    labels = sorted({label for kind in kinds for label in kind})
    counts = np.array([[kind.count(label) for label in labels] for kind in kinds])
    sizes = counts.sum(1)
    observed = weights @ ((sizes**2 - (counts**2).sum(1)) / (sizes - 1))
    totals = weights @ counts
    size = totals.sum(1)
    return np.asarray(1 - observed * (size - 1) / (size**2 - (totals**2).sum(1)))
