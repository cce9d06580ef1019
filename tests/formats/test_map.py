"""lloydscope-cli map, and the map in run files and exports."""

import re
import signal
import subprocess
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

DIGITS, TYPES = load_digits(return_X_y=True)
PLAIN = "--prepare", "none"


def nearest(rows):
    return NearestNeighbors(n_neighbors=15).fit(rows).kneighbors(return_distance=False)


def write_cells(**obsm):
    rows = DIGITS[:400].astype("f4")
    rows[5, 0] = np.nan
    names = pd.DataFrame(index=[f"=cell {row}" for row in range(400)])
    anndata.AnnData(rows, obs=names, obsm=obsm).write_h5ad("cells.h5ad")


def test_the_digits_are_mapped_as_well_as_by_umap_learn(cli):
    # umap-learn 0.5 keeps 0.535 of the neighbours, and 0.987 of the votes are right.
    np.save("digits.npy", DIGITS)
    report = cli.json("map", "digits.npy", *PLAIN, "-o", "map.npy")
    assert (report["neighbours"], report["min_distance"], report["note"]) == (15, 0.1, None)
    points = np.load("map.npy")
    assert (points.shape, points.dtype) == ((1797, 2), "f4")
    lists = nearest(points)
    assert (lists[:, :, None] == nearest(DIGITS)[:, None, :]).any(2).mean() > 0.525
    assert np.mean([np.bincount(own).argmax() for own in TYPES[lists]] == TYPES) > 0.977


def test_the_seed_and_the_settings_decide_the_map_and_the_threads_do_not(cli):
    np.save("digits.npy", DIGITS[:600])

    def made(*flags):
        cli.json("map", "digits.npy", *PLAIN, "-o", "map.npy", *flags)
        return np.load("map.npy")

    def packing(points):
        return np.median(NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[0])

    usual = made()
    assert made("--threads", 1).tobytes() == usual.tobytes()
    assert (made("--seed", 1) != usual).all() and (made("-n", 40) != usual).all()
    assert packing(made("--min-distance", 0.8)) > 2 * packing(usual)
    assert made("--dimensions", 3).shape == (600, 3)


def test_every_export_has_the_same_map_with_gaps_for_rows_left_out(cli):
    write_cells()
    cli.json("map", "cells.h5ad", *PLAIN, "-o", "map.npy")
    points = np.load("map.npy")
    assert np.flatnonzero(np.isnan(points).any(1)).tolist() == [5]
    cli.json("map", "cells.h5ad", *PLAIN, "-o", "map.csv")
    table = pd.read_csv("map.csv")
    assert list(table) == ["name", "x", "y", "row"] and table["name"][1] == "'=cell 1"
    np.testing.assert_array_equal(table[["x", "y"]].astype("f4"), points)

    cli.json("cluster", "cells.h5ad", *PLAIN, "-k", 5, "--map", "-o", "run.h5")
    with h5py.File("run.h5") as file:
        np.testing.assert_array_equal(file["map/coordinates"], points)
        labels = file["labels"][...]
    cli.json("export", "run.h5", "-o", "out.h5ad")
    np.testing.assert_array_equal(anndata.read_h5ad("out.h5ad").obsm["X_umap"], points)

    Path("cells.h5ad").unlink()
    cli.json("export", "run.h5", "--format", "map", "-o", "map.csv")
    table = pd.read_csv("map.csv")
    np.testing.assert_array_equal(table[["x", "y"]].astype("f4"), points)
    np.testing.assert_array_equal(table["label"], labels)
    cli.json("export", "run.h5", "-o", "map.vtp")
    header, values = Path("map.vtp").read_bytes().split(b'encoding="raw">\n_')
    offset = int(re.search(rb'Name="Points".*?offset="(\d+)"', header)[1])
    stored = np.frombuffer(values, "f8", 399 * 3, offset + 8).reshape(399, 3)
    np.testing.assert_array_equal(stored[:, :2], np.delete(points, 5, 0))


def test_a_run_has_no_map_unless_asked_and_a_map_in_the_source_stays(cli):
    own = np.ones((400, 2))
    write_cells(X_umap=own)
    cli.json("cluster", "cells.h5ad", *PLAIN, "-k", 5, "-o", "run.h5")
    cli.json("export", "run.h5", "-o", "out.h5ad")
    assert list(anndata.read_h5ad("out.h5ad").obsm) == ["X_umap"]
    (warning,) = cli.json("export", "run.h5", "--map", "-o", "out.h5ad")["warnings"]
    assert "'X_umap_2'" in warning
    obsm = anndata.read_h5ad("out.h5ad").obsm
    assert (obsm["X_umap"] == own).all() and np.nanstd(obsm["X_umap_2"]) > 1
    assert "holds no map" in cli.error("export", "run.h5", "--map", "-o", "labels.csv")


def test_rows_that_stream_get_no_map_and_no_run(cli):
    np.save("digits.npy", DIGITS)
    command = "cluster", "digits.npy", *PLAIN, "-k", 3, "--memory-limit", "100K"
    for flags in ("--map", "-o", "run.h5"), ("--format", "map", "-o", "map.csv"):
        message = cli.error(*command, *flags)
        assert "needs all rows in the memory" in message and "iteration 1" not in message


def test_an_interrupt_ends_the_map_and_keeps_the_run(cli):
    np.save("rows.npy", np.random.default_rng(1).normal(size=(300_000, 30)).astype("f4"))
    command = cli.command("cluster", "rows.npy", "-k", 2, "--quick", "--map", "-o", "run.h5")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("iteration 1"))
        process.send_signal(signal.SIGINT)
        assert "lacks the map" in process.stderr.read()
    with h5py.File("run.h5") as file:
        assert "map" not in file and file["labels"].shape == (300_000,)


def test_a_damaged_map_is_named(cli):
    write_cells()
    cli.json("cluster", "cells.h5ad", *PLAIN, "-k", 5, "--map", "-o", "run.h5")
    with h5py.File("run.h5", "r+") as file:
        file["map/coordinates"][7] = np.inf
    assert "/map/coordinates" in cli.error("export", "run.h5", "-o", "labels.csv")


@pytest.mark.parametrize(
    ("flag", "value"),
    [("--neighbours", 1), ("--min-distance", 1.5), ("--min-distance", "nan"), ("--dimensions", 4)],
)
def test_a_bad_setting_is_named(cli, flag, value):
    assert flag in cli.error("map", "absent.npy", flag, value, "-o", "map.npy", status=2)
