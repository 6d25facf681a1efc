"""A GPU gives the CPU's answers. Each test skips without its device."""

import numpy as np
import pytest
import torch

from stance_engine import FECL, STCC, FeclSettings, StccSettings
from stance_engine.backbone.cache import Cache
from stance_engine.evaluation.attribution import explain
from stance_engine.models.distilled import DistilledModel
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES
from stance_engine.training import distillation

PRESENT = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}


@pytest.fixture(params=PRESENT)
def gpu(request):
    if not PRESENT[request.param]:
        pytest.skip(f"no {request.param} device")
    return request.param


@pytest.fixture
def use(monkeypatch):
    def choose(device, *, float32=True):
        monkeypatch.setenv("STANCELAB_DEVICE", device)
        monkeypatch.setenv("STANCELAB_FLOAT32", str(int(float32)))

    return choose


@pytest.fixture
def fit(tiny_backbone, labelled, pool):
    def fitted(estimator, settings):
        examples = labelled + pool
        return estimator(settings=settings, backbone=tiny_backbone().name).fit(
            [example.text for example in examples],
            [None if example.stance is None else STANCES[example.stance] for example in examples],
            [example.question for example in examples],
        )

    return fitted


@pytest.mark.parametrize("family", ["deberta-v2", "bert", "roberta", "distilbert"])
@pytest.mark.parametrize(("float32", "tolerance"), [(True, 2e-3), (False, 0.05)])
def test_zero_shot_agrees_with_the_cpu(
    gpu, use, tiny_backbone, tmp_path, question, pool, family, float32, tolerance
):
    texts = [*(example.text for example in pool), "", ". ".join(example.text for example in pool)]
    use("cpu")
    expected = Reader(tiny_backbone(family), Cache(tmp_path / "cpu", 10**9)).read(question, texts)
    use(gpu, float32=float32)
    reader = Reader(tiny_backbone(family), Cache(tmp_path / "gpu", 10**9))
    found = reader.read(question, texts)
    assert reader.scanner.top.device.type == gpu
    assert found.probabilities == pytest.approx(expected.probabilities, abs=tolerance)
    assert found.features == pytest.approx(expected.features, abs=tolerance)


def test_a_heatmap_agrees_with_the_cpus(gpu, use, tiny_backbone, cache, question):
    found = {}
    for device in ("cpu", gpu):
        use(device)
        model = StanceModel.zero_shot(Reader(tiny_backbone(), cache))
        found[device] = explain(model, question, "I am so glad that we have bike lanes")
    assert found[gpu].attention == pytest.approx(found["cpu"].attention, abs=2e-3)
    assert found[gpu].effects == pytest.approx(found["cpu"].effects, abs=2e-3)


@pytest.mark.parametrize("whole_model", [False, True])
@pytest.mark.parametrize(("estimator", "settings"), [(STCC, StccSettings), (FECL, FeclSettings)])
def test_a_seed_repeats_a_model_and_its_file_works_on_the_cpu(
    gpu, use, fit, tmp_path, question, pool, estimator, settings, whole_model
):
    texts = [example.text for example in pool]
    use(gpu, float32=False)
    first, second = (fit(estimator, settings(whole_model=whole_model, epochs=3)) for _ in range(2))
    assert np.array_equal(first.predict_proba(texts, question), second.predict_proba(texts, question))
    first.save(tmp_path / "model")
    found = {}
    for device in ("cpu", gpu):
        use(device)
        found[device] = estimator.load(tmp_path / "model").predict_proba(texts, question)
    assert found[gpu] == pytest.approx(found["cpu"], abs=5e-3)


def test_a_distilled_model_learns_and_its_file_works_on_the_cpu(
    gpu, use, tiny_backbone, pool, tmp_path, monkeypatch
):
    monkeypatch.setattr(distillation, "LEARNING_RATE", 1e-2)
    monkeypatch.setattr(distillation, "HEAD_RATE", 3e-2)
    backbone, texts = tiny_backbone("bert", entailment=False), [example.text for example in pool]
    stances = np.arange(len(pool)) // 12 % 3
    use(gpu, float32=False)
    distillation_set = distillation.DistillationSet(texts, np.eye(3)[stances, None])
    model = distillation.teach(backbone, distillation_set, 0, lambda *_: None)
    model.save(tmp_path / "model")
    found = model.predict(texts)
    assert np.mean(found[:, 0].argmax(1) == stances) > 0.9
    use("cpu")
    assert DistilledModel.load(tmp_path / "model", backbone).predict(texts) == pytest.approx(found, abs=0.05)
