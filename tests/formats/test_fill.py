"""What was never written, and a dataset's own fill value, in every layout."""

from pathlib import Path

import anndata
import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

NAN = np.nan
VALUES = np.arange(1.0, 121).reshape(40, 3)


def until(row, values=VALUES):
    return np.where(np.arange(len(values))[:, None] < row, values, NAN)


def array(file, written, name="X", dtype="f4", **options):
    dataset = file.create_dataset(name, VALUES.shape, dtype, **options)
    dataset[:written] = VALUES[:written]
    return dataset


def records(file, written, fillvalue=None, text="S4", **options):
    kind = np.dtype([("a", "i2"), ("name", text), ("b", "f8", 2)])
    if fillvalue is not None:
        options["fillvalue"] = np.array((fillvalue, b"", fillvalue), kind)
    rows = [(row[0], b"x", row[1:]) for row in VALUES[:written]]
    file.create_dataset("X", (40,), kind, **options)[:written] = np.array(rows, kind)


def group(file, written, **options):
    for index, kind in enumerate(["i8", "f4", "u2"]):
        file.create_dataset(f"X/{index}", (40,), kind, **options)[:written] = VALUES[
            :written, index
        ]


def virtual(file, written, source=None, **options):
    """Maps what is written or, given the options of a source, all of an unfinished one."""
    with h5py.File("part.h5", "w") as part:
        array(part, written, **(source or {}))
    rows = 40 if source else written
    layout = h5py.VirtualLayout(VALUES.shape, "f8")
    layout[:rows] = h5py.VirtualSource("part.h5", "X", VALUES.shape)[:rows]
    file.create_virtual_dataset("X", layout, **options)


LAYOUTS = {
    "chunked": (array, {"chunks": (8, 2)}),
    "compressed": (array, {"chunks": (8, 3), "compression": "gzip", "dtype": ">i2"}),
    "filled": (array, {"chunks": (8, 3), "fillvalue": -9999}),
    "contiguous": (array, {"fillvalue": 0.1, "dtype": "f8"}),
    "bytes": (array, {"fillvalue": 255, "dtype": "u1"}),
    "records": (records, {"chunks": (8,)}),
    "records with texts": (records, {"chunks": (8,), "text": h5py.string_dtype()}),
    "filled records": (records, {"fillvalue": -1}),
    "group": (group, {"chunks": (8,)}),
    "filled group": (group, {"fillvalue": 999}),
    "virtual": (virtual, {}),
    "filled virtual": (virtual, {"fillvalue": -1}),
    "virtual of chunked": (virtual, {"source": {"chunks": (8, 3)}}),
    "virtual of filled": (virtual, {"source": {"fillvalue": -5}}),
}


def write(layout, written, name="a.h5"):
    make, options = LAYOUTS[layout]
    with h5py.File(name, "w") as file:
        make(file, written, **options)
    return name, "--dataset", "X"


def labels(cli, *arguments):
    cli.cluster(*arguments, "-o", "labels.npy", k=2)
    return np.load("labels.npy")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_never_written_are_gaps_unless_kept(cli, layout):
    for written in 16, 21:
        source = write(layout, written)
        assert_array_equal(cli.preview(*source).values, until(written))
    assert_array_equal(labels(cli, *source) < 0, np.arange(40) >= 21)
    assert "keep-fill" in cli.error("cluster", *source, "-k", 2, "--missing", "error")
    assert cli.cluster(*source, "--missing", "keep-fill")["rows_left_out"] == 0

    whole = cli.preview(*write(layout, 40))
    assert_array_equal(whole.values, VALUES)
    assert whole["warnings"] == []


@pytest.mark.parametrize("options", [{}, {"chunks": (8, 3)}, {"chunks": (7, 2), "fillvalue": 0}])
def test_zeros_that_were_written_are_values(cli, options):
    values = np.where(np.arange(40)[:, None] % 20 < 5, VALUES, 0)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=values, **options)
    shown = cli.preview("a.h5")
    assert_array_equal(shown.values, values)
    assert shown["warnings"] == []


@pytest.mark.parametrize("zeros", [slice(8, 16), [9, 12, 15]])
def test_zeros_before_a_hole_stay_where_they_are_usual(cli, zeros):
    values = VALUES.copy()
    values[zeros] = 0
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", values.shape, "f4", chunks=(8, 3))[:16] = values[:16]
    assert_array_equal(cli.preview("a.h5").values, until(16, values))


