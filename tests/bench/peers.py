"""Other k-means programs, behind one call.

A peer takes the rows and returns a Fit; whatever it does before returning is not timed. It raises
ImportError if it is not installed.
"""

import importlib
from collections.abc import Callable
from functools import partial

from workloads import Array

# Takes the starting centroids and a number of iterations. After one iteration, the labels that it
# returns are those of the starting centroids.
Fit = Callable[[Array, int], Array]
Peer = Callable[[Array], Fit]


def _flash(module: str, precision: str, rows: Array) -> Fit:
    import torch

    kmeans = importlib.import_module(module).batch_kmeans_Euclid
    # Triton's matrix product needs 16 columns, and zeros change no distance.
    padding = (0, max(0, 16 - rows.shape[1]))

    def convert(values: Array) -> Array:
        values = values.to(getattr(torch, precision))
        return (torch.nn.functional.pad(values, padding) if any(padding) else values)[None]

    batch = convert(rows)

    def fit(start: Array, iterations: int) -> Array:
        first = convert(start).clone()
        return kmeans(batch, len(start), max_iters=iterations, tol=0.0, init_centroids=first)[0][0]

    return fit


def _pytorch(rows: Array) -> Fit:
    import torch

    def fit(start: Array, iterations: int) -> Array:
        centroids = start.clone()
        for _ in range(iterations):
            bias = centroids.square().sum(1) / 2
            blocks = rows.split(max(1, 2**28 // len(start)))
            labels = torch.cat(
                [torch.addmm(bias, block, centroids.T, alpha=-1).argmin(1) for block in blocks]
            )
            sums = torch.zeros_like(centroids).index_add_(0, labels, rows)
            counts = torch.bincount(labels, minlength=len(start))[:, None]
            centroids = torch.where(counts > 0, sums / counts, centroids)
        return labels

    return fit


def _scikit_learn(rows: Array) -> Fit:
    from sklearn.cluster import KMeans

    own = rows.copy()

    def fit(start: Array, iterations: int) -> Array:
        # It assigns once more after its last update.
        updates = max(1, iterations - 1)
        model = KMeans(len(start), init=start, n_init=1, max_iter=updates, tol=0, copy_x=False)
        if iterations > 1:
            return model.fit(own).labels_
        # fit() would return the labels of the centroids after the update.
        model.fit(start.copy()).cluster_centers_ = start
        return model.predict(rows)

    return fit


def _faiss(rows: Array) -> Fit:
    import faiss

    def fit(start: Array, iterations: int) -> Array:
        if iterations == 1:
            return faiss.knn(rows, start, 1)[1][:, 0]
        model = faiss.Kmeans(
            rows.shape[1],
            len(start),
            niter=iterations,
            min_points_per_centroid=1,
            max_points_per_centroid=len(rows),
        )
        return model.train(rows, init_centroids=start)

    return fit


def _superkmeans(rows: Array) -> Fit:
    import faiss
    from superkmeans import SuperKMeans

    def fit(start: Array, iterations: int) -> Array:
        # It takes no starting centroids, so its labels for ours are those of a flat search.
        if iterations == 1:
            return faiss.knn(rows, start, 1)[1][:, 0]
        model = SuperKMeans(
            len(start),
            rows.shape[1],
            hierarchical=False,
            iters=iterations,
            sampling_fraction=1.0,
            max_points_per_cluster=len(rows),
            early_termination=False,
        )
        return model.train(rows)

    return fit


GPU_PEERS: dict[str, Peer] = {
    "flashlib-fp16": partial(_flash, "flashlib.primitives.kmeans", "float16"),
    "flashlib-tf32": partial(_flash, "flashlib.primitives.kmeans", "float32"),
    "flash-kmeans-fp16": partial(_flash, "flash_kmeans", "float16"),
    "pytorch-fp32": _pytorch,
}

CPU_PEERS: dict[str, Peer] = {
    "scikit-learn": _scikit_learn,
    "faiss": _faiss,
    "superkmeans": _superkmeans,
}
