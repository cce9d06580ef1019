"""The sample workspace, as h5py and the command line see it."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

SAMPLE = Path(__file__).parents[1] / "core/io/workspace-format-1.h5"


@pytest.fixture
def labels():
    with h5py.File(SAMPLE) as file:
        workspace = file["workspace"]
        shown = workspace.attrs["shown"]
        runs = {number: workspace[f"runs/{number}"] for number in workspace["numbers"]}
        return {
            run.attrs["name"]: (file if number == shown else run)["labels"][:]
            for number, run in runs.items()
        }


def test_export_picks_a_run_by_name_or_number(cli, labels):
    assert list(labels) == ["Plain", "Setosa", "Scaled"]
    assert np.array_equal(np.flatnonzero(labels["Setosa"] >= 0), np.arange(50))
    for flags, name in ([], "Scaled"), (["--run", "Setosa"], "Setosa"), (["--run", 1], "Plain"):
        cli.json("export", SAMPLE, *flags, "-o", "labels.csv")
        assert np.array_equal(pd.read_csv("labels.csv")["label"], labels[name])
    cli.json("export", SAMPLE, "--run", "Plain", "-o", "plain.h5")
    with h5py.File("plain.h5") as plain:
        assert "workspace" not in plain
        assert plain["cluster_names"].asstr()[labels["Plain"][0]] == "setosa"
    error = cli.error("export", SAMPLE, "--run", "None", "-o", "labels.csv")
    assert "It has 'Plain', 'Setosa' and 'Scaled'" in error


def test_two_of_its_runs_are_compared(cli, labels):
    report = cli.json("compare", SAMPLE, "--run", "Plain", "--run", "Scaled")
    expected = adjusted_rand_score(labels["Plain"], labels["Scaled"])
    assert report["adjusted_rand_index"] == pytest.approx(expected, abs=1e-12)
    assert expected < 1


def test_no_output_replaces_it(cli):
    shutil.copy(SAMPLE, "mine.h5")
    np.save("rows.npy", np.eye(3))
    cli.cluster("rows.npy", "-o", "run.h5")
    for command in (
        ["cluster", "rows.npy", "-k", 2],
        ["assign", "rows.npy", "--model", "run.h5"],
        ["export", "run.h5"],
    ):
        assert "it is a workspace" in cli.error(*command, "-o", "mine.h5")
    assert Path("mine.h5").read_bytes() == SAMPLE.read_bytes()
    with h5py.File("run.h5", "r+") as file:
        file.attrs["format_version"] = 3
    assert "from a newer Lloydscope" in cli.error("cluster", "rows.npy", "-k", 2, "-o", "run.h5")
