"""MAT-files of version 7.3, written with h5py the way MATLAB lays them out."""

from contextlib import contextmanager

import h5py
import numpy as np
import pytest
from scipy import sparse

MATRIX = np.arange(30.0).reshape(10, 3)


@contextmanager
def mat_file():
    with h5py.File("data.mat", "w", userblock_size=512) as file:
        yield file
    with open("data.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def marked(item, kind, **attributes):
    item.attrs["MATLAB_class"] = np.bytes_(kind)
    item.attrs.update({f"MATLAB_{name}": value for name, value in attributes.items()})
    return item


def save(group, name, values, kind="double", **attributes):
    return marked(group.create_dataset(name, data=np.transpose(values)), kind, **attributes)


def save_sparse(file, name, values, kind="double"):
    matrix = sparse.csc_matrix(values)
    group = marked(file.create_group(name), kind, sparse=np.uint64(matrix.shape[0]))
    group["jc"] = matrix.indptr.astype("u8")
    if matrix.nnz > 0:
        group.update(ir=matrix.indices.astype("u8"), data=matrix.data)
    return group


def references(file, *arrays):
    store = file.require_group("#refs#")
    found = [save(store, chr(ord("a") + len(store)), array).ref for array in arrays]
    return np.array([found], h5py.ref_dtype)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("double", MATRIX),
        ("single", MATRIX[:3].astype("f4")),
        ("int16", MATRIX[:1].astype("i2")),
        ("logical", (MATRIX % 4 == 0).astype("u1")),
    ],
)
def test_a_matrix_has_matlabs_rows_and_columns(cli, kind, values):
    with mat_file() as file:
        save(file, "A", values, kind)
    np.testing.assert_array_equal(cli.preview("data.mat").values, values)


def test_a_cube_has_matlabs_axes(cli):
    cube = np.arange(24.0).reshape(2, 3, 4)
    with mat_file() as file:
        save(file, "cube", cube)
    shown = cli.preview("data.mat")
    assert [axis["length"] for axis in shown["axes"]] == [2, 3, 4]
    np.testing.assert_array_equal(shown.values, cube.reshape(6, 4))


@pytest.mark.parametrize(
    ("kind", "values"),
    [("double", MATRIX % 4), ("logical", (MATRIX % 4 == 0).astype("u1")), ("double", 0 * MATRIX)],
)
def test_a_sparse_matrix_has_matlabs_rows_and_columns(cli, kind, values):
    with mat_file() as file:
        save_sparse(file, "S", values, kind)
    shown = cli.preview("data.mat")
    assert shown["layout"] == "MATLAB, CSC"
    np.testing.assert_array_equal(shown.values, values)


def test_a_matrix_in_a_struct_opens_beside_names_and_cells(cli):
    with mat_file() as file:
        struct = marked(file.create_group("s"), "struct")
        save(struct, "values", MATRIX)
        save(struct, "title", np.full((1, 200), ord("a"), "u2"), "char", int_decode=2)
        save(file, "c", references(file, np.ones((50, 50)), np.ones((50, 50))), "cell")
    shown = cli.preview("data.mat")
    assert shown["dataset"] == "/s/values"
    np.testing.assert_array_equal(shown.values, MATRIX)


def test_column_vectors_combine_as_columns(cli):
    with mat_file() as file:
        save(file, "x", MATRIX[:, :1])
        save(file, "y", MATRIX[:, 1:2])
    shown = cli.preview("data.mat", "--dataset", "x", "--dataset", "y")
    np.testing.assert_array_equal(shown.values, MATRIX[:, :2])


def test_what_is_no_matrix_of_real_numbers_is_refused_by_name(cli):
    pairs = np.ones((2, 2), [("real", "f8"), ("imag", "f8")])
    handle = np.array([[0xDD000000, 2, 1, 1, 1, 1]], "u4")
    with mat_file() as file:
        save(file, "char", np.ones((2, 5), "u2"), "char", int_decode=2)
        save(file, "complex", pairs)
        save(file, "empty", np.array([0, 3], "u8"), empty=np.uint8(1))
        save(file, "cell", references(file, MATRIX), "cell")
        marked(file.create_group("structs"), "struct")["x"] = references(file, MATRIX, MATRIX)
        for kind in ("table", "datetime", "string"):
            save(file, kind, handle, kind, object_decode=3)
        group = save_sparse(file, "sparse", np.ones((2, 2)))
        del group["data"]
        group["data"] = pairs.ravel()
    causes = {
        "char": "holds text",
        "complex": "complex numbers",
        "empty": "is empty",
        "cell": "cell2mat",
        "structs": "struct array",
        "table": "writetable",
        "datetime": "object of the class datetime",
        "string": "holds text",
        "sparse": "complex numbers",
    }
    for name, cause in causes.items():
        assert cause in cli.error("cluster", "data.mat", "--dataset", name, "-k", 1), name


def test_row_vectors_combine_as_columns(cli):
    with mat_file() as file:
        save(file, "A", MATRIX[:, :2])
        save(file, "z", MATRIX[:, 2:].T)
    shown = cli.preview("data.mat", "--dataset", "A", "--dataset", "z")
    np.testing.assert_array_equal(shown.values, MATRIX)


@pytest.mark.parametrize("shape", [(1, 4), (4, 1)])
def test_wavelengths_beside_a_cube_are_its_spectral_axis(cli, shape):
    cube = np.arange(24.0).reshape(4, 2, 3)
    with mat_file() as file:
        save(file, "cube", cube)
        save(file, "wavelengths", np.reshape([400.0, 450, 500, 700], shape))
    shown = cli.preview("data.mat", "--dataset", "cube")
    np.testing.assert_array_equal(shown.values, cube.reshape(4, 6).T)
    assert shown["axes"][0]["values"] == [400, 450, 500, 700]
    assert cli.preview("data.mat", "--dataset", "wavelengths").values.shape == shape
