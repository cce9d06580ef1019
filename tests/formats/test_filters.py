"""Chunks: every filter, every kind of index, gaps and damage."""

import h5py
import hdf5plugin
import numpy as np
import pytest
import tables
from numpy.testing import assert_array_equal

DATA = np.random.default_rng(0).integers(0, 9, (101, 37)).astype("f4")
CHUNK = (67, 33)
FILTERS = {
    "none": {},
    "gzip": {"compression": "gzip"},
    "gzip, shuffled and checked": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "checked": {"fletcher32": True},
    "szip": {"compression": "szip"},
    "lzf": {"compression": "lzf", "shuffle": True},
    "lzf after scaleoffset": {"compression": "lzf", "scaleoffset": 3},
    "blosc": hdf5plugin.Blosc(),
    "blosc with zstd": hdf5plugin.Blosc("zstd", shuffle=hdf5plugin.Blosc.BITSHUFFLE),
    "blosc2": hdf5plugin.Blosc2(),
    "zstd": hdf5plugin.Zstd(),
    "lz4": hdf5plugin.LZ4(),
    "bitshuffle": hdf5plugin.Bitshuffle(cname="none"),
    "bitshuffle with lz4": hdf5plugin.Bitshuffle(cname="lz4"),
    "bitshuffle with zstd": hdf5plugin.Bitshuffle(cname="zstd"),
    "bitshuffle in small blocks": hdf5plugin.Bitshuffle(nelems=16),
    "lz4 in small blocks": hdf5plugin.LZ4(nbytes=50),
    "bzip2": hdf5plugin.BZip2(),
    "zfp": hdf5plugin.Zfp(reversible=True),
}


def values(cli, dataset="X"):
    return cli.preview("a.h5", "--dataset", dataset).values


def refusal(cli, dataset="X"):
    return cli.error("cluster", "a.h5", "--dataset", dataset, "-k", 1, "--engine", "cpu")


def add_view(file):
    """libhdf5 itself unpacks what lies behind a virtual dataset."""
    layout = h5py.VirtualLayout(file["X"].shape, file["X"].dtype)
    layout[:] = h5py.VirtualSource(".", "X", file["X"].shape)
    file.create_virtual_dataset("view", layout)


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_needs_nothing_installed_or_set(cli, name):
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset("X", data=DATA, chunks=CHUNK, **FILTERS[name])
        assert dataset.id.get_chunk_info(0).filter_mask == 0
        add_view(file)
    assert_array_equal(values(cli), DATA)
    assert_array_equal(values(cli, "view"), DATA)


@pytest.mark.parametrize("name", ["lzf", "bzip2", "zstd", "lz4", "bitshuffle with lz4"])
def test_a_large_chunk_that_shrinks_to_little(cli, name):
    data = np.zeros((1500, 1000), "u1")
    data[-1, -1] = 30
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=data, chunks=data.shape, **FILTERS[name])
        add_view(file)
    for dataset in ("X", "view"):
        assert cli.cluster("a.h5", "--dataset", dataset)["inertia"] == pytest.approx(899.4)


@pytest.mark.parametrize("library", ["zlib", "bzip2", "blosc:lz4", "blosc2", "blosc2:zstd"])
def test_filters_as_pytables_writes_them(cli, library):
    with tables.open_file("a.h5", "w") as file:
        filters = tables.Filters(5, library, fletcher32=library == "zlib")
        file.create_carray("/", "X", obj=DATA, chunkshape=CHUNK, filters=filters)
    assert_array_equal(values(cli), DATA)


