"""Run files, workspaces and checkpoints: a fault is named, and the sample checkpoint resumes."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

SAMPLES = Path(__file__).parents[1] / "core/io"
# The command that made the sample checkpoint, which must never be written anew.
CLUSTER = "cluster", "rows.npy", "-k", 6, "--init", "first", "--engine", "cpu"
RESULT = "labels", "centroids", "history/reassignments", "history/move_gaps", "history/move_labels"


def write_rows():
    index = np.arange(300)
    np.save("rows.npy", np.column_stack([index, index * index % 101]).astype(np.float32))


def test_forgetting_to_resume_is_pointed_out(cli):
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-1.h5", "run.h5.checkpoint")
    assert "Add --resume" in cli.error(*CLUSTER, "-o", "run.h5")
    assert "Resuming after iteration 5." in cli.run(*CLUSTER, "-o", "run.h5", "--resume").stderr


def test_the_sample_checkpoint_resumes_to_the_bits_of_an_unbroken_run(cli):
    write_rows()
    shutil.copy(SAMPLES / "checkpoint-format-1.h5", "run.h5.checkpoint")
    done = cli.run(*CLUSTER, "-o", "run.h5", "--resume")
    assert done.returncode == 0, done.stderr
    assert "Resuming after iteration 5." in done.stderr
    assert cli.json(*CLUSTER, "-o", "unbroken.h5")["iterations"] > 10
    with h5py.File("run.h5") as resumed, h5py.File("unbroken.h5") as unbroken:
        for path in RESULT:
            np.testing.assert_array_equal(resumed[path], unbroken[path])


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
    run.file.attrs["format_version"] = 2
    return "is a run file of format 2, and this Lloydscope reads formats up to 1"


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
