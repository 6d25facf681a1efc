"""UMAP compiles for a minute before its first map, so these tests lay out points with t-SNE only."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from stance_engine.errors import EngineError
from stance_engine.evaluation.projection import project


def test_clusters_stay_apart_and_equal_texts_coincide():
    kinds = np.arange(45) % 3
    embeddings = np.eye(3, 20)[kinds] + 0.05 * np.random.default_rng(0).normal(size=(45, 20))
    embeddings[3] = embeddings[0]
    places = project(embeddings, "tsne", 0)
    assert silhouette_score(places, kinds) > 0.6
    assert (places[3] == places[0]).all()


@pytest.mark.parametrize("method", ["umap", "tsne"])
@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_too_few_points_for_neighbourhoods_still_get_places(method, count):
    places = project(np.random.default_rng(0).normal(size=(count, 5)), method, 0)
    assert places.shape == (count, 2)
    assert np.isfinite(places).all()


def test_an_unknown_method_is_refused():
    with pytest.raises(EngineError, match="umap or tsne"):
        project(np.eye(3), "pca", 0)
