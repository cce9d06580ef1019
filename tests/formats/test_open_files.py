"""Files that a writer still holds, and more files than a process may usually keep open."""

import resource
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

VALUES = np.arange(12.0).reshape(4, 3)


def point_to(name):
    layout = h5py.VirtualLayout(VALUES.shape, "f8")
    layout[:] = h5py.VirtualSource(name, "X", VALUES.shape)
    with h5py.File("virtual.h5", "w") as file:
        file.create_virtual_dataset("X", layout)
    with h5py.File("linked.h5", "w") as file:
        file["X"] = h5py.ExternalLink(name, "X")
    return name, "virtual.h5", "linked.h5"


@pytest.mark.parametrize("locking", [True, False])
@pytest.mark.parametrize(
    "options", [{}, {"libver": "v108", "userblock_size": 1024}, {"libver": "latest"}]
)
def test_a_file_is_refused_until_its_writer_closes_it(cli, options, locking):
    names = point_to("a.h5")
    with h5py.File("a.h5", "w", locking=locking, **options) as file:
        file["X"] = VALUES
        file.flush()
        for name in names:
            for choice in [], ["--dataset", "X"]:
                assert "a.h5: it is in use by a program" in cli.error("preview", name, *choice)
    with h5py.File("a.h5"):  # A reader is no obstacle.
        for name in names:
            assert_array_equal(cli.preview(name).values, VALUES)


def test_a_writer_that_has_not_flushed_or_has_changed_nothing(cli):
    with h5py.File("a.h5", "w") as file:
        file["X"] = VALUES
        assert "in use" in cli.error("preview", "a.h5")
    with h5py.File("a.h5", "r+"):
        assert "in use" in cli.error("preview", "a.h5")
        shutil.copy("a.h5", "copy.h5")
    assert_array_equal(cli.preview("copy.h5").values, VALUES)


def test_a_file_opened_for_swmr_is_read(cli):
    names = point_to("a.h5")
    with h5py.File("a.h5", "w", libver="latest") as file:
        dataset = file.create_dataset("X", VALUES.shape, "f8", chunks=(1, 3), maxshape=(None, 3))
        file.swmr_mode = True
        dataset[:3] = VALUES[:3]
        dataset.flush()
        for name in names:
            assert_array_equal(cli.preview(name).values, [*VALUES[:3], [np.nan] * 3])


def cluster_with_limit(cli, soft, hard, *arguments):
    return subprocess.run(
        cli.command("cluster", *arguments, "-k", 2, "--engine", "cpu", "-o", "labels.npy"),
        capture_output=True,
        check=False,
        text=True,
        env=cli.variables,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)),
    )


def test_more_datasets_or_files_than_descriptors(cli):
    with h5py.File("group.h5", "w") as file:
        for index in range(300):
            file.create_dataset(f"g/{index}", data=VALUES[:, 0], chunks=index % 2 == 0 or None)
            np.save(f"{index}.npy", VALUES)
            np.savetxt(f"{index}.csv", VALUES, delimiter=",")
    sources = [[f"{index}.{ending}" for index in range(300)] for ending in ("npy", "csv")]
    for source, rows in zip([["group.h5", "--dataset=g"], *sources], [4, 1200, 1200], strict=True):
        done = cluster_with_limit(cli, 128, 128, *source)
        assert done.returncode == 0, done.stderr
        assert len(np.load("labels.npy")) == rows


@pytest.mark.parametrize("dataset", ["virtual", "linked"])
def test_files_that_libhdf5_keeps_open_raise_the_limit_or_name_it(cli, dataset):
    layout = h5py.VirtualLayout((4, 200), "f8")
    with h5py.File("all.h5", "w") as whole:
        for index in range(200):
            with h5py.File(f"{index}.h5", "w") as file:
                file["X"] = VALUES[:, 0]
            layout[:, index] = h5py.VirtualSource(f"{index}.h5", "X", (4,))
            whole[f"linked/{index}"] = h5py.ExternalLink(f"{index}.h5", "X")
        whole.create_virtual_dataset("virtual", layout)
    done = cluster_with_limit(cli, 128, 1024, "all.h5", "--dataset", dataset)
    assert done.returncode == 0, done.stderr
    assert len(set(np.load("labels.npy"))) == 2
    done = cluster_with_limit(cli, 128, 128, "all.h5", "--dataset", dataset)
    assert done.returncode == 1 and "ulimit -n" in done.stderr and "damaged" not in done.stderr
