import pytest

from stance_engine import EngineError
from stance_engine.backbone import hub
from stance_engine.backbone.catalogue import MULTILINGUAL_BACKBONE
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Question

# Model-labelled: favor, then against, in German, Spanish and Chinese.
TEXTS = (
    "Ich bin für Windparks, wir brauchen viel mehr davon!",
    "Ich lehne Windparks ab, sie zerstören unsere Landschaft.",
    "Apoyo los parques eólicos, son nuestro futuro.",
    "Me opongo a los parques eólicos, son un desastre.",
    "我支持建设风力发电场。",
    "我坚决反对风力发电场。",
)


def test_the_multilingual_model_reads_other_languages_with_english_hypotheses(cache):
    try:
        backbone = hub.download(MULTILINGUAL_BACKBONE, lambda done, total: None)
    except EngineError as error:
        pytest.skip(str(error))
    probabilities = Reader(backbone, cache).read(Question("wind farms"), TEXTS).probabilities
    assert probabilities.argmax(1).tolist() == [0, 1, 0, 1, 0, 1]
    in_folder = Reader(hub.locate(str(backbone.path)), cache).read(Question("wind farms"), TEXTS[:1])
    assert in_folder.probabilities == pytest.approx(probabilities[:1], abs=0.01)
