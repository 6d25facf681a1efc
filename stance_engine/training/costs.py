"""What a run costs, roughly, on the default backbone. Times are multiples of the time to read one text."""

from collections.abc import Sequence
from typing import NamedTuple

from stance_engine.hypotheses import MOST_LABELS
from stance_engine.settings import FeclSettings, NetworkSettings, StccSettings

# A token is stored once for each of a target's two hypotheses.
READING_BYTES = 4_300
ACTIVATION_BYTES_PER_TOKEN = 2 * 768 * 2

# A translation there and back.
TRANSLATION = 8.0
# A guess at how often a second pair of hypotheses takes part, which is known only once the labels are read.
OTHER_PAIRS = 0.25


class Cost(NamedTuple):
    """It takes the texts to have been read already."""

    training: float
    stages: Sequence[float] = (1.0,)  # the relative lengths of the parts of the training
    scoring: float = 1.0  # of each text afterwards
    extra_views: float = 0.0  # how many more texts' activations go into the cache
    model_bytes: int = 0
    other_pairs: float = 0.0  # how many readings with other hypotheses the training may be expected to need


def stcc_cost(settings: StccSettings, labelled: int, pool: int, sources: int) -> Cost:
    """Other targets' labels enter only the closed-form correction, which costs next to nothing."""
    rounds = settings.student_rounds if pool else 0
    selected = [pool * settings.share(n + 1) for n in range(rounds)]
    each = [
        max(settings.epochs * n, settings.steps * n / pool * min(settings.batch_size, n)) for n in selected
    ]
    # A student's step holds a pseudo-labelled batch, its masked view, and half as many labelled texts.
    trained = settings.teacher_epochs * labelled + sum(each) * (1.5 + settings.consistency)
    predicted = (rounds + 1) * (labelled + pool) * (1 + settings.correction)
    changed = pool if rounds and settings.consistency else 0
    translated = changed * TRANSLATION * (settings.augmentation == "translation")
    return Cost(
        translated + _passes(settings, 3 * trained + predicted, labelled + pool, changed),
        [0.4, *([0.2 + one / max(each) for one in each] or [1.0] * settings.student_rounds)],
        extra_views=pool * settings.consistency,
        model_bytes=_model_bytes(settings),
        other_pairs=settings.committee * (min(labelled, MOST_LABELS) + OTHER_PAIRS * pool),
    )


def fecl_cost(settings: FeclSettings, labelled: int, pool: int, sources: int) -> Cost:
    """A masked text is about a third as long as a text with its two hypotheses."""
    every = labelled + sources + pool
    return Cost(
        _passes(settings, 5 * settings.epochs * (labelled + sources) + 3 * pool, every, every / 3),
        [0.0, 1.0] if settings.whole_model else [3.0, 1.0],
        scoring=4 / 3,
        extra_views=(pool + sources) / 3,
        model_bytes=_model_bytes(settings),
    )


def _passes(settings: NetworkSettings, top: float, read: float, changed: float) -> float:
    """Passes of the top, and of the trunk: over the changed texts, and any that the reading left out."""
    # Of the default backbone's 12 layers, the last computes only [CLS], so 11 make up a reading.
    share = 1.0 if settings.whole_model else min(settings.trainable_layers - 1, 11) / 11
    kept = settings.head == "entailment" and settings.trainable_layers == 1
    trunk = changed + (0 if kept else read)
    return (1.0 if settings.head == "entailment" else 0.5) * (top * (share + 0.016) + trunk * (1 - share))


def _model_bytes(settings: NetworkSettings) -> int:
    """The rough size of one saved model on the default backbone."""
    if settings.whole_model:
        return 740_000_000
    return 28_400_000 * min(settings.trainable_layers, 12) + 2_500_000
