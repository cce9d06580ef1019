"""MAT-files of versions 5 to 7, which must open as those of version 7.3 do."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse
from test_matlab import MATRIX, marked, mat_file, save, save_sparse

CLASSES = {"float64": "double", "float32": "single", "bool": "logical"}
TYPES = ["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
ELEMENTS = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 9}
RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.poisson(0.5, (40, 7)).astype(float)


@pytest.fixture(params=[False, True], ids=["plain", "compressed"])
def savemat(request):
    return lambda **variables: io.savemat("old.mat", variables, do_compression=request.param)


def save_all(group, variables):
    for name, values in variables.items():
        if isinstance(values, dict):
            save_all(marked(group.create_group(name), "struct"), values)
        elif isinstance(values, str):
            save(group, name, np.uint16([[*map(ord, values)]]), "char")
        else:
            kind = CLASSES.get(values.dtype.name, values.dtype.name)
            write = save_sparse if sparse.issparse(values) else save
            write(group, name, values.astype("u1") if kind == "logical" else values, kind)


def element(code, data, order="<"):
    return struct.pack(f"{order}II", code, len(data)) + data + bytes(-len(data) % 8)


def numbers(values, kind, order="<"):
    return element(ELEMENTS[kind], np.asarray(values, order + kind).tobytes("F"), order)


def array(name, flags, shape, *parts, order="<"):
    """As MATLAB writes it, where SciPy does not."""
    size = numbers(shape, "i4", order) if shape else b""
    head = numbers([flags, 0], "u4", order) + size + element(1, name.encode(), order)
    return element(14, head + b"".join(parts), order)


def write_arrays(*arrays, order="<"):
    head = b"Any text".ljust(124) + struct.pack(f"{order}HH", 0x100, 0x4D49)
    Path("old.mat").write_bytes(head + b"".join(arrays))


@pytest.mark.parametrize(
    "variables",
    [
        *({"A": (COUNTS * 20).astype(kind)} for kind in [*TYPES, bool]),
        {"A": RANDOM.normal(size=(5, 4, 3, 2))},
        {"A": np.int64([[2**62 + 1, 1], [-(2**62), 3], [0, 0]])},
        {"A": np.uint8([[1], [2], [3]])},
        {"A": sparse.csc_matrix(COUNTS)},
        {"A": sparse.csc_matrix(COUNTS > 0)},
        {"A": sparse.csc_matrix(0 * COUNTS)},
        {
            "A": MATRIX,
            "s": {"title": "a text", "in": {"S": sparse.csc_matrix(MATRIX), "X": COUNTS}},
        },
        {"A": COUNTS[:, :1], "x": COUNTS[:, 1:2].T, "n": np.ones((1, 1)), "note": "a text"},
        {"A": RANDOM.normal(size=(4, 5, 3)), "wavelengths": np.uint16([[400, 450, 500, 700]])},
    ],
)
def test_a_file_is_like_its_twin_of_version_7_3(cli, savemat, variables):
    savemat(**variables)
    with mat_file() as file:
        save_all(file, variables)
    cli.require_alike("old.mat", "data.mat", "A")


@pytest.mark.parametrize("store", [np.array, sparse.csc_matrix])
def test_values_are_those_that_were_saved(cli, savemat, store):
    values = RANDOM.normal(size=(30_000, 3)).round(1)
    savemat(first=MATRIX, s={"before": sparse.csc_matrix(MATRIX), "A": store(values), "z": "z"})
    assert_array_equal(cli.preview("old.mat", "--dataset", "s/A").values, values)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("kind", "stored"),
    [("f8", "f8"), ("f8", "u1"), ("f8", "i2"), ("f4", "i4"), ("i4", "i1"), ("u8", "u2")],
)
def test_narrow_storage_of_either_byte_order_has_the_type_of_its_class(cli, order, kind, stored):
    values = COUNTS - (stored[0] != "u")
    data = numbers(values, stored, order)
    write_arrays(array("A", 6 + TYPES.index(kind), values.shape, data, order=order), order=order)
    assert_array_equal(io.loadmat("old.mat")["A"], values)
    assert_array_equal(cli.preview("old.mat").values, values)
    with mat_file() as file:
        save_all(file, {"A": values.astype(kind)})
    cli.require_alike("old.mat", "data.mat", "A")


def test_sparse_matrices_open_as_matlab_itself_stores_them(cli):
    with_room = numbers([2, 0, 1, 0, 0], "i4"), numbers([0, 1, 3], "i4")
    write_arrays(
        array("narrow", 5, (3, 2), *with_room, numbers([7, 8, 9], "u1")),
        array("logical", 0x205, (3, 2), *with_room, element(9, b"\1\1\1")),
    )
    values = np.array([[0, 8], [0, 9], [7, 0]])
    assert_array_equal(cli.preview("old.mat", "--dataset", "narrow").values, values)
    assert_array_equal(cli.preview("old.mat", "--dataset", "logical").values, values > 0)


def test_what_is_no_matrix_of_real_numbers_is_refused_by_name(cli, savemat):
    causes = {
        "char": ("words", "holds text"),
        "complex": (MATRIX * 1j, "complex numbers"),
        "empty": (np.ones((0, 3)), "is empty"),
        "cell": (np.array([MATRIX, "a"], object), "cell2mat"),
        "structs": (np.ones(2, [("x", "f8")]), "struct array"),
        "sparse": (sparse.csc_matrix(MATRIX * 1j), "complex numbers"),
        "object": (io.matlab.MatlabObject(np.ones(1, [("x", "f8")]), "own"), "of the class own"),
    }
    savemat(**{name: values for name, (values, _) in causes.items()})
    for name, (_, cause) in causes.items():
        assert cause in cli.error("cluster", "old.mat", "--dataset", name, "-k", 1), name


def test_a_table_is_refused_and_the_store_of_objects_is_not_listed(cli):
    handle = array("", 13, (6, 1), numbers([0xDD000000, 2, 1, 1, 1, 1], "u4"))
    write_arrays(
        array("T", 17, None, element(1, b"MCOS"), element(1, b"table"), handle),
        array("", 9, (1, 8), numbers(range(8), "u1")),
    )
    assert list(cli.entries("old.mat")) == ["/T"]
    assert "writetable" in cli.error("preview", "old.mat")


def test_a_repeated_name_gets_a_suffix(cli):
    write_arrays(*(array("A", 6, (10, 3), numbers(each, "f8")) for each in (MATRIX, -MATRIX)))
    assert_array_equal(cli.preview("old.mat", "--dataset", "A.1").values, -MATRIX)


def test_a_run_finds_its_source_again(cli, savemat):
    savemat(s={"A": COUNTS})
    cli.cluster("old.mat", "-o", "run.h5", k=2)
    Path("moved").mkdir()
    for name in "old.mat", "run.h5":
        Path(name).rename(f"moved/{name}")
    cli.json("export", "moved/run.h5", "-o", "labels.npy")
    cli.json("export", "moved/run.h5", "-o", "rows.h5", "--format", "rows", "--cluster", 1)
    assert_array_equal(cli.preview("rows.h5").values, COUNTS[np.load("labels.npy") == 1])


@pytest.mark.parametrize("values", [MATRIX, MATRIX.astype("u1"), sparse.csc_matrix(MATRIX), "text"])
def test_version_4_is_refused(cli, values):
    io.savemat("old.mat", {"A": values}, format="4")
    assert "version 4" in cli.error("list", "old.mat")


@pytest.mark.parametrize("length", [60, 131, 150, -1])
def test_a_cut_file_is_refused(cli, savemat, length):
    savemat(A=COUNTS)
    Path("old.mat").write_bytes(Path("old.mat").read_bytes()[:length])
    assert "cut short" in cli.error("list", "old.mat")
    assert "cut short" in cli.error("preview", "old.mat", "--dataset", "A")


def test_damage_anywhere_in_a_compressed_variable_is_found(cli):
    io.savemat("old.mat", {"s": {"A": COUNTS, "B": np.ones((999, 99))}}, do_compression=True)
    data = bytearray(Path("old.mat").read_bytes())
    data[-1] ^= 1
    Path("old.mat").write_bytes(data)
    assert "does not unpack" in cli.error("preview", "old.mat", "--dataset", "s/A")


def packed(data):
    return struct.pack("<II", 15, len(zlib.compress(data))) + zlib.compress(data)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (array("A", 6, (11, 3), numbers(MATRIX, "f8")), "do not fit its shape"),
        (array("A", 6, (-10, -3), numbers(MATRIX, "f8")), "impossible shape"),
        (array("A", 6, (10, 3)), "lacks a part"),
        (array("A", 99, (10, 3), numbers(MATRIX, "f8")), "unknown class 99"),
        (array("A", 6, (1, 1), element(8, bytes(8))), "where numbers belong"),
        (array("A", 5, (3, 2), numbers([0], "i4"), numbers([0, 1], "i4")), "do not fit"),
        (packed(array("A", 6, (10, 3), numbers(MATRIX, "f8"))[:-8]), "ends too soon"),
        (bytes(16), "where an array belongs"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_variable_is_refused_with_the_cause(cli, stored, cause):
    write_arrays(stored)
    assert cause in cli.error("preview", "old.mat")


def test_no_changed_byte_crashes_the_reader(cli):
    io.savemat("old.mat", {"s": {"t": "a", "S": sparse.csc_matrix(np.eye(2)), "A": np.eye(2)}})
    cli.require_clean_ends("old.mat", range(128, Path("old.mat").stat().st_size, 5), "s/S")
