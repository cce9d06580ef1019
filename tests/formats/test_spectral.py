"""The step spectral."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

ROWS, SIDES = make_moons(3000, noise=0.06, random_state=1)
CLUSTER = "cluster", "moons.npy", "--prepare", "spectral:2", "-k", 2


def labels_of(name):
    with h5py.File(name) as file:
        return file["labels"][...]


@pytest.mark.parametrize("offset", [0, 1e9])
def test_new_rows_go_through_their_neighbours_among_the_runs_rows(cli, offset):
    np.save("moons.npy", ROWS[:2000] + offset)
    np.save("new.npy", ROWS[2000:] + offset)
    cli.json(*CLUSTER, "-o", "run.h5")
    assert cli.json("assign", "new.npy", "--model", "run.h5", "-o", "new.h5")["warnings"] == []
    np.save("far.npy", 100 * ROWS[2000:] + offset)
    (warning,) = cli.json("assign", "far.npy", "--model", "run.h5")["warnings"]
    assert "as far from their neighbours" in warning
    both = np.concatenate([labels_of("run.h5"), labels_of("new.h5")])
    assert adjusted_rand_score(SIDES, both) > 0.995
    cli.json("assign", "moons.npy", "--model", "run.h5", "-o", "same.h5")
    np.testing.assert_array_equal(labels_of("same.h5"), labels_of("run.h5"))

    np.save("moons.npy", ROWS[1:2001] + offset)
    assert "has changed" in cli.error("assign", "new.npy", "--model", "run.h5")
    assert "has changed" in cli.error("export", "run.h5", "--cluster", 0, "-o", "rows.h5")
    Path("moons.npy").unlink()
    message = cli.error("assign", "new.npy", "--model", "run.h5")
    assert "through their neighbours" in message and "moons.npy is not there" in message
    assert cli.json("export", "new.h5", "--cluster", 0, "-o", "rows.h5")["warnings"] == []


def test_the_rows_have_length_one_and_may_outnumber_the_columns(cli):
    np.save("moons.npy", ROWS)
    command = "cluster", "moons.npy", "--prepare", "standardize,spectral:5", "-k", 2, "-o"
    assert cli.json(*command, "run.h5")["columns"] == 5
    cli.json(*command, "again.h5", "--threads", 1)
    with h5py.File("run.h5") as file, h5py.File("again.h5") as again:
        vectors = file["model/steps/1/vectors"][...].reshape(-1, 5)
        assert file.attrs["content_hash"] == again.attrs["content_hash"]
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    cli.json("export", "run.h5", "--format", "centroids", "-o", "centroids.csv")
    assert "Eigenvector 5" in Path("centroids.csv").read_text()
    cli.json("cluster", "moons.npy", "--within", "run.h5:0", "-k", 2)


@pytest.mark.parametrize("columns", [50, 500])
def test_wide_groups_are_parted_as_by_plain_k_means(cli, columns):
    random = np.random.default_rng(2)
    groups = np.arange(2400) % 4
    np.save("wide.npy", random.normal(size=(2400, columns)) + 4.5 * np.eye(4, columns)[groups])
    cli.json("cluster", "wide.npy", "--prepare", "spectral:4", "-k", 4, "-o", "run.h5")
    assert adjusted_rand_score(groups, labels_of("run.h5")) > 0.9


def test_equal_rows_stay_equal_and_too_many_pieces_are_told(cli):
    np.save("few.npy", np.tile(ROWS[:4], (250, 1)))
    cli.json("cluster", "few.npy", "--prepare", "spectral:6", "-k", 6, "-o", "run.h5")
    assert (labels_of("run.h5").reshape(250, 4) == labels_of("run.h5")[:4]).all()
    (warning,) = cli.json("cluster", "few.npy", "--prepare", "spectral:3", "-k", 3)["warnings"]
    assert "4 groups that no neighbours join" in warning


def test_it_agrees_with_published_cell_types_as_leiden_does(cli, public):
    shutil.copy(public.parent / "cells/pbmc.h5ad", ".")
    steps = cli.json("preview", "pbmc.h5ad")["suggested"]["prepare"]
    with h5py.File("pbmc.h5ad") as file:
        k = len(file["obs/cell_type/categories"])
    cli.json("cluster", "pbmc.h5ad", "--prepare", f"{steps},spectral:{k}", "-k", k, "-o", "run.h5")
    assert cli.json("compare", "run.h5", "--annotation", "cell_type")["adjusted_rand_index"] >= 0.6


def test_what_it_cannot_do_is_said(cli):
    np.save("moons.npy", ROWS)
    np.save("few.npy", ROWS[:3])
    for steps, cause in ("spectral:2,unit", "the last one"), ("spectral:1", "from 2 to 256"):
        assert cause in cli.error("cluster", "moons.npy", "--prepare", steps, "-k", 2, status=2)
    assert "as many rows" in cli.error("cluster", "few.npy", "--prepare", "spectral:4", "-k", 2)
    assert cli.json("cluster", "few.npy", "--prepare", "spectral:3", "-k", 3)["inertia"] == 0
    assert "all rows in the memory" in cli.error(*CLUSTER, "--memory-limit", "10K")


def test_damaged_vectors_are_named(cli):
    np.save("moons.npy", ROWS)
    cli.json(*CLUSTER, "-o", "run.h5")
    with h5py.File("run.h5", "r+") as file:
        del file["model/steps/0/vectors"]
        file["model/steps/0/vectors"] = [0.0, 1.0]
    assert "'spectral' is damaged" in cli.error("assign", "moons.npy", "--model", "run.h5")
