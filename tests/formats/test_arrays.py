"""Plain HDF5 arrays: axes, number types, links and storage."""

import fcntl
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

CUBE = np.arange(5 * 7 * 6, dtype="f4").reshape(5, 7, 6)
MATRIX = np.arange(24.0).reshape(8, 3)
STORAGE = {
    "contiguous": {},
    "gzip": {"chunks": (2, 3, 4), "compression": "gzip", "shuffle": True},
    "scaleoffset": {"chunks": (2, 3, 4), "scaleoffset": 1},
}


def values(cli, dataset="X", *options, file="a.h5"):
    return cli.preview(file, "--dataset", dataset, *options).values


def refusal(cli, dataset="X", *options):
    return cli.error("cluster", "a.h5", "--dataset", dataset, "-k", 1, "--engine", "cpu", *options)


@pytest.mark.parametrize("storage", STORAGE)
def test_any_axis_can_be_the_columns(cli, storage):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=CUBE, **STORAGE[storage])
    for axis in (0, 1, 2, -3):
        seen = cli.preview("a.h5", f"--feature-axis={axis}")
        assert_array_equal(seen.values, np.moveaxis(CUBE, axis, -1).reshape(-1, CUBE.shape[axis]))
        assert [each["length"] for each in seen["axes"]] == [5, 7, 6]
        assert (seen["feature_axis"], seen["subject"]) == (axis % 3, "spectra")


def test_an_unknown_axis_is_answered_with_the_known_ones(cli):
    with h5py.File("a.h5", "w") as file:
        file["X"], file["v"] = CUBE, np.arange(4)
    for axis in ("3", "energy", "1x"):
        said = refusal(cli, "X", "--feature-axis", axis)
        assert f"no axis '{axis}'" in said and "1 (length 7)" in said
    assert "single axis" in refusal(cli, "v", "--feature-axis", 0)


def extremes(dtype):
    if dtype.kind == "b":
        return np.array([True, False] * 12)
    if dtype.kind == "f":
        limits = np.finfo(dtype if dtype.itemsize < 8 else "f4")
        edges = [limits.min, limits.max, limits.smallest_subnormal, -0.0, np.nan, 1 / 3]
    else:
        edges = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1, 2, 100]
    return np.array(edges * 4, dtype)


@pytest.mark.parametrize(
    "kind", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
)
def test_every_number_type_equals_its_float64_copy(cli, kind):
    data = extremes(np.dtype(kind)).reshape(2, 12)
    with h5py.File("a.h5", "w") as file:
        file["little"] = data
        file["big"] = data.astype(data.dtype.newbyteorder(">"))
        file.create_dataset("packed", data=file["big"], chunks=(1, 5), shuffle=True, compression=1)
    for name in ("little", "big", "packed"):
        assert_array_equal(values(cli, name), data.astype("f8"))


def test_every_float16_is_read_exactly(cli):
    data = np.arange(2**16, dtype="u2").view("f2")
    data = data[np.isfinite(data)].reshape(-1, 16)
    with h5py.File("a.h5", "w") as file:
        file["X"] = data
    assert_array_equal(values(cli), data.astype("f8"))


def write_bits(file, name, stored, bits):
    dataset = h5py.h5d.create(file.id, name.encode(), stored, h5py.h5s.create_simple(bits.shape))
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, bits, mtype=stored)


def test_unusual_number_types(cli):
    floats = np.array([[1.5, -(2.0**100)], [np.nan, 2.0**-130]], "f4")
    brain = h5py.h5t.IEEE_F32LE.copy()
    brain.set_fields(15, 7, 8, 0, 7)
    brain.set_precision(16)
    brain.set_size(2)
    twelve = h5py.h5t.STD_I16LE.copy()
    twelve.set_precision(12)
    twelve.set_offset(4)
    with h5py.File("a.h5", "w") as file:
        write_bits(file, "bfloat16", brain, (floats.view("u4") >> 16).astype("u2"))
        write_bits(file, "int12", twelve, np.array([[-2048, 2047]], "i2") << 4)
        write_bits(file, "bits", h5py.h5t.STD_B16BE, np.array([[1, 65535]], ">u2"))
        file["enum"] = np.array([[7, -1]], h5py.enum_dtype({"ice": 7, "sea": -1}, "i2"))
        file.create_dataset("blocks", (5,), np.dtype(("f4", (7, 6))))[...] = CUBE
        file["complex"] = np.ones((3, 2), complex)
    assert_array_equal(values(cli, "bfloat16"), floats)
    assert_array_equal(values(cli, "int12"), [[-2048, 2047]])
    assert_array_equal(values(cli, "bits"), [[1, 65535]])
    assert_array_equal(values(cli, "blocks"), CUBE.reshape(-1, 6))
    categories = cli.preview("a.h5", "--dataset", "enum")
    assert_array_equal(categories.values, [[7, -1]])
    assert "categories" in categories["warnings"][0]
    assert "complex numbers" in refusal(cli, "complex")


