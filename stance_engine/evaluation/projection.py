"""Two-dimensional maps of embeddings."""

import warnings
from typing import Literal

import numpy as np

from stance_engine.errors import EngineError

# Both methods work from neighbourhoods, which fewer points do not have.
FEWEST_POINTS = 8
COMPONENTS = 50


def project(embeddings: np.ndarray, method: Literal["umap", "tsne"], seed: int) -> np.ndarray:
    """`[n, 2]` positions. Equal embeddings get the same one."""
    if method not in ("umap", "tsne"):
        raise EngineError(f"There is no map called {method!r}. Choose umap or tsne.")
    if not len(embeddings):
        return np.zeros((0, 2), np.float32)
    distinct, original = np.unique(np.asarray(embeddings, np.float32), axis=0, return_inverse=True)
    points = _principal_components(distinct, seed)
    if len(points) >= FEWEST_POINTS:
        points = _umap(points, seed) if method == "umap" else _tsne(points, seed)
    return points[original.ravel(), :2].astype(np.float32)


def _principal_components(rows: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    left, sizes, _ = randomized_svd(rows - rows.mean(0), min(COMPONENTS, *rows.shape), random_state=seed)
    return np.pad(left * sizes, ((0, 0), (0, max(0, 2 - len(sizes)))))


def _tsne(points: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE

    return TSNE(perplexity=min(30, (len(points) - 1) / 3), random_state=seed).fit_transform(points)


def _umap(points: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.metrics import euclidean_distances

    with warnings.catch_warnings():
        # It warns of features that are not used here: TensorFlow, threads, the inverse transform.
        warnings.simplefilter("ignore")
        from umap import UMAP

        # Given the distances, UMAP compiles less code and calls no Python function for each pair.
        mapper = UMAP(
            n_neighbors=min(15, len(points) // 2),
            metric="precomputed",
            init=points[:, :2],
            random_state=seed,
        )
        return mapper.fit_transform(euclidean_distances(points))