@pytest.mark.parametrize("limits", [None, (4, 5, None)])
def test_holes_in_a_cube_follow_its_axes(cli, limits):
    cube = np.full((4, 5, 12), NAN)
    cube[:2, :, :6] = np.arange(1, 61).reshape(2, 5, 6)
    with h5py.File("a.h5", "w", libver="latest") as file:
        dataset = file.create_dataset("X", cube.shape, "i4", chunks=(1, 2, 4), maxshape=limits)
        dataset[:2, :, :6] = cube[:2, :, :6]
    assert_array_equal(cli.preview("a.h5").values, cube.reshape(20, 12))
    assert_array_equal(cli.preview("a.h5", "--feature-axis", 0).values, cube.reshape(4, 60).T)


def test_interleaved_sources_of_which_one_is_unfinished(cli):
    layout = h5py.VirtualLayout((120, 3), "f8")
    expected = np.full((120, 3), NAN)
    for index, written in enumerate([40, 16]):
        write("chunked", written, f"{index}.h5")
        layout[index::3] = h5py.VirtualSource(f"{index}.h5", "X", VALUES.shape)
        expected[index::3] = until(written)
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("X", layout)
    assert_array_equal(cli.preview("a.h5").values, expected)


@pytest.mark.parametrize("chunks", [None, (8, 3)])
def test_a_source_shorter_than_its_mapping(cli, chunks):
    source = write("virtual", 39)
    with h5py.File("part.h5", "w") as file:
        file.create_dataset("X", data=VALUES[:21], chunks=chunks)
        file["other"] = VALUES
    assert_array_equal(cli.preview(*source).values, until(21))
    layout = h5py.VirtualLayout(VALUES.shape, "f8")
    layout[:] = h5py.VirtualSource("part.h5", "X", VALUES.shape)  # All of it, of whatever size.
    with h5py.File("all.h5", "w") as file:
        file.create_virtual_dataset("X", layout)
    assert "X in part.h5 has another shape" in cli.error("preview", "all.h5")


def test_growing_sources_of_unequal_length(cli):
    layout = h5py.VirtualLayout((40, 6), "f8", maxshape=(None, 6))
    for index, rows in enumerate([40, 25]):
        with h5py.File(f"{index}.h5", "w") as file:
            source = h5py.VirtualSource(
                file.create_dataset("X", data=VALUES[:rows], maxshape=(None, 3))
            )
        layout[: h5py.h5s.UNLIMITED, 3 * index : 3 * index + 3] = source[: h5py.h5s.UNLIMITED]
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("X", layout)
    assert_array_equal(cli.preview("a.h5").values, np.hstack([VALUES, until(25)]))


def test_a_column_never_written_is_left_out(cli):
    with h5py.File("a.h5", "w") as file:
        group(file, 40)
        file.create_dataset("X/planned", (40,), "f4")
    done = cli.cluster("a.h5", "--dataset", "X")
    assert (done["columns"], done["rows_left_out"]) == (3, 0)
    assert any("planned" in warning for warning in done["warnings"])


def test_a_fill_value_is_not_confused_with_its_neighbours(cli):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=[[2**30], [2**30 + 1], [5]], fillvalue=2**30)
    assert_array_equal(labels(cli, "a.h5") < 0, [True, False, False])


@pytest.mark.parametrize("kind", ["loom", "MATLAB"])
def test_formats_that_leave_zeros_unwritten_lose_only_empty_rows(cli, kind):
    with h5py.File("a.h5", "w") as file:
        matrix = file.create_dataset("matrix", (6, 40), "f4", chunks=(2, 8))
        matrix[:2, :16], matrix[2:4, 8:24] = 1, 2
        if kind == "loom":
            file.create_group("row_attrs"), file.create_group("col_attrs")
        else:
            matrix.attrs["MATLAB_class"] = np.bytes_("single")
        stored = matrix[...]
    assert_array_equal(cli.preview("a.h5").values, until(24, stored.T))
    assert_array_equal(cli.preview("a.h5", "--feature-axis", 0).values, until(4, stored))
    with h5py.File("a.h5", "r+") as file:
        file["matrix"][:2, 24:] = 3
    done = cli.cluster("a.h5")
    assert (done["columns"], done["rows_left_out"]) == (6, 0)
    assert not any("never written" in warning for warning in done["warnings"])


