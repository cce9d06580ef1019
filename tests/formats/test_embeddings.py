"""The binary files that embeddings come in, and choosing rows by their texts."""

import json
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import safetensors.numpy
import scipy.sparse

VECTORS = np.random.default_rng(0).normal(size=(300, 12)).astype("f4")
TEXTS = [f"{['red fox', 'Größe a=b', 'cat and dog'][row % 3]} {row}" for row in range(300)]
IDS = np.arange(300) + 2**60
each_saver = pytest.mark.parametrize("save", [np.savez, np.savez_compressed])


def ids_of(preview):
    return [int(each) for each in preview.annotations["id"]]


@each_saver
@pytest.mark.parametrize("order", "CF")
def test_an_archive_opens_its_matrix_with_the_vectors_beside_it(cli, save, order):
    matrix = np.asarray(VECTORS, order=order)
    save(
        "a.npz",
        id=IDS[:, None],
        xy=VECTORS[:, :2],
        e=matrix,
        text=TEXTS,
        loose=np.array(TEXTS, object),
    )
    preview = cli.preview("a.npz")
    assert preview["dataset"] == "/e"
    assert np.array_equal(preview.values.astype("f4"), VECTORS)
    assert ids_of(preview) == list(IDS) and preview.annotations["text"] == TEXTS
    assert preview.row_names == preview.annotations["id"]
    assert "loose" in cli.run("cluster", "a.npz", "-k", 2).stderr
    assert cli.preview("a.npz", "--dataset", "xy").values.shape == (300, 2)


@each_saver
def test_a_large_archive_clusters_as_its_array_does(cli, save):
    rows = np.random.default_rng(1).random((60_000, 20), "f4")
    save("a.npz", rows)
    np.save("a.npy", rows)
    assert cli.cluster("a.npz", k=3)["inertia"] == cli.cluster("a.npy", k=3)["inertia"]


def test_awkward_archives_are_explained(cli):
    np.savez("two.npz", train=VECTORS, test=VECTORS[:9])
    assert "no one obvious matrix" in cli.error("cluster", "two.npz", "-k", 2)
    assert "has no dataset" in cli.error("preview", "two.npz", "--dataset", "other")
    np.savez("dense.npz", data=VECTORS, format="v1", shape=VECTORS.shape)
    assert cli.preview("dense.npz").values.shape == VECTORS.shape
    scipy.sparse.save_npz("sparse.npz", scipy.sparse.csr_matrix(VECTORS))
    assert "load_npz" in cli.error("cluster", "sparse.npz", "-k", 2)
    np.savez_compressed("a.npz", VECTORS)
    whole = Path("a.npz").read_bytes()
    for damaged in whole[:5000], whole[:5000] + bytes(8) + whole[5008:]:
        Path("a.npz").write_bytes(damaged)
        assert "damaged" in cli.error("cluster", "a.npz", "-k", 2)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "u1", "i4"])
def test_safetensors(cli, dtype):
    values = np.abs(VECTORS * 20).astype(dtype)
    safetensors.numpy.save_file({"a/e": values, "id": IDS}, "a.safetensors", {"by": "a test"})
    preview = cli.preview("a.safetensors")
    assert np.array_equal(preview.values.astype(dtype), values) and ids_of(preview) == list(IDS)
    Path("cut").write_bytes(Path("a.safetensors").read_bytes()[:-1])
    assert "cut short" in cli.error("preview", "cut", "--dataset", "a.e")


def write_tensor(dtype, content, shape=VECTORS.shape):
    entry = {"dtype": dtype, "shape": shape, "data_offsets": [0, len(content)]}
    header = json.dumps({"e": entry}).encode()
    Path("a.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + content)


@pytest.mark.parametrize("rows", [2.5, 1e300])
def test_a_tensor_needs_whole_sizes(cli, rows):
    write_tensor("F32", VECTORS.tobytes(), (rows, 2))
    assert "no whole number" in cli.error("preview", "a.safetensors")


def test_bfloat16_clusters_as_the_same_values_in_float32_do(cli):
    halves = VECTORS.view("u4") >> 16
    write_tensor("BF16", halves.astype("u2").tobytes())
    np.save("a.npy", (halves << 16).view("f4"))
    assert cli.cluster("a.safetensors", k=4)["inertia"] == cli.cluster("a.npy", k=4)["inertia"]
    write_tensor("F8_E4M3", bytes(VECTORS.size))
    assert "F8_E4M3" in cli.error("preview", "a.safetensors")


def vector_bytes(ending, values):
    if ending.endswith("bin"):
        return struct.pack("<II", *values.shape) + values.tobytes()
    return b"".join(struct.pack("<I", len(row)) + row.tobytes() for row in values)


@pytest.mark.parametrize(
    ("ending", "dtype"),
    {
        "fvecs": "f4",
        "ivecs": "i4",
        "bvecs": "u1",
        "fbin": "f4",
        "f16bin": "f2",
        "u8bin": "u1",
        "i8bin": "i1",
    }.items(),
)
def test_benchmark_vectors(cli, ending, dtype):
    values = np.abs(VECTORS * 20).astype(dtype)
    Path(f"a.{ending}").write_bytes(vector_bytes(ending, values))
    assert np.array_equal(cli.preview(f"a.{ending}").values.astype(dtype), values)
    Path(f"a.{ending}").write_bytes(vector_bytes(ending, values)[:-1])
    assert "is not the size of" in cli.error("preview", f"a.{ending}")


def test_ragged_vectors_are_refused_even_if_the_size_fits(cli):
    rows = [*VECTORS[:7], VECTORS[7, :11], VECTORS.ravel()[:13], *VECTORS[9:]]
    Path("a.fvecs").write_bytes(vector_bytes("fvecs", rows))
    assert "row 7 has 11 values" in cli.error("cluster", "a.fvecs", "-k", 2)


def write_hdf5():
    with h5py.File("a.h5", "w") as file:
        file.update({"e": VECTORS, "id": IDS, "text": TEXTS, "short": IDS[:5], "total": IDS})
        file["food contains nuts"] = IDS % 2


def test_vectors_beside_an_hdf5_matrix_are_its_annotations(cli):
    write_hdf5()
    Path("private").write_bytes(bytes(300))
    with h5py.File("a.h5", "a") as file:
        file.create_dataset("outside", (300,), "u1", external="private")
    preview = cli.preview("a.h5", "--dataset", "e")
    assert list(preview.annotations) == ["food contains nuts", "id", "text"]
    assert ids_of(preview) == list(IDS) and preview.annotations["text"] == TEXTS


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("text contains red fox", lambda row: row % 3 == 0),
        ("text CONTAINS öß and food contains nuts==1", lambda row: row % 6 == 1),
        ("text contains 'a=b' or text contains 'and dog'", lambda row: row % 3 > 0),
        ("'text' contains 29", lambda row: "29" in str(row)),
    ],
)
def test_rows_are_chosen_by_what_their_text_contains(cli, where, holds):
    write_hdf5()
    cli.cluster("a.h5", "--dataset", "e", "--where", where, "-o", "labels.npy")
    assert list(np.load("labels.npy") >= 0) == [holds(row) for row in range(300)]


def test_a_number_contains_nothing(cli):
    write_hdf5()
    arguments = "cluster", "a.h5", "--dataset", "e", "-k", 1, "--where", "id contains 7"
    assert "only text contains" in cli.error(*arguments)
