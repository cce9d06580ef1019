"""Narrow types give the result of float32, and rows that float32 would merge stay apart."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

TEXTBOOK = "--init", "kmeans++"  # Its format depends on the precision alone.
SAMPLE = Path(__file__).parents[1] / "core/io/float64-format-2.h5"
GROUPS = np.arange(600) % 6


def stored(file):
    with h5py.File(file) as run:
        parts = {name: run[name][:] for name in ("labels", "model/centroids", "distances")}
        return parts | {name: run.attrs[name] for name in ("content_hash", "format_version")}


def assert_same(one, other):
    for name, value in stored(one).items():
        assert_array_equal(value, stored(other)[name], err_msg=name)


def survey():
    """Two sites 600 km apart, with three markers 0.3 m apart at each. The sample has these rows."""
    row = np.arange(600)
    north = 5_400_000 + 600_000 * (GROUPS // 3) + 0.3 * (GROUPS % 3) + (row * 7 % 41) / 1000
    return np.column_stack([400_000 + (row * 11 % 37) / 1000, north])


@pytest.mark.parametrize("dtype", ["float16", "uint8", "int8"])
@pytest.mark.parametrize("options", [(), ("--where", "total>500"), ("--memory-limit", "40k")])
def test_a_narrow_type_gives_the_bits_of_a_float32_copy(cli, dtype, options):
    values = (np.random.default_rng(0).random((3000, 21)) * 100 - (dtype == "int8")).astype(dtype)
    if dtype == "float16":
        values[17, 3], values[18, 4], values[19, 5] = np.nan, -0.0, 6e-8
    np.save("narrow.npy", values)
    np.save("wide.npy", values.astype("float32"))
    for name in "narrow", "wide":
        cli.cluster(f"{name}.npy", *options, "-o", f"{name}.h5", k=7)
    assert_same("narrow.h5", "wide.h5")


def test_ordinary_float64_data_stays_float32(cli):
    random = np.random.default_rng(0)
    for values in (
        random.normal(size=(5000, 1)),
        np.append(random.normal(293.15, 0.5, 5000), 0),
        random.integers(0, 30, (5000, 2)) * 0.1 + random.integers(0, 3, (5000, 2)) * 0.1,
        1_700_000_000_000 + 20_000 * GROUPS + np.arange(600),
        # Near rows that no clustering of the whole would part.
        1 / (1 + np.exp(random.normal(0, 12, 5000))),
        np.append(random.random(30), [0.5 + 1e-9, 0.5 + 2e-9]),
        np.column_stack([np.where(GROUPS > 0, 0.1, 99_999_999), random.normal(size=600)]),
    ):
        np.save("rows.npy", values)
        assert cli.cluster("rows.npy", *TEXTBOOK, "-o", "run.h5", k=3)["engine"] == "cpu"
        assert stored("run.h5")["format_version"] == 1
        assert stored("run.h5")["model/centroids"].dtype == np.float32


@pytest.mark.parametrize("layout", ["npy", "csv", "tall chunks"])
def test_rows_that_float32_would_merge_are_clustered_in_float64(cli, layout):
    rows = survey()
    source = {"npy": "rows.npy", "csv": "rows.csv", "tall chunks": "rows.h5"}[layout]
    np.save("rows.npy", rows)
    np.savetxt("rows.csv", rows, fmt="%.17g", delimiter=",")
    with h5py.File("rows.h5", "w") as file:
        file.create_dataset("X", data=rows, chunks=(600, 1), compression="gzip")
    cli.cluster(source, *TEXTBOOK, "-o", "run.h5", k=6)
    assert stored("run.h5")["format_version"] == 2
    report = cli.cluster(source, "-o", "run.h5", k=6)
    assert any("float64" in warning for warning in report["warnings"])
    with h5py.File("run.h5") as run:
        labels, centroids = run["labels"][:], run["centroids"][:]
        assert run.attrs["format_version"] == 2
        assert adjusted_rand_score(GROUPS, labels) == 1
        means = [rows[labels == cluster].mean(axis=0) for cluster in range(6)]
        assert_allclose(centroids, means, rtol=0, atol=1e-7)
        distances = np.linalg.norm(rows - centroids[labels], axis=1)
        assert_allclose(run["distances"], distances, atol=1e-7)


def test_many_pairs_and_a_small_group_are_kept_apart(cli):
    pairs = 1_700_000_000_000 + np.repeat(np.arange(500), 2) * 10**7 + np.arange(1000) % 2 * 20
    few = np.append(np.zeros(29_400), 1_700_000_000_000 + 20_000 * (GROUPS % 3) + np.arange(600))
    for values, k in (pairs, 1000), (few, 4):
        np.save("rows.npy", values)
        cli.cluster("rows.npy", "-o", "run.h5", k=k)
        labels = stored("run.h5")["labels"]
        assert len(set(labels)) == k
    assert adjusted_rand_score(GROUPS % 3, labels[-600:]) == 1


def test_float64_keeps_its_bits_when_streamed_shared_and_assigned(cli):
    np.save("rows.npy", survey())
    line = "cluster", "rows.npy", "-k", 6, "--refine", "-o"
    cli.json(*line, "held.h5")
    cli.json(*line, "streamed.h5", "--memory-limit", "4k")
    assert cli.run(*line, "shared.h5", ranks=2).returncode == 0
    cli.json("assign", "rows.npy", "--model", "held.h5", "-o", "assigned.h5")
    cli.json("export", "held.h5", "-o", "exported.h5")
    for other in "streamed", "shared", "assigned", "exported":
        assert_same("held.h5", f"{other}.h5")


@pytest.mark.parametrize("source", ["rows.npy", "rows.h5", "masked.h5", "rows.csv"])
@pytest.mark.parametrize("stray", [[], [0], [-(2**63), 2**63 - 1]])
def test_integers_beyond_float64_are_shifted_exactly(cli, source, stray):
    values = np.append(2**60 + 50 * (GROUPS % 3), np.array(stray, dtype=np.int64))
    np.save("rows.npy", values)
    pd.DataFrame({"t": values}).to_csv("rows.csv", index=False)
    with h5py.File("rows.h5", "w") as file:
        file.create_dataset("X", data=values, compression="gzip")
    with h5py.File("masked.h5", "w") as file:
        file.create_dataset("X", data=values).attrs["_FillValue"] = np.int64(-1)
    k = 3 + len(stray)
    cli.cluster(source, "-o", "held.h5", k=k)
    cli.cluster(source, "--memory-limit", "2k", "-o", "streamed.h5", k=k)
    assert adjusted_rand_score(GROUPS % 3, stored("held.h5")["labels"][:600]) == 1
    assert_same("held.h5", "streamed.h5")
    assert cli.json("export", "held.h5", "--cluster", 0, "-o", "part.h5")["warnings"] == []


def test_the_sample_of_format_2_opens_whole(cli):
    np.save("rows.npy", survey())
    assert cli.json("export", SAMPLE, "--source", "rows.npy", "-o", "again.h5")["warnings"] == []
    cli.json("assign", "rows.npy", "--model", SAMPLE, "-o", "assigned.h5")
    assert_same(SAMPLE, "assigned.h5")
    with h5py.File(SAMPLE) as old, h5py.File("again.h5") as new:
        assert old.attrs["format_version"] == new.attrs["format_version"] == 2
        paths = []
        old.visit(paths.append)
        for path in paths:
            if isinstance(old[path], h5py.Dataset):
                assert_array_equal(new[path], old[path], err_msg=path)