def test_a_missing_filter_is_named(cli):
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        options = {"chunks": (4, 2), "compression": 305, "allow_unknown_filter": True}
        file.create_dataset("X", (4, 2), "f4", **options).id.write_direct_chunk((0, 0), b"packed")
    assert "LZO (id 305)" in refusal(cli)


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("limits", [None, (500, 99), (None, 99), (500, None), (None, None)])
def test_every_chunk_index_with_gaps_behind_a_user_block(cli, libver, limits):
    with h5py.File("a.h5", "w", libver=libver, userblock_size=1024) as file:
        options = {"chunks": (8, 5), "maxshape": limits, "compression": "gzip", "fillvalue": -3}
        dataset = file.create_dataset("X", DATA.shape, ">f4", **options)
        dataset[20:, 7:] = DATA[20:, 7:]
        dataset[:3, :3] = 1
        whole = dataset[...]
    assert_array_equal(values(cli), np.where(whole == -3, np.nan, whole))


@pytest.mark.parametrize("options", [{}, {"chunks": DATA.shape, "compression": "gzip"}])
def test_one_piece_behind_a_user_block_written_or_not(cli, options):
    with h5py.File("a.h5", "w", libver="latest", userblock_size=512) as file:
        file.create_dataset("X", DATA.shape, "f4", fillvalue=-2, **options)
    assert_array_equal(values(cli), np.full(DATA.shape, np.nan))
    with h5py.File("a.h5", "r+") as file:
        file["X"][...] = DATA
    assert_array_equal(values(cli), DATA)


def test_chunks_that_skipped_a_filter(cli):
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset("X", data=DATA, chunks=(40, 16), compression=1, shuffle=True)
        planes = DATA[:40, :16].copy().view("u1").reshape(-1, 4).T
        dataset.id.write_direct_chunk((0, 0), planes.tobytes(), 0b10)
        dataset.id.write_direct_chunk((40, 0), DATA[40:80, :16].tobytes(), 0b11)
    assert_array_equal(values(cli), DATA)


def test_a_checksum_beneath_the_other_filters(cli):
    """The order in which NetCDF applies them."""
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk(CHUNK)
    creation.set_fletcher32()
    creation.set_shuffle()
    creation.set_deflate(1)
    with h5py.File("a.h5", "w") as file:
        space = h5py.h5s.create_simple(DATA.shape)
        h5py.h5d.create(file.id, b"X", h5py.h5t.IEEE_F64LE, space, creation)
        file["X"][...] = DATA
    assert_array_equal(values(cli), DATA)


def rewrite_first_chunk(name, change):
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset("X", data=DATA, chunks=CHUNK, **FILTERS[name])
        dataset.id.write_direct_chunk((0, 0), change(dataset.id.read_direct_chunk((0, 0))[1]))
        add_view(file)


DAMAGE = {
    "overwritten": lambda chunk: chunk[:16] + b"\xff" * (len(chunk) - 16),
    "cut": lambda chunk: chunk[: len(chunk) // 2],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "name", ["gzip", "blosc", "blosc2", "zstd", "lz4", "bitshuffle with lz4", "bzip2"]
)
def test_damaged_compressed_data_is_called_so(cli, name, damage):
    rewrite_first_chunk(name, DAMAGE[damage])
    for dataset in ("X", "view"):
        said = refusal(cli, dataset)
        assert f"/{dataset} in" in said and "its compressed data cannot be unpacked" in said


@pytest.mark.parametrize("name", ["lzf", "bitshuffle"])
def test_a_chunk_that_unpacks_too_short_is_refused(cli, name):
    rewrite_first_chunk(name, DAMAGE["cut"])
    assert "cannot be unpacked" in refusal(cli)


def test_a_damaged_run_file_gets_the_same_words(cli):
    with h5py.File("a.h5", "w") as file:
        file["X"] = np.arange(9000.0)
    cli.cluster("a.h5", "-o", "run.h5", k=2)
    with h5py.File("run.h5", "r+") as file:
        file["labels"].id.write_direct_chunk((0,), b"not gzip")
    said = cli.error("export", "run.h5", "-o", "labels.csv")
    assert "run.h5" in said and "its compressed data cannot be unpacked" in said


def test_a_wrong_checksum_is_noticed(cli):
    rewrite_first_chunk("checked", lambda chunk: b"\x01" + chunk[1:])
    assert "does not match its checksum" in refusal(cli)
