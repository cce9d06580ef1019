"""Processes that were started together do the same with the same data, or refuse."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

CLUSTER = "cluster rows.npy -k 3"
ASSIGN = "assign rows.npy --model"


@pytest.fixture(autouse=True)
def rows(own_folder):
    """Three megabytes, which ranks compare in several pieces."""
    values = np.random.default_rng(0).normal(size=(6000, 128)).astype(np.float32)
    values[:, 0] += 50 * (np.arange(6000) % 3)
    np.save("rows.npy", values)
    return values


def together(cli, *lines):
    """Runs one rank with each line."""
    command = cli.command(ranks=1)[:-3]
    for line in lines:
        command += ["-n", "1", *cli.command(*line.split()), ":"]
    return subprocess.run(command[:-1], capture_output=True, check=False, text=True, timeout=60)


def refusal(cli, *lines):
    done = together(cli, *lines)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr


def test_other_options_are_named(cli):
    odd = "cluster rows.npy -k 4 --seed 1 --prepare unit --feature-axis 1 -o b.h5"
    said = refusal(cli, f"{CLUSTER} -o a.h5", f"{CLUSTER} -o a.h5", odd)
    assert "Rank 2 differs from rank 0" in said
    for name in (
        " k ('4', not '3')",
        "seed ('1'",
        "prepare ('unit'",
        "feature-axis ('1'",
        "output ('b",
    ):
        assert name in said


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (CLUSTER, "sweep rows.npy -k 3", "subcommand ('sweep', not 'cluster')"),
        ("--version", CLUSTER, "subcommand"),
        ("sweep rows.npy -k 2:3", "sweep rows.npy -k 2:4", " k ('2 3 4', not '2 3')"),
        (f"{CLUSTER} -o a.h5", f"{CLUSTER} -o a.h5 --force", "force ('true'"),
        (f"{CLUSTER} -o a.h5", f"{CLUSTER} -o a.h5 --checkpoint-every 5", "checkpoint-every ("),
        (
            CLUSTER,
            f"{CLUSTER} --encoding latin1 --header 2 --sparse-format csc",
            "encoding ('latin1'",
        ),
        ("export a.h5 -o a.csv", "export b.h5 -o b.csv", "its arguments"),
    ],
)
def test_other_commands_are_refused(cli, first, second, cause):
    assert cause in refusal(cli, first, second)


def test_other_inputs_are_refused(cli, rows):
    for name, first in ("a", 0), ("b", 1):
        np.save(f"start-{name}.npy", rows[first : first + 3])
        np.save(f"chosen-{name}.npy", np.arange(first, 100))
        cli.cluster("rows.npy", "-o", f"model-{name}.h5", k=2 + first)
        with h5py.File("both.h5", "a") as file:
            file[name] = rows[first : first + 10]
    for line, cause in (
        (CLUSTER + " --centroids start-{}.npy", "other centroids"),
        (CLUSTER + " --rows chosen-{}.npy", "other rows"),
        (ASSIGN + " model-{}.h5", "--model"),
        ("cluster both.h5 -k 2 --dataset /{}", "dataset ('/b'"),
    ):
        assert cause in refusal(cli, line.format("a"), line.format("b"))


def test_a_copy_that_differs_in_one_value_is_refused(cli, rows):
    rows[2500, 7] += 1
    np.save("stale.npy", rows)
    said = refusal(cli, CLUSTER, CLUSTER, "cluster stale.npy -k 3")
    assert "Rank 2 has other data than rank 0" in said


@pytest.mark.parametrize(("file", "remedy"), [("a.h5", "--force"), ("a.h5.checkpoint", "--resume")])
def test_all_ranks_end_if_a_file_is_in_the_way(cli, file, remedy):
    Path(file).write_text("theirs")
    line = f"{CLUSTER} -o a.h5"
    assert remedy in refusal(cli, line, line)
    assert Path(file).read_text() == "theirs"
    assert together(cli, f"{line} --force", f"{line} --force").returncode == 0
    assert [found.name for found in Path().glob("*.h5*")] == ["a.h5"]


def test_machines_and_paths_may_differ(cli):
    alone = cli.cluster("rows.npy", "-o", "model.h5", k=3)
    shutil.copy("rows.npy", "copy.npy")
    shutil.copy("model.h5", "copy.h5")
    machine = "--engine reference --threads 1 --device 1 --memory-limit 1M --gpu-memory-limit 1G"
    for usual, other in (
        (CLUSTER, "cluster copy.npy -k 3"),
        (f"{ASSIGN} model.h5", "assign copy.npy --model copy.h5"),
    ):
        done = together(
            cli, f"{usual} --json -o a.h5", f"{other} {machine} -o a.h5", f"{usual} -o a.h5"
        )
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["inertia"] == alone["inertia"]


def set_variables(cli, text):
    cli.variables |= dict(pair.split("=") for pair in text.split())


@pytest.mark.parametrize(
    "variables",
    [
        "PMI_SIZE=2 PMI_RANK=0",
        "MV2_COMM_WORLD_SIZE=4",
        "MPI_LOCALNRANKS=2 PMI_ID=0",
        "PALS_RANKID=3",
        "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0",
        "OMPI_COMM_WORLD_SIZE=2",
    ],
)
def test_unconnected_copies_are_refused_unless_meant(cli, variables):
    set_variables(cli, variables)
    said = cli.error(*CLUSTER.split())
    assert variables.split()[0] in said and "LLOYDSCOPE_INDEPENDENT=1" in said
    set_variables(cli, "LLOYDSCOPE_INDEPENDENT=1")
    assert cli.cluster("rows.npy")["plan"] == ""


@pytest.mark.parametrize(
    "variables",
    [
        "SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_PROCID=0",
        "SLURM_ARRAY_TASK_ID=3 SLURM_ARRAY_TASK_COUNT=9 SLURM_PROCID=0",
        "SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0 PMIX_RANK=0",
        "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_PTY_PORT=1",
        "PMI_SIZE=1 SLURM_STEP_NUM_TASKS=2",
    ],
)
def test_one_process_of_an_allocation_runs(cli, variables):
    set_variables(cli, variables)
    assert cli.cluster("rows.npy")["plan"] == ""


def test_rows_beyond_the_data_limit_stream(cli):
    limit = 200 << 20
    np.lib.format.open_memmap("large.npy", "w+", np.float32, (limit // 4096, 1024))[0] = 0.5
    done = subprocess.run(
        cli.command("cluster", "large.npy", "-k", 1, "--engine", "cpu", "--threads", 2, "--json"),
        capture_output=True,
        check=False,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )
    assert done.returncode == 0, done.stderr
    assert "rows stream from the file" in json.loads(done.stdout)["plan"]
