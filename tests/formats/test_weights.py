"""`--weights`, against scikit-learn's `sample_weight`."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans


@pytest.fixture
def rows():
    random = np.random.default_rng(2)
    values = random.normal(size=(500, 4)).astype(np.float32)
    weights = np.maximum(0, random.normal(1, 1, 500)).astype(np.float32)
    with h5py.File("data.h5", "w") as file:
        file["x"], file["w"], file["start"] = values, weights, values[:6]
    return values, weights


def read(file, path):
    with h5py.File(file) as run:
        return run[path][:]


def test_weights_from_any_place_match_scikit_learn(cli, rows):
    values, weights = rows
    theirs = KMeans(6, init=values[:6].astype(float), n_init=1, tol=0)
    theirs.fit(values.astype(float), sample_weight=weights)
    pd.DataFrame(values.astype(float)).add_prefix("c").assign(w=weights).to_csv(
        "t.csv", index=False
    )
    obs = pd.DataFrame({"w": weights}, index=[f"r{row}" for row in range(500)])
    anndata.AnnData(values, obs=obs).write_h5ad("cells.h5ad")
    start = "--centroids", "data.h5:/start", "--tolerance", 0, "-o", "run.h5"
    for source in (
        ("data.h5", "--dataset", "/x", "--weights", "/w"),
        ("t.csv", "--weights", "w"),
        ("cells.h5ad", "--weights", "w"),
    ):
        report = cli.cluster(*source, *start, k=6)
        assert report["columns"] == 4
        assert report["inertia"] == pytest.approx(theirs.inertia_, rel=1e-6)
        assert np.array_equal(read("run.h5", "labels"), theirs.labels_)
        assert np.allclose(read("run.h5", "centroids"), theirs.cluster_centers_, atol=1e-6)
        assert np.array_equal(read("run.h5", "counts"), np.bincount(theirs.labels_))


def test_a_weighted_run_exports_and_labels_rows_without_weights(cli, rows):
    cli.cluster("data.h5", "--dataset", "/x", "--weights", "/w", "-o", "run.h5", k=5)
    np.save("new.npy", rows[0])
    cli.json("assign", "new.npy", "--model", "run.h5", "-o", "new.h5")
    cli.json("export", "run.h5", "-o", "labels.csv")
    assert np.array_equal(read("new.h5", "labels"), read("run.h5", "labels"))
    assert np.array_equal(pd.read_csv("labels.csv")["label"], read("run.h5", "labels"))
    with h5py.File("data.h5", "r+") as file:
        file["w"][0] += 1
    assert "changed" in cli.error("export", "run.h5", "-o", "rows.h5", "--cluster", 0)


def test_rows_left_out_keep_the_weights_in_step(cli, rows):
    values, weights = rows
    kept = values[:, 0] > 0
    with h5py.File("kept.h5", "w") as file:
        file["x"], file["w"] = values[kept], weights[kept]
    flags = "--dataset", "/x", "--weights", "/w"
    assert (
        cli.cluster("data.h5", *flags, "--where", "#0>0", k=4)["inertia"]
        == cli.cluster("kept.h5", *flags, k=4)["inertia"]
    )


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -2, 1], "row 1 of"),
        ([1, -2, 1], "has the weight -2"),
        ([1, np.nan, 1], "has no weight"),
        ([1, 1e300, 1], "has the weight 1e+300"),
        ([0, 0, 0], "has the weight 0"),
        ([0, 0, 1], "more than the 1 row with a weight above 0"),
        ([1, 1], "needs one value for each of its 3 rows"),
    ],
)
def test_bad_weights_are_refused(cli, weights, cause):
    with h5py.File("data.h5", "w") as file:
        file["x"], file["w"] = np.eye(3), np.array(weights, float)
    assert cause in cli.error("cluster", "data.h5", "--dataset", "/x", "-k", 2, "--weights", "/w")


def test_weights_that_are_not_there_are_refused(cli):
    pd.DataFrame({"a": [1, 2], "weight": [1, 1], "name": ["x", "y"]}).to_csv("t.csv", index=False)
    for name, cause in ("wieght", "weight"), ("name", "is text"), ("/w", "is one matrix"):
        assert cause in cli.error("cluster", "t.csv", "-k", 1, "--weights", name)


def test_a_sweep_tries_the_stability_with_the_weights(cli):
    # Without weights, the two near groups would share a cluster. With them, the light one joins.
    group = np.arange(300) % 3
    noise = np.random.default_rng(0).normal(0, 0.1, (300, 2))
    with h5py.File("data.h5", "w") as file:
        file["x"] = np.array([[0, 0], [10, 0], [30, 0]])[group] + noise
        file["w"] = np.array([100, 100, 0.01])[group]
    swept = cli.json("sweep", "data.h5", "--dataset", "/x", "--weights", "/w", "-k", 2)
    assert swept["runs"][0]["stability"] == 1
