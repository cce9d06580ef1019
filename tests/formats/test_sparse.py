"""Compressed rows and columns, whichever format holds them."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import sparse

both_ways = pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_matrix])


def counts(rows, columns, share=0.3):
    random = np.random.default_rng(1)
    values = random.integers(1, 100, (rows, columns))
    return values * (random.random((rows, columns)) < share)


def write(matrix, *, named=True, compression=None, **replaced):
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr} | replaced
    with h5py.File("m.h5", "w") as file:
        group = file.create_group("m")
        group.attrs["shape"] = parts.pop("shape", matrix.shape)
        if named:
            group.attrs["format"] = matrix.format
        for name, values in parts.items():
            group.create_dataset(name, data=values, compression=compression)
    return "m.h5"


@both_ways
@pytest.mark.parametrize(
    ("values", "indices"),
    [("f4", "i4"), (">f8", ">i8"), ("u1", "u2"), ("i8", "u8"), ("f2", "f8"), ("?", "i1")],
)
def test_every_type_gives_scipys_matrix(cli, kind, values, indices):
    dense = counts(13, 9).astype(values)
    dense[4] = dense[:, 8] = 0
    matrix = kind(dense.astype(float))
    file = write(
        matrix,
        data=matrix.data.astype(values),
        indices=matrix.indices.astype(indices),
        indptr=matrix.indptr.astype(indices),
    )
    shown = cli.preview(file)
    assert shown["layout"] == matrix.format.upper()
    np.testing.assert_array_equal(shown.values, dense)


@both_ways
@pytest.mark.parametrize("values", ["f4", "f8", "i4", "?"])
def test_unsorted_and_repeated_indices_are_summed_as_scipy_does(cli, kind, values):
    random = np.random.default_rng(2)
    offsets = [0, 14, 14, 15, 40, 42, 60]
    parts = ((100 * random.random(60)).astype(values), random.integers(0, 6, 60), offsets)
    matrix = kind(parts, shape=(6, 6))
    shown = cli.preview(write(matrix))
    np.testing.assert_array_equal(shown.values, matrix.toarray())


@both_ways
def test_a_matrix_of_many_pieces_gives_the_run_of_the_dense_one(cli, kind):
    dense = counts(6000, 500, 0.8).astype(float)
    dense[-1, -1] = 0.1  # Only the last value needs float64.
    file = write(kind(dense), compression="lzf")
    with h5py.File("dense.h5", "w") as other:
        other["m"] = dense
    for name in (file, "dense.h5"):
        cli.cluster(name, "--max-iterations", 3, "-o", "run-" + name, k=4)
    with h5py.File("run-m.h5") as found, h5py.File("run-dense.h5") as expected:
        for name in ("labels", "centroids"):
            np.testing.assert_array_equal(found[name], expected[name])


@both_ways
def test_a_filter_reads_one_column(cli, kind):
    dense = counts(40, 7)
    run = cli.cluster(write(kind(dense)), "--where", "column 3>20")
    kept = dense[dense[:, 3] > 20]
    assert run["inertia"] == pytest.approx(len(kept) * kept.var(axis=0).sum())


@both_ways
def test_a_matrix_of_zeros_opens(cli, kind):
    np.testing.assert_array_equal(cli.preview(write(kind((3, 2)))).values, np.zeros((3, 2)))


@both_ways
def test_the_offsets_tell_an_unnamed_format(cli, kind):
    dense = counts(5, 8)
    shown = cli.preview(write(kind(dense), named=False))
    np.testing.assert_array_equal(shown.values, dense)
    assert shown["warnings"] == []


@both_ways
def test_a_square_matrix_must_say_its_format_or_be_told(cli, kind):
    matrix = kind(counts(5, 5, 0.6))
    assert "csr or csc (--sparse-format)" in cli.error("preview", write(matrix, named=False))
    told = "m.h5", "--sparse-format", matrix.format
    np.testing.assert_array_equal(cli.preview(*told).values, matrix.toarray())
    cli.cluster(*told, "-o", "run.h5", k=2)
    cli.json("export", "run.h5", "-o", "table.csv")
    assert "--sparse-format" in cli.error("assign", "m.h5", "--model", "run.h5")

    with h5py.File("m.h5", "r+") as file:
        file["m/format"] = matrix.format.encode()
    np.testing.assert_array_equal(cli.preview("m.h5").values, matrix.toarray())
    other = "csc" if matrix.format == "csr" else "csr"
    assert f"stored as {matrix.format}" in cli.error("preview", "m.h5", "--sparse-format", other)


@pytest.mark.parametrize("observations", [4, 6])
def test_biom_has_a_sample_in_each_row(cli, observations):
    table = counts(4, observations, 0.6)
    with h5py.File("t.biom", "w") as file:
        file.attrs["shape"] = table.T.shape
        for axis, values in ("sample", table), ("observation", table.T):
            for part in "data", "indices", "indptr":
                file[f"{axis}/matrix/{part}"] = getattr(sparse.csr_matrix(values), part)
            file[f"{axis}/ids"] = [f"{axis[0]}{index}" for index in range(len(values))]
        file["sample/metadata/site"] = ["gut", "gut", "skin", "skin"]
        file["observation/metadata/taxonomy"] = [["Bacteria", "Firmicutes"]] * observations
    shown = cli.preview("t.biom")
    np.testing.assert_array_equal(shown.values, table)
    assert (shown.row_names[1], shown["column_names"][1]) == ("s1", "o1")
    assert shown.annotations["site"] == ["gut", "gut", "skin", "skin"]
    turned = cli.preview("t.biom", "--dataset", "observation/matrix")
    np.testing.assert_array_equal(turned.values, table.T)


def test_values_beyond_the_last_offset_are_spare_room(cli):
    matrix = sparse.csr_matrix(np.eye(2))
    shown = cli.preview(write(matrix, data=[1, 1, 7], indices=[0, 1, 99]))
    np.testing.assert_array_equal(shown.values, np.eye(2))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"indices": [0, 3, 2]}, "row 1 has a value in column 3, but the columns run from 0 to 2"),
        ({"indices": [0, 1, -1]}, "row 2 has a value in column -1"),
        ({"indices": [0, 2**32 + 1, 2]}, "column 4294967297"),
        ({"indices": [0, 1.5, 2]}, "column 1.5"),
        ({"indices": [0, 1]}, "3 values in 'data' but 2 in 'indices'"),
        ({"indptr": [0, 2, 1, 3]}, "offset 2 in 'indptr' is 1, so they run backwards"),
        ({"indptr": [1, 2, 3, 3]}, "the first must be 0"),
        ({"indptr": [0, 1, 2, 4]}, "stores only 3 values"),
        ({"indptr": [0, 1, 3]}, "3 rows with 3 offsets"),
        ({"data": [b"a", b"b", b"c"]}, "'data' holds text"),
        ({"data": np.ones((3, 1))}, "'data' is not a vector"),
        ({"shape": [3, -3]}, "negative shape"),
        ({"shape": [3, 2**40]}, "columns, and the limit is 100,000,000"),
        ({"shape": [3]}, "without a shape"),
    ],
)
def test_a_fault_is_named(cli, fault, cause):
    file = write(sparse.csr_matrix(np.eye(3)), **fault)
    message = cli.error("cluster", file, "--dataset", "/m", "-k", 1)
    assert cause in message
    assert "m.h5" in message


def test_a_fault_in_compressed_columns_is_named_in_their_terms(cli):
    file = write(sparse.csc_matrix(np.eye(3)), indices=[0, 1, 3])
    assert "column 2 has a value in row 3" in cli.error("cluster", file, "-k", 1)


def test_compressed_columns_beyond_memory_are_listed_but_refused(cli):
    with h5py.File("m.h5", "w") as file:
        group = file.create_group("m")
        group.attrs["shape"] = (5, 2)
        group["indptr"] = [0, 2**39, 2**40]
        for name in ("data", "indices"):
            with Path(name).open("wb") as hole:
                hole.truncate(2**40)
            group.create_dataset(name, (2**40,), "u1", external=name)
    assert cli.entries("m.h5")["/m"]["rows"] == 5
    assert "of memory" in cli.error("cluster", "m.h5", "-k", 1)
