import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from stance_engine.errors import EngineError
from stance_engine.evaluation.projection import FEWEST_POINTS, project


@pytest.fixture
def uncompiled_umap(monkeypatch):
    """UMAP's own code, run as plain Python. Compiling it would take a minute, and these maps take seconds."""
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr("numba.config.DISABLE_JIT", 1)  # if Numba has read its settings already


@pytest.mark.parametrize("method", ["umap", "tsne"])
def test_clusters_stay_apart_and_equal_texts_coincide(method, uncompiled_umap):
    kinds = np.arange(45) % 3
    embeddings = np.eye(3, 20)[kinds] + 0.05 * np.random.default_rng(0).normal(size=(45, 20))
    embeddings[3] = embeddings[0]
    places = project(embeddings, method, 0)
    assert silhouette_score(places, kinds) > 0.6
    assert (places[3] == places[0]).all()


def test_umap_lays_out_the_fewest_points_that_it_is_given_by_its_seed(uncompiled_umap):
    embeddings = np.random.default_rng(0).normal(size=(FEWEST_POINTS, 5))
    first, again, other = (project(embeddings, "umap", seed) for seed in (0, 0, 1))
    assert first.shape == (FEWEST_POINTS, 2) and np.isfinite(first).all()
    assert np.array_equal(first, again)
    # The principal components, which UMAP starts from, would be the same for any seed.
    assert not np.allclose(first, other, atol=1e-3)


@pytest.mark.parametrize("method", ["umap", "tsne"])
@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_too_few_points_for_neighbourhoods_still_get_places(method, count):
    places = project(np.random.default_rng(0).normal(size=(count, 5)), method, 0)
    assert places.shape == (count, 2)
    assert np.isfinite(places).all()


def test_an_unknown_method_is_refused():
    with pytest.raises(EngineError, match="umap or tsne"):
        project(np.eye(3), "pca", 0)
