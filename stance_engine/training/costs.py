"""What a run costs, roughly, on the default backbone. Times are multiples of the time to read one text."""

from stance_engine.settings import FeclSettings, Settings, StccSettings

# A token is stored once for each of a target's two hypotheses.
READING_BYTES = 4_300
ACTIVATION_BYTES_PER_TOKEN = 2 * 768 * 2

# A translation there and back.
TRANSLATION = 8.0


def cost(settings: StccSettings | FeclSettings, labelled: int, pool: int) -> float:
    if isinstance(settings, FeclSettings):
        return fecl_cost(settings, labelled, pool)
    return stcc_cost(settings, labelled, pool)


def stcc_cost(settings: StccSettings, labelled: int, pool: int) -> float:
    """The texts are taken to be read already."""
    rounds = settings.student_rounds if pool else 0
    pseudo_labelled = settings.epochs * pool * sum(settings.share(n + 1) for n in range(rounds))
    # A student's step holds a pseudo-labelled batch, its masked view, and half as many labelled texts.
    trained = settings.teacher_epochs * labelled + pseudo_labelled * (1.5 + settings.consistency)
    predicted = (rounds + 1) * (labelled + pool) * (1 + settings.correction)
    changed = pool if rounds and settings.consistency else 0
    translated = changed * TRANSLATION * (settings.augmentation == "translation")
    return translated + _passes(settings, 3 * trained + predicted, labelled + pool, changed)


def fecl_cost(settings: FeclSettings, labelled: int, pool: int) -> float:
    """The texts count as read already. A masked text is about a third of a text with its hypotheses."""
    return _passes(
        settings, 5 * settings.epochs * labelled + 3 * pool, labelled + pool, (labelled + pool) / 3
    )


def _passes(settings: Settings, top: float, read: float, changed: float) -> float:
    """Passes of the top, and of the trunk: over the changed texts, and any that the reading left out."""
    # Of the default backbone's 12 layers, the last computes only [CLS], so 11 make up a reading.
    share = 1.0 if settings.whole_model else min(settings.trainable_layers - 1, 11) / 11
    kept = settings.head == "entailment" and settings.trainable_layers == 1
    trunk = changed + (0 if kept else read)
    return (1.0 if settings.head == "entailment" else 0.5) * (top * (share + 0.016) + trunk * (1 - share))


def model_bytes(settings: Settings) -> int:
    """The rough size of one saved model on the default backbone."""
    if settings.whole_model:
        return 740_000_000
    return 28_400_000 * min(settings.trainable_layers, 12) + 2_500_000
