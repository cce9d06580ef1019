"""Runs of release 0.1.0 whose source is read differently by this one."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd

POLISH = "miasto,długość,szerokość\nŁódź,1.5,2\nKraków,2.5,1\nGdańsk,31.5,40\nPoznań,30.5,42\n"


def as_of_first_release(name):
    """Takes out what that release did not store."""
    with h5py.File(name, "r+") as run:
        for attribute in "encoding", "header", "sparse_format":
            del run.attrs[attribute]
        del run["source"].attrs["read_by"]
        run.attrs["program_version"] = "0.1.0"


def test_export_takes_the_encoding_that_the_run_lacks(cli):
    Path("pl.csv").write_bytes(POLISH.encode("cp1250"))
    # That release took such bytes for Windows-1252, and so stored garbled names.
    cli.cluster("pl.csv", "--encoding", "latin1", "-o", "run.h5", k=2)
    as_of_first_release("run.h5")
    cli.json("export", "run.h5", "-o", "labels.npy")
    assert len(set(np.load("labels.npy"))) == 2

    error = cli.error("export", "run.h5", "-o", "table.csv")
    assert "line 1" in error and "--encoding" in error and "0.1.0" in error
    for name in "table", "labels", "centroids":
        cli.json("export", "run.h5", "-o", f"{name}.csv", "--format", name, "--encoding", "cp1250")
    towns = ["Łódź", "Kraków", "Gdańsk", "Poznań"]
    assert list(pd.read_csv("table.csv").miasto) == towns
    assert list(pd.read_csv("labels.csv").name) == towns
    assert list(pd.read_csv("centroids.csv"))[2:] == ["długość", "szerokość"]
    compared = cli.json("compare", "run.h5", "--annotation", "miasto", "--encoding", "cp1250")
    assert sorted(compared["second"]["groups"]) == sorted(towns)
    cli.cluster("pl.csv", "--encoding", "cp1250", "--within", "run.h5:0")


def test_a_run_says_how_its_source_differs(cli):
    rows = ["x,y", "1.5,2", "2.5,1", "31.5,40", "30.5,42"]
    Path("t.csv").write_text("\n".join(rows))
    cli.cluster("t.csv", "-o", "run.h5", k=2)
    # That release passed over a row of empty cells, and so made the same run of this.
    Path("t.csv").write_text("\n".join([*rows[:3], ",", *rows[3:]]))
    error = cli.error("export", "run.h5", "-o", "table.csv")
    assert "It had 4 rows of 2 columns, and has 5 rows" in error and "differently" not in error

    as_of_first_release("run.h5")
    error = cli.error("export", "run.h5", "-o", "table.csv")
    assert "or is read differently. It had 4 rows" in error and "Lloydscope 0.1.0" in error
    cli.json("export", "run.h5", "-o", "again.h5")
    assert "Lloydscope 0.1.0" in cli.error("export", "again.h5", "-o", "table.csv")


def test_export_takes_the_sparse_format_that_the_run_assumed(cli):
    with h5py.File("m.h5", "w") as file:
        file.update({"m/data": [1.0, 9], "m/indices": [1, 1], "m/indptr": [0, 1, 2]})
        file["m"].attrs["shape"] = 2, 2
    cli.cluster("m.h5", "--sparse-format", "csr", "-o", "run.h5", k=2)
    as_of_first_release("run.h5")
    cli.json("export", "run.h5", "-o", "labels.npy")
    export = "export", "run.h5", "-o", "rows.h5", "--format", "rows", "--cluster", 0
    error = cli.error(*export)
    assert "--sparse-format" in error and "0.1.0" in error
    cli.json(*export, "--sparse-format", "csr")


def test_a_run_on_unscaled_nexus_values_opens_without_them(cli):
    with h5py.File("a.nxs", "w") as file:
        file["entry/data/counts"] = np.arange(8.0).reshape(4, 2)
        file["entry"].attrs["NX_class"] = "NXentry"
        file["entry/data"].attrs.update(NX_class="NXdata", signal="counts")
    cli.cluster("a.nxs", "-o", "run.h5", k=2)
    as_of_first_release("run.h5")
    with h5py.File("a.nxs", "r+") as file:  # That release passed over this field.
        file["entry/data/scaling_factor"] = 2.0
    cli.json("export", "run.h5", "-o", "labels.npy")
    error = cli.error("export", "run.h5", "-o", "rows.h5", "--format", "rows", "--cluster", 0)
    assert "read differently. Its values are not the same" in error and "0.1.0" in error