@pytest.mark.parametrize(("kind", "default"), [("u1", 255), ("i1", -127)])
def test_netcdf_bytes_have_no_default_fill(cli, kind, default):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("n", 4)
        file.createVariable("plain", kind, "n")[:] = [1, default, 2, 3]
        file.createVariable("declared", kind, "n", fill_value=default)[:2] = [1, 2]
        file.createVariable("half", kind, "n", chunksizes=[2])[:2] = [default, 1]
    expected = [[1, 1, default], [default, 2, 1], [2, NAN, NAN], [3, NAN, NAN]]
    names = ["plain", "declared", "half"]
    for name, column in zip(names, np.transpose(expected), strict=True):
        assert_array_equal(cli.preview("a.nc", "--dataset", name).values[:, 0], column)
    assert_array_equal(cli.preview("a.nc", *(f"--dataset={n}" for n in names)).values, expected)


def test_cells_and_their_annotations(cli):
    anndata.AnnData(VALUES, obs=pd.DataFrame({"age": 1}, map(str, range(40)))).write_h5ad("a.h5ad")
    with h5py.File("a.h5ad", "r+") as file:
        del file["X"], file["obs/age"]
        array(file, 16, chunks=(8, 3))
        file.create_dataset("obs/age", (40,), "i4", fillvalue=-1)[:10] = 7
    shown = cli.preview("a.h5ad")
    assert_array_equal(shown.values, until(16))
    assert shown.annotations["age"] == [7] * 10 + [None] * 30


def test_a_sparse_matrix_needs_the_places_of_its_values(cli):
    with h5py.File("a.h5", "w") as file:
        file.update({"m/indptr": [0, 1, 2, 4], "m/indices": [0, 1, 0, 1], "m/shape": [3, 2]})
        file.create_dataset("m/data", (4,), "f4", chunks=(2,))[:2] = [5, 6]
    assert_array_equal(cli.preview("a.h5").values, [[5, 0], [0, 6], [NAN, NAN]])
    with h5py.File("a.h5", "r+") as file:
        del file["m/indices"]
        file.create_dataset("m/indices", (4,), "i4", chunks=(2,))[:2] = [0, 1]
    assert "'indices' were never written" in cli.error("preview", "a.h5")


def test_kept_fill_holds_for_exports_new_rows_and_stacks(cli):
    source = write("filled records", 21)
    cli.cluster(*source, "--missing", "keep-fill", "-o", "run.h5", k=2)
    with h5py.File("run.h5") as run:
        assert (run.attrs["missing"], run["source"].attrs["keeps_fill"]) == ("keep-fill", 1)
        expected = run["labels"][:]
    assert set(expected) == {0, 1}
    cli.json("export", "run.h5", "-o", "table.csv")
    assert (pd.read_csv("table.csv").iloc[21:] == -1).sum(axis=1).tolist() == [3] * 19
    cli.json("assign", write("filled records", 21, "b.h5")[0], "--model", "run.h5", "-o", "new.npy")
    assert_array_equal(np.load("new.npy"), expected)
    files = [write("filled", 21, f"{index}.h5")[0] for index in range(70)]
    assert cli.cluster(*files)["rows_left_out"] == 70 * 19
    assert cli.cluster(*files, "--missing", "keep-fill")["rows_left_out"] == 0


def test_a_turned_table_keeps_its_fill(cli):
    source = (*write("filled records", 21), "--feature-axis", 0)
    assert cli.cluster(*source)["columns"] == 21
    cli.cluster(*source, "--missing", "keep-fill", "-o", "run.h5")
    cli.json("export", "run.h5", "-o", "table.csv")
    assert "-1" in Path("table.csv").read_text().splitlines()[1]
    with h5py.File("run.h5") as run:
        assert run["centroids"].shape == (1, 40)


def test_a_run_of_the_first_release_still_reads_its_fill(cli):
    cli.cluster(*write("records", 21), "--missing", "keep-fill", "-o", "run.h5", k=2)
    with h5py.File("run.h5", "r+") as run:
        del run["source"].attrs["keeps_fill"], run["source"].attrs["read_by"]
        run.attrs["missing"] = "drop"
    cli.json("export", "run.h5", "-o", "again.h5")
    cli.json("export", "again.h5", "-o", "table.csv")
    assert (pd.read_csv("table.csv").cluster >= 0).sum() == 40
    cli.json("assign", "a.h5", "--model", "run.h5", "-o", "new.npy")
    assert (np.load("new.npy") >= 0).sum() == 21
