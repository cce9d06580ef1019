"""Above 131,072 rows, steps are summed in lanes and pca is fitted to a sample."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pytest
import scipy.sparse

ROWS = 140_000
RECIPE = "--prepare", "normalize,log1p,top:12,standardize,clip:10,pca:4"
SHORT = "-k", 3, "--init", "first", "--max-iterations", 2


def write_counts(scale=1):
    random = np.random.default_rng(0)
    levels = random.lognormal(-1, 1, (5, 16))
    counts = scale * random.poisson(levels[random.integers(0, 5, ROWS)]).astype(np.float64)
    with h5py.File("data.h5", "w") as file:
        file["dense"] = counts
        anndata.io.write_elem(file, "csc", scipy.sparse.csc_matrix(counts))
        anndata.io.write_elem(file, "csr", scipy.sparse.csr_matrix(counts))
        packed = {"compression": "gzip"}
        anndata.io.write_elem(file, "gzip", scipy.sparse.csr_matrix(counts), dataset_kwargs=packed)
    return counts


def clustered(cli, dataset, *flags):
    Path("run.h5").unlink(missing_ok=True)
    cli.json("cluster", "data.h5", "--dataset", dataset, *SHORT, *flags, "-o", "run.h5")
    with h5py.File("run.h5") as run:
        return run.attrs["content_hash"], run["centroids"][:].tobytes(), run["labels"][:].tobytes()


# Held values take 16, 32 or 64 bits, whichever loses nothing.
@pytest.mark.parametrize("scale", [1, 70_000.5, 0.1])
def test_the_bits_depend_on_neither_storage_nor_threads(cli, scale):
    write_counts(scale)
    expected = clustered(cli, "/dense", *RECIPE, "--threads", 1)
    for dataset in "/dense", "/csc", "/csr", "/gzip":
        assert clustered(cli, dataset, *RECIPE) == expected, dataset
    assert clustered(cli, "/csr", *RECIPE, "--memory-limit", "1M") == expected


def test_moments_summed_in_lanes_are_those_of_all_rows(cli):
    counts = write_counts()
    flags = "data.h5", "--dataset", "/csr", "--prepare", "standardize"
    report = cli.cluster(*flags, "-o", "run.h5")
    assert report["inertia"] == pytest.approx(counts.size, rel=1e-6)
    with h5py.File("run.h5") as run:
        assert run["centroids"][0] == pytest.approx(0, abs=1e-6)


def test_a_sampled_pca_keeps_the_variance_of_a_whole_one(cli):
    counts = write_counts()
    whole = np.linalg.eigvalsh(np.cov(counts.T, bias=True))[-3:].sum()
    report = cli.cluster("data.h5", "--dataset", "/csr", "--prepare", "pca:3")
    assert whole * 0.9999 < report["inertia"] / ROWS <= whole * 1.000001


def test_pca_keeps_the_component_of_a_few_far_rows(cli):
    values = np.random.default_rng(2).normal(size=(2_000_000, 3)).astype(np.float32)
    values[:, 0] = 0
    values[[5, 777_777], 0] = 1e5
    np.save("rare.npy", values)
    report = cli.cluster("rare.npy", "--prepare", "pca:1")
    assert report["inertia"] == pytest.approx(2e10, rel=1e-4)


def test_assign_gives_the_labels_of_the_run(cli):
    write_counts()
    labels = clustered(cli, "/gzip", *RECIPE)[2]
    cli.json("assign", "data.h5", "--dataset", "/dense", "--model", "run.h5", "-o", "again.h5")
    with h5py.File("again.h5") as again:
        assert again["labels"][:].tobytes() == labels


def test_h5py_reads_distances_whose_low_bytes_are_not_deflated(cli):
    values = np.random.default_rng(1).normal(size=(3 * ROWS, 2)).astype(np.float32)
    np.save("noise.npy", values)
    cli.json("cluster", "noise.npy", *SHORT, "-o", "run.h5")
    with h5py.File("run.h5") as run:
        expected = np.linalg.norm(values - run["centroids"][:][run["labels"][:]], axis=1)
        np.testing.assert_allclose(run["distances"][:], expected, rtol=1e-5, atol=1e-6)
