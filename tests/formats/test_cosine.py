"""`--metric cosine`, from the file to the export."""

import h5py
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_distances

COSINE = ["--metric", "cosine"]


def rays(zero_rows=()):
    """Three directions, at lengths over twelve orders of magnitude."""
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 300)
    values = (np.eye(4)[truth] + 0.1 * random.normal(size=(300, 4))) * 10 ** random.uniform(
        -6, 6, (300, 1)
    )
    values[list(zero_rows)] = 0
    np.save("a.npy", values)
    return values, truth


def stored(file, *names):
    with h5py.File(file) as run:
        return [run[name][:] for name in names]


def test_only_directions_count(cli):
    values, truth = rays()
    report = cli.cluster("a.npy", *COSINE, "-o", "run.h5", k=3)
    labels, centroids = stored("run.h5", "labels", "centroids")
    assert adjusted_rand_score(truth, labels) == 1
    units = values / np.linalg.norm(values, axis=1, keepdims=True)
    sums = np.array([units[labels == cluster].sum(0) for cluster in range(3)])
    assert centroids == pytest.approx(sums / np.linalg.norm(sums, axis=1, keepdims=True), abs=1e-6)
    distances = cosine_distances(values, centroids).min(1)
    assert report["inertia"] == pytest.approx(2 * distances.sum(), rel=1e-5)


def test_zero_rows_are_left_out_and_counted_beside_the_others(cli):
    values, _ = rays([0, 7, 299])
    values[3, 1] = np.nan
    values[5, 0] = 1e9
    np.save("a.npy", values)
    report = cli.cluster("a.npy", *COSINE, "--where", "#0<1e8", "-o", "run.h5", k=3)
    assert (report["rows_left_out"], report["rows_filtered"]) == (5, 1)
    assert any("3 rows of zeros" in warning for warning in report["warnings"])
    (labels,) = stored("run.h5", "labels")
    assert list(np.flatnonzero(labels < 0)) == [0, 3, 5, 7, 299]
    cli.json("export", "run.h5", "-o", "labels.npy")
    assert list(np.load("labels.npy")) == list(labels)


def test_means_and_assign_follow_the_rows_that_are_left(cli):
    values, _ = rays([1, 2, 150])
    cli.cluster("a.npy", *COSINE, "--prepare", "pca:3,unit", "-o", "reduced.h5", k=3)
    cli.cluster("a.npy", *COSINE, "-o", "run.h5", k=3)
    labels, means = stored("run.h5", "labels", "means")
    assert means == pytest.approx(np.array([values[labels == each].mean(0) for each in range(3)]))
    assert stored("reduced.h5", "labels")[0].min() == 0
    np.save("b.npy", 7 * values[::-1])
    cli.json("assign", "b.npy", "--model", "run.h5", "-o", "labels.npy")
    assert list(np.load("labels.npy")) == list(labels[::-1])


def test_rows_of_nearly_one_direction_are_not_shifted(cli):
    np.save("a.npy", 1000 + np.random.default_rng(0).normal(size=(50, 3)))
    cli.cluster("a.npy", *COSINE, "-o", "run.h5", k=2)
    assert np.linalg.norm(stored("run.h5", "centroids")[0], axis=1) == pytest.approx(1)


def test_a_sweep_uses_the_metric(cli):
    rays()
    report = cli.json("sweep", "a.npy", *COSINE, "-k", "2:6")
    assert report["suggested_k"] == 3
    assert report["runs"][1]["inertia"] == cli.cluster("a.npy", *COSINE, k=3)["inertia"]


def test_too_few_directions_are_an_error(cli):
    rays(range(300))
    assert "has no direction" in cli.error("cluster", "a.npy", *COSINE, "-k", 1)
    rays(range(298))
    assert "more than the 2 rows" in cli.error("cluster", "a.npy", *COSINE, "-k", 3)
