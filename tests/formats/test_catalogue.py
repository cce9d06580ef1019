"""What a file is taken for, and which of its matrices is chosen."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io


@pytest.mark.parametrize(
    ("name", "write", "remedy"),
    [
        ("a.mat", lambda name: scipy.io.savemat(name, {"a": 1.0}, format="4"), "-v7"),
        ("a.hdf", lambda name: Path(name).write_bytes(b"\x0e\x03\x13\x01\0"), "h4toh5"),
        ("a.xlsx", lambda name: Path(name).write_bytes(b"PK\x03\x04\0"), "as CSV"),
        ("a.parquet", lambda name: Path(name).write_bytes(b"PAR1\x15\x04"), "download it again"),
    ],
)
def test_other_kinds_of_file_come_with_a_way_to_convert_them(cli, name, write, remedy):
    write(name)
    assert remedy in cli.error("list", name)
    assert remedy in cli.error("preview", name, "--dataset", "a")


def test_a_plain_file_has_no_datasets(cli):
    Path("a.csv").write_text("PAR1,b\n1,2\n3,4\n")
    assert list(cli.entries("a.csv")) == ["/"]
    assert "has no dataset /X" in cli.error("preview", "a.csv", "--dataset", "/X")


def test_equally_long_vectors_yield_to_a_real_matrix(cli):
    with h5py.File("a.h5", "w") as file:
        file.update({f"g/{name}": np.arange(9.0) for name in "xyz"})
    assert cli.preview("a.h5").values.shape == (9, 3)
    with h5py.File("a.h5", "a") as file:
        file["points"] = np.ones((9, 2))
    assert cli.preview("a.h5").values.shape == (9, 2)
