"""Run files, workspaces and checkpoints: a fault is named, and the sample checkpoint resumes."""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

SAMPLES = Path(__file__).parents[1] / "core/io"
# The commands that made the sample checkpoints, which must never be written anew.
CLUSTER = "cluster", "rows.npy", "-k", 6, "--init", "first", "--engine", "cpu"
DEFAULT_RUN = "cluster", "rows.npy", "-k", 30, "--engine", "cpu"
RESULT = "labels", "centroids", "history/reassignments", "history/move_gaps", "history/move_labels"


def write_rows():
    index = np.arange(300)
    np.save("rows.npy", np.column_stack([index, index * index % 101]).astype(np.float32))


def assert_resumed_is_unbroken():
    with h5py.File("run.h5") as resumed, h5py.File("unbroken.h5") as unbroken:
        for path in RESULT:
            np.testing.assert_array_equal(resumed[path], unbroken[path])


def test_forgetting_to_resume_is_pointed_out(cli):
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-1.h5", "run.h5.checkpoint")
    assert "Go on from it (--resume)" in cli.error(*CLUSTER, "-o", "run.h5")
    assert "Resuming after iteration 5." in cli.run(*CLUSTER, "-o", "run.h5", "--resume").stderr


def test_the_sample_checkpoint_resumes_to_the_bits_of_an_unbroken_run(cli):
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-1.h5", "run.h5.checkpoint")
    done = cli.run(*CLUSTER, "-o", "run.h5", "--resume")
    assert done.returncode == 0, done.stderr
    assert "Resuming after iteration 5." in done.stderr
    assert cli.json(*CLUSTER, "-o", "unbroken.h5")["iterations"] > 10
    assert_resumed_is_unbroken()


def test_the_sample_checkpoint_of_a_default_run_resumes_among_its_repairs(cli):
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-2.h5", "run.h5.checkpoint")
    with h5py.File("run.h5.checkpoint") as file:
        assert file.attrs["format_version"] == 2 and file.attrs["resume_repairs"] > 0
    done = cli.run(*DEFAULT_RUN, "-o", "run.h5", "--resume")
    assert done.returncode == 0 and "Resuming after iteration" in done.stderr, done.stderr
    cli.json(*DEFAULT_RUN, "-o", "unbroken.h5")
    assert_resumed_is_unbroken()


@pytest.mark.parametrize(("restarts", "is_killed_again"), [(1, False), (200, False), (200, True)])
def test_auto_in_format_1_is_a_plain_seeding(cli, restarts, is_killed_again):
    """Only these attributes tell the sample from a run whose `auto` chose the first rows."""
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-1.h5", "run.h5.checkpoint")
    with h5py.File("run.h5.checkpoint", "r+") as file:
        file.attrs.update(init="auto", restarts=restarts)
    search = "--restarts", restarts
    same = "cluster", "rows.npy", "-k", 6, "--engine", "cpu", *search, "-o", "run.h5", "--resume"
    if is_killed_again:
        with subprocess.Popen(
            cli.command(*same, "--checkpoint-every", 0), stderr=subprocess.PIPE, text=True
        ) as process:
            next(line for line in process.stderr if line.startswith("checkpoint after iteration 6"))
            process.kill()
        with h5py.File("run.h5.checkpoint") as file:
            assert file.attrs["iteration"] > 5 and file.attrs["format_version"] == 1
    done = cli.run(*same)
    assert done.returncode == 0 and "Resuming after iteration" in done.stderr, done.stderr
    cli.json(*CLUSTER, *search, "-o", "unbroken.h5")
    with h5py.File("run.h5") as resumed:
        assert (resumed.attrs["init"], resumed.attrs["format_version"]) == ("kmeans++", 1)
    assert_resumed_is_unbroken()


def test_a_checkpoint_of_a_named_seeding_does_not_pass_for_the_default(cli):
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-1.h5", "run.h5.checkpoint")
    with h5py.File("run.h5.checkpoint", "r+") as file:
        file.attrs["init"] = "kmeans++"
    message = cli.error("cluster", "rows.npy", "-k", 6, "-o", "run.h5", "--resume")
    assert "its option 'init' is kmeans++, not auto" in message


def replace(run, path, values):
    del run[path]
    run[path] = values


def labels_cut_short(run):
    rows = len(run["labels"])
    replace(run, "labels", run["labels"][1:])
    return f"/labels has the wrong shape, {rows - 1} instead of {rows}"


def centroids_too_wide(run):
    k, columns = run["model/centroids"].shape
    replace(run, "model/centroids", np.zeros((k, columns + 1), "f4"))
    return f"/model/centroids has the wrong shape, {k} x {columns + 1} instead of {k} x {columns}"


def label_past_k(run, path="labels"):
    run[path][0] = k = len(run["counts"])
    return f"/{path} holds the label {k}, but K is {k}"


def start_label_past_k(run):
    return label_past_k(run, "history/start_labels")


def move_past_k(run):
    return label_past_k(run, "history/move_labels")


def no_row_kept(run):
    run["labels"][:] = -1
    return "/labels leaves out every row"


def unwritten(run, rows=10**7):
    del run["counts"]
    run.create_dataset("counts", (rows,), "i8")
    return "/counts has parts that were never written"


def vast(run):
    unwritten(run, 10**15)
    return "/counts has 1,000,000,000,000,000 values, and the limit is"


def newer(run):
    run.file.attrs["format_version"] = 3
    return "is a run file of format 3, and this Lloydscope reads formats up to 2"


@pytest.mark.parametrize(
    "damage",
    [
        labels_cut_short,
        centroids_too_wide,
        label_past_k,
        start_label_past_k,
        move_past_k,
        no_row_kept,
        unwritten,
        vast,
        newer,
    ],
)
@pytest.mark.parametrize("kind", ["run", "workspace", "checkpoint"])
def test_a_fault_is_named(cli, kind, damage):
    write_rows()
    name, group, command = {
        "run": ("run.h5", "/", ("export", "run.h5", "-o", "out.csv")),
        "workspace": (
            "all.h5",
            "workspace/runs/1",
            ("export", "all.h5", "--run", 1, "-o", "o.csv"),
        ),
        "checkpoint": ("run.h5.checkpoint", "/", (*CLUSTER, "-o", "run.h5", "--resume")),
    }[kind]
    if kind == "run":
        cli.json(*CLUSTER, "-o", name)
    else:
        shutil.copy(SAMPLES / f"{kind}-format-1.h5", name)
    with h5py.File(name, "r+") as file:
        cause = damage(file[group])
    message = cli.error(*command)
    assert cause in message
    assert name in message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda passes: passes[1:], "has the wrong shape"),
        (lambda passes: passes[:, 1:], "has the wrong shape"),
        (lambda passes: passes.reshape(-1, 6, 2), "has the wrong shape"),
        (lambda passes: np.tile(passes[:6], (1001, 1)), "has the wrong shape"),
        (lambda passes: np.where(passes == passes.max(), np.nan, passes), "NaN"),
        (lambda passes: passes.astype(float) * 1e300, "NaN"),
    ],
    ids=["short", "narrow", "three axes", "endless", "nan", "huge"],
)
def test_damaged_passes_are_named(cli, change, cause):
    write_rows()
    cli.cluster("rows.npy", "-o", "run.h5", k=6)
    with h5py.File("run.h5", "r+") as run:
        replace(run, "history/pass_centroids", change(run["history/pass_centroids"][:]))
    message = cli.error("export", "run.h5", "-o", "out.csv")
    assert "/history/pass_centroids" in message and cause in message
