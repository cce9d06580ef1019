"""After a kill or on a full disk, the old file is whole or the new one is.

LLOYDSCOPE_ROUNDS says how often each writer is killed while it writes.
"""

import os
import random
import shlex
import subprocess
import time
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

ROUNDS = int(os.environ.get("LLOYDSCOPE_ROUNDS", "6"))
ROWS = 20_000


def from_hdf5(path):
    def read(file):
        with h5py.File(file) as opened:
            return opened[path][:]

    return read


EXPORTS = {
    "out.h5": ((), from_hdf5("labels")),
    "rows.h5": (("--cluster", 0), from_hdf5("source_rows")),
    "out.csv": ((), lambda file: pd.read_csv(file)["label"]),
    "out.npy": ((), np.load),
    "out.vtp": ((), lambda file: Path(file).read_bytes()),
    "out.h5ad": ((), lambda file: anndata.read_h5ad(file).obs["cluster"].cat.codes),
}


@pytest.fixture(autouse=True)
def cells(own_folder, cli):
    values = np.random.default_rng(0).normal(size=(ROWS, 10)).astype(np.float32)
    anndata.AnnData(values).write_h5ad("cells.h5ad")
    cli.cluster("cells.h5ad", "--max-iterations", 5, "-o", "run.h5", k=4)


def hidden_files():
    return list(Path().glob(".*"))


def pending_bytes():
    try:
        return sum(file.stat().st_size for file in hidden_files())
    except FileNotFoundError:
        return 0


@pytest.mark.parametrize("name", EXPORTS)
def test_a_killed_export(cli, name):
    flags, read = EXPORTS[name]
    command = cli.command("export", "run.h5", "-o", name, "--force", *flags)
    subprocess.run(command, check=True, capture_output=True)
    expected, size = read(name), Path(name).stat().st_size
    hits = 0
    for _ in range(100 * ROUNDS):
        Path(name).write_bytes(b"old")
        for file in hidden_files():
            file.unlink()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            wanted = random.uniform(0, size)
            while process.poll() is None and pending_bytes() <= wanted:
                pass
            process.kill()
        assert Path(name).read_bytes() == b"old" or np.array_equal(read(name), expected)
        hits += pending_bytes() > 0
        if hits == ROUNDS:
            break
    assert hits > 0
    subprocess.run(command, check=True, capture_output=True)
    assert hidden_files() == []


def test_a_run_that_is_killed_again_and_again(cli):
    flags = "cluster", "cells.h5ad", "-k", 9, "--engine", "cpu", "--tolerance", -1, "--no-history"
    flags = *flags, "--max-iterations", 100 * ROUNDS
    cli.json(*flags, "-o", "unbroken.h5")
    command = cli.command(*flags, "-o", "out.h5", "--resume", "--checkpoint-every", 0)
    for _ in range(ROUNDS):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith("checkpoint") for line in process.stderr)
            time.sleep(random.uniform(0, 0.02))
            process.kill()
    assert "Resuming" in cli.run(*flags, "-o", "out.h5", "--resume").stderr
    for path in "labels", "centroids", "history/inertia":
        assert np.array_equal(from_hdf5(path)("out.h5"), from_hdf5(path)("unbroken.h5"))


def on_a_disk_of(size, script):
    """Runs a shell script with a file system of that many bytes at `disk`, which only it sees."""
    Path("disk").mkdir(exist_ok=True)
    mount = f"mount -t tmpfs -o size={size} tmpfs disk || exit 77; "
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount + script]
    done = subprocess.run(command, capture_output=True, check=False, text=True, timeout=300)
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("This user may not mount a small file system.")
    return done


@pytest.mark.parametrize("name", EXPORTS)
def test_a_full_disk_keeps_the_old_file(cli, name):
    flags = *EXPORTS[name][0], "--force"
    cli.json("export", "run.h5", "-o", name, *flags)
    export = shlex.join(map(str, cli.command("export", "run.h5", "-o", f"disk/{name}", *flags)))
    for share in 0, 0.3, 0.6, 0.9:
        size = 4096 + int(share * Path(name).stat().st_size)
        done = on_a_disk_of(
            size, f"echo old > disk/{name}; {export}; echo $?; ls -A disk; cat disk/*"
        )
        assert done.stdout.split() == ["1", name, "old"]
        assert "the disk or your quota is full" in done.stderr


def test_a_full_disk_keeps_the_last_checkpoint(cli):
    flags = "cluster", "cells.h5ad", "-k", 30, "--engine", "cpu", "--max-iterations", 25
    cli.json(*flags, "-o", "unbroken.h5")
    run = shlex.join(map(str, cli.command(*flags, "-o", "disk/out.h5", "--checkpoint-every", 0)))
    done = on_a_disk_of(110_000, f"{run}; echo $?; ls -A disk; cp disk/* .")
    assert done.stdout.split() == ["1", "out.h5.checkpoint"]
    assert "goes on without a checkpoint" in done.stderr
    assert "Resuming" in cli.run(*flags, "-o", "out.h5", "--resume").stderr
    assert np.array_equal(from_hdf5("labels")("out.h5"), from_hdf5("labels")("unbroken.h5"))
