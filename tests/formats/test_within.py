"""`--within` and `--rows`: the labels of some rows land on those rows of the source."""

import os

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile


def labels_of(file):
    with h5py.File(file) as run:
        return run["labels"][:]


def clustered_alone(cli, values, chosen, *recipe, k):
    """The labels that a file of just the chosen rows gets, spread over all rows."""
    np.save("alone.npy", values[chosen])
    cli.cluster("alone.npy", *recipe, "-o", "alone.h5", k=k)
    labels = np.full(len(values), -1)
    labels[chosen] = labels_of("alone.h5")
    return labels


@pytest.fixture
def values():
    """With gaps and rows of zeros."""
    values = np.random.default_rng(4).normal(size=(600, 5)).astype(np.float32)
    values[::17, 2] = np.nan
    values[3::29] = 0
    np.save("values.npy", values)
    return values


@pytest.mark.parametrize(
    "recipe", [(), ("--metric", "cosine"), ("--prepare", "standardize,pca:3", "--where", "#0>-1")]
)
def test_going_deeper_twice_equals_clustering_those_rows_alone(cli, values, recipe):
    cli.cluster("values.npy", *recipe, "-o", "0.h5", k=3)
    for depth, clusters in enumerate([[1], [0, 2]]):
        within = f"{depth}.h5:{','.join(map(str, clusters))}"
        report = cli.cluster(
            "values.npy", *recipe, "--within", within, "-o", f"{depth + 1}.h5", k=3
        )
        chosen = np.isin(labels_of(f"{depth}.h5"), clusters)
        expected = clustered_alone(cli, values, chosen, *recipe, k=3)
        assert np.array_equal(labels_of(f"{depth + 1}.h5"), expected)
        assert report["rows_filtered"] == (~chosen).sum()
    with h5py.File("2.h5") as run:
        assert np.array_equal(run["chosen_rows"][:], np.flatnonzero(chosen))
        assert run.attrs["within"] == "clusters 0,2 of 1.h5"

    cli.json("export", "2.h5", "-o", "labels.csv")
    cli.json("export", "2.h5", "-o", "labels.npy")
    cli.json("export", "2.h5", "-o", "rows.h5", "--cluster", 1)
    assert np.array_equal(pd.read_csv("labels.csv")["label"], expected)
    assert np.array_equal(np.load("labels.npy"), expected)
    with h5py.File("rows.h5") as rows:
        assert np.array_equal(rows["source_rows"][:], np.flatnonzero(expected == 1))
        assert np.array_equal(rows["values"][:], values[expected == 1])


def test_copies_of_the_source_have_the_sub_labels(cli, values):
    names = [f"r{row}" for row in range(600)]
    anndata.AnnData(values, obs=pd.DataFrame(index=names)).write_h5ad("cells.h5ad")
    pd.DataFrame(values, columns=list("abcde")).to_csv("table.csv", index=False)
    np.save("cube.npy", values.reshape(20, 30, 5))
    cli.cluster("values.npy", "-o", "run.h5", k=3)
    expected = clustered_alone(cli, values, labels_of("run.h5") == 2, k=4)
    for source, output in ("cells.h5ad", "o.h5ad"), ("table.csv", "o.csv"), ("cube.npy", "o.tif"):
        cli.cluster(source, "--within", "run.h5:2", "-o", "sub.h5", k=4)
        cli.json("export", "sub.h5", "-o", output)
    assert np.array_equal(anndata.read_h5ad("o.h5ad").obs["cluster"].cat.codes, expected)
    assert np.array_equal(pd.read_csv("o.csv")["cluster"], expected)
    assert np.array_equal(tifffile.imread("o.tif"), expected.reshape(20, 30))


def test_rows_come_as_numbers_as_a_mask_or_from_an_export(cli, values):
    cli.cluster("values.npy", "-o", "run.h5", k=3)
    chosen = labels_of("run.h5") == 0
    expected = clustered_alone(cli, values, chosen, k=2)
    np.save("numbers.npy", np.flatnonzero(chosen)[::-1])
    with h5py.File("a:b.h5", "w") as file:
        file["keep"] = chosen
    pd.DataFrame({"row": np.flatnonzero(chosen), "label": 0}).to_csv("rows.csv", index=False)
    cli.json("export", "run.h5", "-o", "export.h5", "--cluster", 0)
    cli.cluster("values.npy", "--within", "run.h5:0", "-o", "sub.h5", k=5)
    for rows in "numbers.npy", "a:b.h5:/keep", "rows.csv", "export.h5", "sub.h5":
        cli.cluster("values.npy", "--rows", rows, "-o", "out.h5", k=2)
        assert np.array_equal(labels_of("out.h5"), expected), rows


@pytest.mark.usefixtures("values")
def test_sweep_and_assign(cli):
    cli.cluster("values.npy", "-o", "run.h5", k=3)
    outside = labels_of("run.h5") != 1
    sweep = cli.json("sweep", "values.npy", "--within", "run.h5:1", "-k", "2:3")
    assert sweep["rows_left_out"] == outside.sum()
    cli.cluster("values.npy", "--within", "run.h5:1", "-o", "sub.h5", k=2)
    cli.json("assign", "values.npy", "--model", "sub.h5", "--within", "run.h5:1", "-o", "same.h5")
    assert np.array_equal(labels_of("same.h5"), labels_of("sub.h5"))
    # New rows are not confined to the numbers that the model's had.
    assert cli.json("assign", "values.npy", "--model", "sub.h5")["rows_filtered"] == 0


def test_bad_rows_are_explained(cli, values):
    cli.cluster("values.npy", "-o", "run.h5", k=3)

    def error(*flags, status=1):
        return cli.error("cluster", "values.npy", "-k", 2, *flags, status=status)

    assert "numbered 0 to 2" in error("--within", "run.h5:3")
    assert "such as run.h5:3" in error("--within", "run.h5", status=2)
    assert "such as run.h5:3" in error("--within", "run.h5:1,x", status=2)
    assert "names the rows" in error("--within", "run.h5:1", "-o", "run.h5")
    assert "No row of cluster 1 of run.h5" in error("--within", "run.h5:1", "--where", "#0>99")
    for rows, cause in (
        ([1, 600], "holds '600', which is no row"),
        ([1, 2.5], "holds '2.5'"),
        ([4, 7, 4], "lists row 4 twice"),
        ([0, 1, 1], "rows.npy of 3"),
        ([0] * 600, "There is no row in"),
        ([5], "more than the 1 row"),
    ):
        np.save("rows.npy", rows)
        assert cause in error("--rows", "rows.npy")
    np.save("values.npy", values[::-1])
    assert "has changed since the run" in error("--within", "run.h5:1")
    np.save("values.npy", values[:50])
    assert "It had 600 rows" in error("--within", "run.h5:1")


@pytest.mark.parametrize("rows", [("--within", "run.h5:1"), ("--rows", "run.h5")])
def test_other_data_with_an_old_date_is_a_changed_source(cli, values, rows):
    cli.cluster("values.npy", "-o", "run.h5", k=3)
    np.save("values.npy", values[::-1])
    os.utime("values.npy", (1e9, 1e9))
    assert "has changed since the run" in cli.error("cluster", "values.npy", "-k", 2, *rows)