def test_links_and_odd_names(cli):
    Path("my données").mkdir()
    with h5py.File("my données/größe 1.h5", "w") as file:
        file.create_dataset("λ values/数据", data=MATRIX, compression="gzip")
    with h5py.File("my données/a b.h5", "w", userblock_size=512) as file:
        file["far away"] = h5py.ExternalLink("größe 1.h5", "/λ values")
        file["près"] = h5py.SoftLink("/far away/数据")
    for name in ("far away/数据", "près"):
        assert_array_equal(values(cli, name, file="my données/a b.h5"), MATRIX)


def test_a_virtual_dataset_needs_its_sources(cli):
    layout = h5py.VirtualLayout((16, 3), "f8")
    for index in range(2):
        with h5py.File(f"part {index}.h5", "w") as file:
            file.create_dataset("X", data=MATRIX + index, compression="lzf")
        layout[index::2] = h5py.VirtualSource(f"part {index}.h5", "X", (8, 3))
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("X", layout, fillvalue=-1)
        whole = file["X"][...]
    assert_array_equal(values(cli), whole)
    assert_array_equal(values(cli, "X", "--feature-axis", 0), whole.T)
    shutil.move("part 1.h5", "moved.h5")
    assert "part 1.h5 is missing" in refusal(cli)


@pytest.mark.parametrize("prefix", ["far", "${ORIGIN}/far"])
def test_raw_storage_is_found_by_a_prefix(cli, prefix):
    Path("far").mkdir()
    MATRIX.astype("f4").tofile("far/all.raw")
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", MATRIX.shape, "f4", external="all.raw")
    assert "all.raw, which is missing" in refusal(cli)
    cli.variables["HDF5_EXTFILE_PREFIX"] = prefix
    assert_array_equal(values(cli), MATRIX)


def test_raw_storage_is_found_beside_its_file(cli):
    raw = MATRIX.astype(">i4").tobytes()
    Path("one.raw").write_bytes(b"head" + raw[:42])
    Path("two.raw").write_bytes(raw[42:])
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        segments = [("one.raw", 4, 42), ("two.raw", 0, h5py.h5f.UNLIMITED)]
        file.create_dataset("X", MATRIX.shape, ">i4", external=segments)
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    assert_array_equal(values(cli, file="../a.h5"), MATRIX)
    os.chdir("..")
    os.truncate("two.raw", 50)
    assert "two.raw, which is cut short" in refusal(cli)
    os.remove("one.raw")
    assert "one.raw, which is missing" in refusal(cli)


def test_linked_files_are_read_without_a_lock(cli):
    with h5py.File("b.h5", "w") as file:
        file["X"] = MATRIX
    with h5py.File("a.h5", "w") as file:
        file["linked"] = h5py.ExternalLink("b.h5", "X")
        layout = h5py.VirtualLayout(MATRIX.shape, "f8")
        layout[:] = h5py.VirtualSource("b.h5", "X", MATRIX.shape)
        file.create_virtual_dataset("virtual", layout)
    with open("b.h5") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        for name in ("linked", "virtual"):
            assert_array_equal(values(cli, name), MATRIX)


@pytest.mark.parametrize("storage", STORAGE)
def test_neighbouring_axes_can_be_the_columns_together(cli, storage):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=CUBE, **STORAGE[storage])
    assert_array_equal(values(cli, "X", "--feature-axis", "1:2"), CUBE.reshape(5, 42))
    assert_array_equal(values(cli, "X", "--feature-axis", "0:1"), CUBE.reshape(35, 6).T)
    for axes in ("0:2", "2:1"):
        assert "leave an axis for the rows" in refusal(cli, "X", "--feature-axis", axes)


@pytest.mark.parametrize("shape", [(5, 4, 4), (5, 4, 6, 3)])
def test_a_stack_of_images_is_told_how_to_become_rows(cli, shape):
    images = np.arange(np.prod(shape)).reshape(shape)
    np.save("a.npy", images)
    axes = f"1:{len(shape) - 1}"
    assert f"(--feature-axis {axes})" in cli.preview("a.npy")["warnings"][0]
    seen = cli.preview("a.npy", "--feature-axis", axes)
    assert_array_equal(seen.values, images.reshape(5, -1))
    assert (seen["subject"], seen["warnings"]) == ("matrix", [])


@pytest.mark.parametrize("rows", [8, 12])
def test_parts_that_were_never_written_are_noted(cli, rows):
    with h5py.File("a.h5", "w") as file:
        chunked = file.create_dataset("X", (rows, 3), "f8", chunks=(3, 2), compression="gzip")
        chunked[:8] = MATRIX
        file["source"] = MATRIX
        layout = h5py.VirtualLayout((rows, 3), "f8")
        layout[:8] = h5py.VirtualSource(file["source"])
        file.create_virtual_dataset("virtual", layout, fillvalue=-1)
    for name in ("X", "virtual"):
        warnings = cli.preview("a.h5", "--dataset", name)["warnings"]
        assert ["never written" in each for each in warnings] == [True] * (rows > 8)
