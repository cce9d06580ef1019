"""lloydscope-cli knn."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

ROWS = np.random.default_rng(1).normal(size=(1500, 12)).astype("f4")


def read(name="knn.h5"):
    with h5py.File(name) as file:
        return file["indices"][...], file["distances"][...]


def expected(queries, rows, count):
    distances = cdist(rows if queries is None else queries, rows)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return order, np.take_along_axis(distances, order, 1)


@pytest.mark.parametrize("count", [1, 16, 256])
def test_each_row_gets_its_nearest_other_rows(cli, count):
    np.save("rows.npy", ROWS)
    report = cli.json("knn", "rows.npy", "-n", count, "-o", "knn.h5")
    assert (report["neighbours"], report["queries"]) == (count, 1500)
    (indices, distances), wanted = read(), expected(None, ROWS, count)
    assert (indices.dtype, distances.dtype) == ("i8", "f8")
    np.testing.assert_array_equal(indices, wanted[0])
    np.testing.assert_allclose(distances, wanted[1], rtol=1e-14)
    cli.json("knn", "rows.npy", "-n", count, "-o", "knn.h5", "--engine", "reference")
    assert read()[1].tobytes() == distances.tobytes()


def test_rows_left_out_have_no_neighbours_and_are_nobodys(cli):
    rows = ROWS.copy()
    rows[[0, 700], 3] = np.nan
    np.save("rows.npy", rows)
    cli.json("knn", "rows.npy", "-n", 3, "-o", "knn.h5")
    (indices, distances), kept = read(), np.flatnonzero(~np.isnan(rows[:, 3]))
    assert (indices[[0, 700]] == -1).all() and np.isnan(distances[[0, 700]]).all()
    np.testing.assert_array_equal(indices[kept], kept[expected(None, rows[kept], 3)[0]])


def test_queries_are_matched_by_name_and_prepared_as_the_rows(cli):
    rows = pd.DataFrame(ROWS[:1000, :3] * [1, 100, 5], columns=list("abc"))
    queries = pd.DataFrame(ROWS[1000:, :3] * [2, 50, 5], columns=list("abc"))
    rows.to_csv("rows.csv", index=False)
    queries[list("cab")].to_csv("new.csv", index=False)
    cli.json("knn", "rows.csv", "--queries", "new.csv", "--prepare", "standardize", "-o", "knn.h5")
    scaled = [(table - rows.mean()) / rows.std(ddof=0) for table in (queries, rows)]
    np.testing.assert_allclose(read()[1], expected(*scaled, 15)[1], atol=1e-5)


def test_cosine_goes_by_direction(cli):
    np.save("rows.npy", ROWS * np.arange(1, 1501, dtype="f4")[:, None])
    cli.json("knn", "rows.npy", "--metric", "cosine", "-n", 2, "-o", "knn.h5")
    unit = ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True)
    np.testing.assert_allclose(read()[1], expected(None, unit, 2)[1], atol=1e-6)


def test_what_cannot_work_is_refused_and_nothing_is_lost(cli):
    for name in "rows.h5", "new.h5", "other.h5":
        with h5py.File(name, "w") as file:
            file["x"] = ROWS[:10]
    assert "from 1 to 256" in cli.error("knn", "rows.h5", "-n", 257, "-o", "o.h5", status=2)
    assert "at most 9 neighbours" in cli.error("knn", "rows.h5", "-o", "o.h5")
    command = "knn", "rows.h5", "-n", 2, "--queries", "new.h5", "-o"
    assert "End its name in .h5" in cli.error(*command, "o.csv")
    assert "--force" in cli.error(*command, "other.h5")
    for name in "rows.h5", "new.h5":
        cli.error(*command, name, "--force")
        with h5py.File(name) as file:
            assert list(file) == ["x"]
