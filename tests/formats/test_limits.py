"""A small file that declares a vast matrix is refused quickly, in little memory."""

import json
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

MEMORY = 1 << 30
CPU_SECONDS = 5
PAST_A_LIMIT = {
    (10**15, 1): "has 1,000,000,000,000,000 rows, and the limit is 1,000,000,000,000",
    (1, 10**15): "has 1,000,000,000,000,000 columns, and the limit is 100,000,000",
    (10**9, 10**6): "has 1,000,000,000,000,000 values, and the limit is 100,000,000,000,000",
}


@pytest.fixture
def capped(cli):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    def run(*arguments, status=1):
        command = cli.command(*arguments)
        done = subprocess.run(
            command, capture_output=True, check=False, text=True, timeout=300, preexec_fn=cap
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


@pytest.fixture
def refusals(capped):
    """What preview and cluster say and, unless only opening can tell, list."""

    def collect(file, path, *, listed=True):
        assert Path(file).stat().st_size < 100_000
        said = [
            capped("preview", file, "--dataset", path),
            capped("cluster", file, "--dataset", path, "-k", 2),
        ]
        assert all(file in each for each in said)
        entries = json.loads(capped("list", file, "--json", status=0))["entries"]
        entry = next(each for each in entries if each["path"] == path)
        return [*said, entry["problem"] or ""] if listed else said

    return collect


def declare(group, name, shape, dtype="f4"):
    return group.create_dataset(name, shape, dtype)


def contiguous(file, rows, columns):
    declare(file, "X", (rows, columns))


def begun(file, rows, columns):
    chunk = min(rows, 64), min(columns, 64)
    file.create_dataset("X", (rows, columns), "f4", chunks=chunk, compression=1)[0, 0] = 1


def cube(file, rows, columns):
    side = min(rows, 1000)
    declare(file, "X", (side, rows // side, columns))


def virtual(file, rows, columns):
    layout = h5py.VirtualLayout((rows, columns), "f4")
    layout[:1, :1] = h5py.VirtualSource(file.create_dataset("part", data=[[1.0]]))
    file.create_virtual_dataset("X", layout)


def ann_data(file, rows, columns):
    file.attrs["encoding-type"] = "anndata"
    declare(file, "X", (rows, columns))


def loom(file, rows, columns):
    file.create_group("col_attrs")
    file.create_group("row_attrs")
    return declare(file, "matrix", (columns, rows))


def matlab(file, rows, columns):
    declare(file, "X", (columns, rows)).attrs["MATLAB_class"] = "single"


def net_cdf(file, rows, columns):
    declare(file, "X", (rows, columns)).attrs["_FillValue"] = np.float32(-1)


def nexus(file, rows, columns):
    declare(file, "X/counts", (rows, columns))
    file["X"].attrs.update(NX_class="NXdata", signal="counts")


def hyper_spy(file, rows, columns):
    file.attrs["file_format"] = "HyperSpy"
    return declare(file, "Experiments/e/data", (rows, columns)).parent


def pandas_fixed(file, rows, columns):
    declare(file, "X/block0_values", (rows, columns))
    file["X"].attrs.update(pandas_type="frame", nblocks=1)


DENSE = contiguous, begun, cube, virtual, ann_data, loom, matlab, net_cdf, nexus, hyper_spy


def compressed(file, rows, columns, kind="csr", stored=0):
    group = file.create_group("X")
    group.attrs.update(shape=(rows, columns), format=kind)
    declare(group, "indptr", ((rows if kind == "csr" else columns) + 1,), "i8")
    declare(group, "indices", (stored,), "i4")
    declare(group, "data", (stored,))


def compressed_columns(file, rows, columns):
    compressed(file, rows, columns, "csc")


def ten_x(file, rows, columns):
    compressed(file, columns, rows, "csc")
    file["X/barcodes"] = file["X/genes"] = [b"a"]


def write(writer, *arguments):
    """Returns the file and the path of its matrix."""
    with h5py.File("vast.h5", "w") as file:
        made = writer(file, *arguments)
        return "vast.h5", "/X" if made is None else made.name


@pytest.mark.parametrize("writer", [*DENSE, pandas_fixed, compressed, compressed_columns, ten_x])
def test_a_shape_past_a_limit(refusals, writer):
    for shape, cause in PAST_A_LIMIT.items():
        for said in refusals(*write(writer, *shape)):
            assert cause in said


@pytest.mark.parametrize("writer", [*DENSE, pandas_fixed])
def test_a_shape_within_the_limits_that_was_never_written(refusals, writer):
    for said in refusals(*write(writer, 10**7, 10**5)):
        assert "declares 1,000,000,000,000 values, but fewer than 1 in 1,000 were ever" in said


@pytest.mark.parametrize(("rows", "most"), [(10**8, None), (4 * 10**9, None), (10**9, 10**9)])
def test_very_many_chunks_of_which_only_the_last_was_written(capped, rows, most):
    with h5py.File("vast.h5", "w", libver="latest") as file:
        file.create_dataset("X", (rows,), "f4", chunks=(1,), maxshape=(most,))[-1] = 1
    assert "were ever written" in capped("list", "vast.h5", status=0)
    assert "were ever written" in capped("preview", "vast.h5")


def test_numpy(refusals):
    shapes = PAST_A_LIMIT | {(10**7, 10**5): "is cut short", (2**62, 2**62): "the limit is"}
    for shape, cause in shapes.items():
        for kind in "<f4", [("a", "<f4")]:
            with Path("vast.npy").open("wb") as file:
                header = {"descr": kind, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(file, header)
            for said in refusals("vast.npy", "/"):
                assert cause in said if kind == "<f4" else "limit" in said or "cut short" in said


def test_numpy_records_of_very_many_fields(capped):
    for name, length in ("a", 10**15), ("a" * 900, 10**6):
        with Path("vast.npy").open("wb") as file:
            header = {"descr": [(name, "<f4", (length,))], "fortran_order": False, "shape": (1,)}
            np.lib.format.write_array_header_1_0(file, header)
        assert "too many fields" in capped("preview", "vast.npy")


def records(file, rows):
    declare(file, "X", (rows,), [("a", "f4"), ("b", "f4")])


def pandas_table(file, rows):
    declare(file, "X/table", (rows,), [("index", "i8"), ("values_block_0", "f8")])
    file["X"].attrs["pandas_type"] = "frame_table"


@pytest.mark.parametrize("writer", [records, pandas_table])
def test_tables(refusals, writer):
    for rows, cause in (10**15, PAST_A_LIMIT[10**15, 1]), (10**11, "were ever written"):
        for said in refusals(*write(writer, rows)):
            assert cause in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((2 * 10**9, 5, "csc"), "declares 2,000,000,000 rows, but stores only 0 values"),
        ((3 * 10**9, 5, "csc"), "the limit for compressed columns is 2,147,483,647"),
        ((10**11, 5, "csr"), "'indptr' declares 100,000,000,001 values, but fewer than 1 in"),
        ((5, 5, "csr", 10**15), "'data' has 1,000,000,000,000,000 rows"),
        ((5, 5, "csc", 10**12), "'data' declares 1,000,000,000,000 values, but fewer than 1 in"),
    ],
)
def test_a_sparse_matrix_with_nothing_in_it(refusals, arguments, cause):
    for said in refusals(*write(compressed, *arguments)):
        assert cause in said


def columns_in_a_group(file):
    for index in range(20):
        declare(file, f"X/{index}", (10**8,))


def mapped_many_times(file):
    layout = h5py.VirtualLayout((100, 10**7, 10), "f4")
    source = h5py.VirtualSource(declare(file, "part", (10**7, 10)))
    for index in range(100):
        layout[index] = source
    file.create_virtual_dataset("X", layout)


def wide_and_empty(file):
    compressed(file, 10**5, 10**8, stored=1000)
    del file["X/indptr"]
    file.create_dataset("X/indptr", data=[0] * (10**5 + 1), compression="gzip")


@pytest.mark.parametrize("writer", [columns_in_a_group, mapped_many_times, wide_and_empty])
def test_a_matrix_of_parts_that_each_pass(refusals, writer):
    for said in refusals(*write(writer), listed=False):
        assert "kB are stored" in said


def test_a_variable_that_its_dimension_pads(refusals):
    def padded(file):
        file.attrs["_NCProperties"] = "version=2"
        time = file.create_dataset("time", (10**11,), "f4", maxshape=(None,), chunks=(64,))
        time.make_scale("time")
        file.create_dataset("X", data=np.ones((2, 3)), maxshape=(None, 3)).dims[0].attach_scale(
            time
        )

    for said in refusals(*write(padded)):
        assert "were ever written" in said


def test_too_many_columns_may_become_rows(cli):
    with h5py.File("wide.h5", "w") as file:
        shape = 2, 10**8 + 1
        file.create_dataset("X", shape, "u1", chunks=(2, 10**6))[:, 0] = 7
    assert "(--feature-axis)" in cli.error("preview", "wide.h5")
    shown = cli.json("preview", "wide.h5", "--feature-axis", 0, "--head", 1)
    assert (shown["rows"], shown["head"]) == (10**8 + 1, [[7, 7]])


def test_what_memory_cannot_take_is_refused_before_it_is_read(capped):
    """Both files are holes, which take no room on the disk."""
    np.lib.format.open_memmap("long.npy", "w+", "u1", (10**11, 1))
    assert "Labelling 100,000,000,000 rows" in capped("cluster", "long.npy", "-k", 2)
    np.lib.format.open_memmap("wide.npy", "w+", "u1", (100, 10**8))
    for command in ["preview"], ["cluster", "-k", 2]:
        assert "GB of memory, but only" in capped(*command, "wide.npy")


def test_k(capped):
    np.save("rows.npy", np.eye(3))
    assert "from 1 to 100000000" in capped("cluster", "rows.npy", "-k", 10**8 + 1, status=2)
    assert "more than the 3 rows" in capped("cluster", "rows.npy", "-k", 10**8)


def test_depth(capped):
    with h5py.File("deep.h5", "w") as file:
        group = file
        for depth in range(1, 3000):
            if depth in {1000, 1001}:
                group["x"] = np.eye(2)
            group = group.create_group("g")
    deepest, too_deep = "/g" * 999 + "/x", "/g" * 1000 + "/x"
    entries = json.loads(capped("list", "deep.h5", "--json", status=0))["entries"]
    problems = {entry["path"]: entry["problem"] for entry in entries}
    cause = "lies deeper than the limit of 1,000 levels"
    assert (len(problems), problems[deepest], problems[too_deep]) == (1003, None, cause)
    assert cause in capped("preview", "deep.h5", "--dataset", too_deep)
    shown = json.loads(capped("preview", "deep.h5", "--dataset", deepest, "--json", status=0))
    assert shown["rows"] == 2


@pytest.mark.parametrize(("start", "line"), [("", 1), ("1,2\n" * 99, 100), ('1,2\n3,"', 2)])
def test_the_length_of_a_line(capped, start, line):
    Path("long.csv").write_text(start + "1," * 20_000_000)
    for command in ["list"], ["preview"], ["cluster", "-k", 1]:
        assert f"line {line} is longer than 32 MB" in capped(*command, "long.csv")
