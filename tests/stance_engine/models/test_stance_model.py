import numpy as np
import pytest

from stance_engine.errors import EngineError
from stance_engine.models import modelfile
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.zero_shot import Reader
from stance_engine.settings import StccSettings
from stance_engine.training import stcc


@pytest.fixture
def saved(reader, labelled, tmp_path):
    path = tmp_path / "models" / "run.safetensors"
    next(stcc.train(reader, StccSettings(teacher_epochs=1), labelled, [])).model.save(path)
    return path


def test_the_untrained_model_is_the_readers(reader, question):
    texts = ["I love bike lanes", "soup . " * 90]
    found = StanceModel.zero_shot(reader).predict(question, texts)
    assert found.probabilities == pytest.approx(reader.read(question, texts).probabilities, abs=1e-5)
    assert np.linalg.norm(found.embeddings, axis=1) == pytest.approx(1)


def test_no_texts_give_arrays_that_join_with_others(reader, question):
    none, one = (StanceModel.zero_shot(reader).predict(question, texts) for texts in ([], ["soup"]))
    assert (none.probabilities.shape, none.embeddings.shape) == ((0, 3), (0, one.embeddings.shape[1]))


@pytest.mark.parametrize(
    "changes", [{}, {"head": "linear", "trainable_layers": 2}, {"whole_model": True}], ids=str
)
def test_a_loaded_model_predicts_as_the_saved_one_did(reader, cache, labelled, pool, tmp_path, changes):
    model = next(stcc.train(reader, StccSettings(teacher_epochs=3, **changes), labelled, pool)).model
    model.save(tmp_path / "model")
    fresh = Reader(reader.backbone, cache)
    untrained = StanceModel.zero_shot(fresh).predict_examples(pool)
    assert np.array_equal(
        StanceModel.load(tmp_path / "model", fresh).predict_examples(pool), model.predict_examples(pool)
    )
    assert np.array_equal(StanceModel.zero_shot(fresh).predict_examples(pool), untrained)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-100],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: data.replace(b"bike lanes", b"bike lames"),
    ],
    ids=["empty", "cut", "one bit of a weight", "description"],
)
def test_a_damaged_file_is_one_line(saved, reader, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(EngineError, match=r"\A.* is damaged\. Train again\.\Z"):
        StanceModel.load(saved, reader)


def test_a_missing_foreign_or_mismatched_file_is_refused(saved, reader, tiny_backbone, cache):
    with pytest.raises(EngineError, match="is missing"):
        StanceModel.load(saved.with_name("other"), reader)
    with pytest.raises(EngineError, match="is not a model"):
        StanceModel.load(reader.backbone.path / "model.safetensors", reader)
    with pytest.raises(EngineError, match="another backbone"):
        StanceModel.load(saved, Reader(tiny_backbone("bert"), cache))


def test_a_failed_save_leaves_the_old_model_and_no_litter(saved, reader, monkeypatch):
    def full_disk(arrays, path, header):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(modelfile, "save_file", full_disk)
    with pytest.raises(EngineError, match="No space left"):
        StanceModel.zero_shot(reader).save(saved)
    assert list(saved.parent.iterdir()) == [saved]
    assert saved.read_bytes() == before
