"""The sample run files that have every part of a recipe."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal

SAMPLE = Path(__file__).parents[1] / "core/io/prepared-format-1.h5"


def write_counts():
    """The table that the sample was made from, which must never change."""
    row = np.arange(60)
    table = pd.DataFrame({"name": [f"cell {each}" for each in row], "mass": 1 + row % 4})
    for gene in range(8):
        table[f"g{gene}"] = row * (gene + 2) % 7 + 20.0 * (row % 3 == gene % 3)
    table.loc[5, "g1"] = np.nan
    table.to_csv("counts.csv", index=False)


def test_it_labels_its_rows_as_it_did(cli):
    write_counts()
    with h5py.File(SAMPLE) as file:
        labels = file["labels"][:]
    assert np.bincount(labels + 1).tolist() == [15, 15, 15, 15]
    cli.json("assign", "counts.csv", "--model", SAMPLE, "--where", "mass<4", "-o", "labels.npy")
    assert_array_equal(np.load("labels.npy"), labels)


def test_it_is_written_again_whole_from_its_source(cli):
    write_counts()
    report = cli.json("export", SAMPLE, "--source", "counts.csv", "-o", "again.h5")
    assert report["warnings"] == []
    cli.json("export", SAMPLE, "--source", "counts.csv", "--cluster", 0, "-o", "rows.h5")
    with h5py.File(SAMPLE) as old, h5py.File("again.h5") as new:
        paths = []
        old.visit(paths.append)
        for path in paths:
            if isinstance(old[path], h5py.Dataset) and path != "means":
                assert_array_equal(new[path], old[path], err_msg=path)
        clustered = old["model/columns"][:]
        assert_array_equal(new["means"][:, clustered], old["means"][:, clustered])
        assert np.isnan(np.delete(new["means"], clustered, axis=1)).all()
        for name in "prepare", "columns", "where", "missing", "metric", "weights", "restarts":
            assert new.attrs[name] == old.attrs[name]


MAPPED_SAMPLE = SAMPLE.with_name("mapped-format-2.h5")


def write_batches():
    """The table that the sample with a map was made from, which must never change."""
    row = np.arange(120)
    table = pd.DataFrame({"batch": np.where(row < 60, "first", "second")})
    for gene in range(12):
        table[f"g{gene}"] = row * row * (gene + 2) % 11 + 30 * (row % 3 == gene % 3) + row // 60
    table.to_csv("batches.csv", index=False)


def test_the_steps_and_the_map_of_format_2_open_whole(cli):
    write_batches()
    shutil.copy(MAPPED_SAMPLE, "run.h5")
    cli.json("assign", "batches.csv", "--model", "run.h5", "-o", "labels.npy")
    cli.json("export", "run.h5", "--source", "batches.csv", "-o", "again.h5")
    with h5py.File("run.h5") as old, h5py.File("again.h5") as new:
        assert old.attrs["prepare"] == "normalize,log1p,hvg:9,pca:4,harmony:batch,spectral:3"
        assert np.bincount(old["labels"]).tolist() == [21, 47, 52]
        assert_array_equal(np.load("labels.npy"), old["labels"])
        paths = []
        old.visit(paths.append)
        assert any(path.startswith("map") for path in paths)
        for path in paths:
            if isinstance(old[path], h5py.Dataset):
                assert_array_equal(new[path], old[path], err_msg=path)
