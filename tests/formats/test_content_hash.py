"""A run finds its source unchanged by this hash, so nothing but the values may go into it."""

import h5py
import numpy as np
import pytest


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("gaps", [[], [3], [9000, 9001, 70_000, 149_999]])
def test_the_hash_is_the_same_however_rows_are_read(cli, dtype, gaps):
    values = np.random.default_rng(0).normal(size=(150_000, 37)).astype(dtype)
    values[gaps, 5] = np.nan
    with h5py.File("data.h5", "w") as file:
        file["flat"] = values
        file["turned"] = values.T
        file.create_dataset("chunked", data=values, chunks=(1000, 37))

    def run(*arguments):
        quick = ["--init", "first", "--max-iterations", 1]
        cli.cluster("data.h5", "--dataset", *arguments, *quick, "-o", "run.h5", k=3)
        with h5py.File("run.h5") as file:
            assert list(np.flatnonzero(file["labels"][:] < 0)) == gaps
            return file.attrs["content_hash"], file.attrs["inertia"]

    expected = run("chunked", "--where", "total<1e9", "--threads", 1)
    assert run("flat") == expected
    assert run("turned", "--feature-axis", 0) == expected
    assert run("chunked") == expected
