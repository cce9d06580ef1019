"""Compound datasets, and the datasets of a group as columns."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import tables
from numpy.testing import assert_array_equal


def save(**datasets):
    with h5py.File("data.h5", "w") as file:
        for name, values in datasets.items():
            file[name] = values
    return "data.h5"


def test_a_compound_of_every_kind_of_member(cli):
    colour = h5py.enum_dtype({"red": 7, "green": -2}, basetype=">i2")
    record = np.dtype(
        [
            ("flag", "?"),
            ("half", "f2"),
            ("name", "S5"),
            ("big", ">i8"),
            ("at", [("x", "f4"), ("y", "g")]),
            ("remark", h5py.string_dtype()),
            ("grid", "u1", (2, 2)),
            ("colour", colour),
            ("wave", "c8"),
            ("hits", h5py.vlen_dtype("i4")),
            ("ends", [("t", "i1")], (2,)),
        ],
    )
    hits = np.array([1, 2], "i4")
    offsets = [2 * record.fields[name][1] + 3 for name in record.names]
    formats = [record[name] for name in record.names]
    padded = np.dtype({"names": record.names, "formats": formats, "offsets": offsets})
    rows = [
        (True, 0.5, b"abcde", -3, (1, 2), "é", [[1, 2], [3, 4]], 7, 1j, hits, [(5,), (6,)]),
        (False, 1.5, b"\xe9", 2**40, (3, 4), "", [[5, 6], [7, 8]], -2, 0, hits, [(7,), (8,)]),
    ]
    seen = cli.preview(save(t=np.array(rows, padded)))
    grid = ["grid[0][0]", "grid[0][1]", "grid[1][0]", "grid[1][1]"]
    names = ["flag", "half", "big", "at.x", "at.y", *grid, "ends[0].t", "ends[1].t"]
    assert seen["column_names"] == names
    assert_array_equal(
        seen.values,
        [[1, 0.5, -3, 1, 2, 1, 2, 3, 4, 5, 6], [0, 1.5, 2**40, 3, 4, 5, 6, 7, 8, 7, 8]],
    )
    assert seen.annotations == {
        "name": ["abcde", r"\xE9"],
        "remark": ["é", None],
        "colour": ["red", "green"],
    }
    assert seen["subject"] == "table"
    assert "'wave' (complex) and 'hits' (ragged)" in cli.run("preview", "data.h5").stderr


@pytest.mark.parametrize("shape", [(60_000,), (1, 60_000), (20, 30, 100)])
def test_chunked_records_in_any_number_of_axes(cli, shape):
    records = np.zeros(60_000, [("a", "i4"), ("b", "f8", (3,))])
    records["a"] = np.arange(60_000)
    records["b"] = np.random.default_rng(0).normal(size=(60_000, 3))
    with h5py.File("data.h5", "w") as file:
        file.create_dataset("t", data=records.reshape(shape), compression="gzip")
    assert_array_equal(cli.preview("data.h5").values, np.c_[records["a"], records["b"]])


def test_a_pytables_table(cli):
    description = {
        "on": tables.BoolCol(pos=0),
        "x": tables.Float32Col(pos=1),
        "kind": tables.EnumCol(["a", "b"], "a", "uint8", pos=2),
    }
    with tables.open_file("data.h5", "w") as file:
        table = file.create_table("/", "t", description, filters=tables.Filters(5, "blosc"))
        table.append([(True, 1.5, 1), (False, 2.5, 0)])
        table.cols.x.create_index()
    seen = cli.preview("data.h5")
    assert_array_equal(seen.values, [[1, 1.5], [0, 2.5]])
    assert seen.annotations == {"kind": ["b", "a"]}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones((3, 2), "c16"), "holds complex numbers"),
        (np.zeros(3, [("a", "S2")]), "without numbers"),
        (np.zeros(0, [("a", "f4")]), "is empty"),
        (np.zeros((), [("a", "f4")]), "single record"),
    ],
)
def test_records_that_are_no_table(cli, values, cause):
    assert cause in cli.error("preview", save(t=values), "--dataset", "t")


def test_equal_vectors_are_the_obvious_table(cli):
    file = save(x=[1.0, 2, 3], n=[4, 5, 6], label=["a", "b", "c"], edges=[0, 1], scalar=3)
    seen = cli.preview(file)
    assert (seen["dataset"], seen["column_names"]) == ("/", ["n", "x"])
    assert_array_equal(seen.values, [[4, 1], [5, 2], [6, 3]])
    assert seen.annotations == {"label": ["a", "b", "c"]}
    assert "'edges' has 2 rows" in cli.run("preview", file).stderr


def test_a_group_does_not_rival_its_matrix(cli):
    file = save(points=np.ones((5, 2)), labels=np.arange(5))
    assert cli.preview(file)["dataset"] == "/points"
    whole = cli.preview(file, "--dataset", "/")
    assert whole["column_names"] == ["labels", "points[0]", "points[1]"]


def test_named_members_keep_their_order(cli):
    file = save(**{"g/a": [1, 2], "g/b": [[3, 4], [5, 6]], "g/c": [7, 8], "g/long": [1, 2, 3]})
    seen = cli.preview(file, "--dataset", "g/c", "--dataset", "g/b")
    assert_array_equal(seen.values, [[7, 3, 4], [8, 5, 6]])
    message = cli.error("preview", file, "--dataset", "g/a", "--dataset", "g/long")
    assert "'a' has 2 rows, but 'long' has 3" in message
    assert "'z' is missing" in cli.error("preview", file, "--dataset", "g/a", "--dataset", "g/z")


def test_members_are_read_as_their_format_says(cli):
    with netCDF4.Dataset("data.nc", "w") as file:
        file.createDimension("station", 3)
        packed = file.createVariable("packed", "i2", "station", fill_value=-1)
        packed.scale_factor = 0.5
        packed[:] = np.ma.array([1, 2, 3], mask=[0, 0, 1])
        file.createVariable("plain", "f4", "station")[:] = [4, 5, 6]
    seen = cli.preview("data.nc", "--dataset", "/")
    assert_array_equal(seen.values, [[1, 4], [2, 5], [np.nan, 6]])


def test_a_huge_group_is_combined_only_when_opened(cli):
    file = save(**{f"g/{index:04}": [index, 1] for index in range(1200)})
    assert cli.entries(file)["/g"]["rows"] == 0
    assert_array_equal(cli.preview(file, "--dataset", "g").values[0], np.arange(1200))


def test_large_identifiers_keep_their_digits(cli):
    ids = [(2**53 + 1, 2**64 - 1, 0.1), (5, 6, 7)]
    file = save(t=np.array(ids, [("signed", "i8"), ("unsigned", "u8"), ("x", "f4")]))
    cli.cluster(file, "--columns", "x", "-o", "run.h5")
    cli.json("export", "run.h5", "--format", "table", "-o", "table.csv")
    assert f"{2**53 + 1},{2**64 - 1},0.1" in Path("table.csv").read_text()
