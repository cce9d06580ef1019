"""What happens to data about which the command says nothing."""

import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest

ROWS = 120
SCALING = "hvg:2000,standardize,clip:10,pca:50"


def normal(columns):
    return np.random.default_rng(0).normal(size=(ROWS, columns))


def table(**spreads):
    values = normal(len(spreads)) * list(spreads.values())
    pd.DataFrame(values, columns=list(spreads)).to_csv("a.csv", index=False)
    return "a.csv"


def bare(values):
    np.save("a.npy", values)
    return "a.npy"


def cells(values):
    anndata.AnnData(values.astype("f4")).write_h5ad("a.h5ad")
    return "a.h5ad"


def counts():
    return np.random.default_rng(0).poisson(0.3, (ROWS, 2100))


def genes(values):
    names = ["ID1", "ID2", *(f"G{gene}" for gene in range(298))]
    pd.DataFrame(values[:, :300].astype(int), columns=names).to_csv("a.csv", index=False)
    return "a.csv"


def unit_rows():
    values = normal(64)
    return bare((values / np.linalg.norm(values, axis=1, keepdims=True)).astype("f2"))


KINDS = {
    "counts of cells": (lambda: cells(counts()), "normalize,log1p," + SCALING, []),
    "counts per million": (lambda: cells(counts() * 31.7), "normalize,log1p," + SCALING, []),
    "bare counts": (lambda: bare(counts()), "normalize,log1p," + SCALING, []),
    "a table of counts": (lambda: genes(counts()), "normalize,log1p," + SCALING[9:], []),
    "logged cells": (lambda: cells(np.log1p(counts())), "", [SCALING]),
    "scaled cells": (lambda: cells(normal(300)), "", ["pca:50"]),
    "other units": (lambda: table(age=10, income=9000, rooms=1), "standardize", []),
    "two in other units": (lambda: table(pay=9e3, debt=7e3, age=9), "standardize", []),
    "no coordinates": (lambda: table(long_term_debt=9e3, z_score=1), "standardize", []),
    "flags": (lambda: genes(counts() > 0), "", ["standardize"]),
    "like units": (lambda: table(width=1, length=4, depth=2), "", ["standardize"]),
    "a road": (lambda: table(x=9000, y=40, z=3, intensity=20), "", ["standardize"]),
    "components": (lambda: table(PC1=500, PC2=3, PC3=2, PC4=1), "", ["standardize"]),
    "one unit": (lambda: table(**{"a (mm)": 900, "b (mm)": 2}), "", ["standardize"]),
    "an embedding": (lambda: bare(normal(40) * np.geomspace(1e4, 1, 40)), "", []),
    "rows of length 1": (unit_rows, "", ["cosine"]),
    "a colour image": (lambda: bare(counts()[:, :300].reshape(ROWS, 100, 3)), "", ["normalize"]),
    "spectra": (lambda: bare(counts().reshape(ROWS, 10, 210)), "", ["normalize"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_values_change_only_where_they_mislead(cli, kind):
    make, steps, offered = KINDS[kind]
    file = make()
    preview = cli.json("preview", file)
    assert (preview["suggested"]["prepare"], preview["suggested"]["columns"]) == (steps, "")
    assert [offer["value"] for offer in preview["offers"]] == offered
    report = cli.json("cluster", file, "-k", 2)
    assert (report["recipe"], report["reason"]) == (preview["suggested"], preview["reason"])
    assert report["inertia"] == cli.cluster(file, "--prepare", steps or "none", k=2)["inertia"]


def test_the_steps_go_by_the_chosen_columns(cli):
    file = table(age=10, income=9000, rooms=2)
    for flags, steps in [
        ((), "standardize"),
        (("--columns", "!income"), ""),
        (("--prepare", "none"), ""),
    ]:
        assert cli.json("cluster", file, "-k", 2, *flags)["recipe"]["prepare"] == steps
        assert cli.json("sweep", file, "-k", 2, *flags)["recipe"]["prepare"] == steps
    assert "Recipe   --prepare 'standardize'" in cli.run("cluster", file, "-k", 2).stdout


def test_identifiers_are_clustered_only_if_they_are_named(cli):
    pd.read_csv(table(p=1, q=1, r=1)).assign(id=range(ROWS)).to_csv("b.csv", index=False)
    cli.json("cluster", "b.csv", "-k", 5, "-o", "once.csv")
    cli.json("cluster", "once.csv", "-k", 5, "-o", "twice.csv")
    assert list(pd.read_csv("twice.csv"))[3:] == ["id", "cluster", "cluster_2"]
    for flags, columns in [
        ((), 3),
        (("--prepare", "none"), 3),
        (("--columns", "!q"), 2),
        (("--columns", "p,id"), 2),
        (("--columns", "r:cluster"), 3),
        (("--columns", ":"), 6),
    ]:
        assert cli.json("cluster", "twice.csv", "-k", 1, *flags)["columns"] == columns


def test_measurements_are_no_identifiers(cli):
    random = np.random.default_rng(0)
    pd.DataFrame(
        {
            "gdp": random.integers(2e9, 9e9, ROWS),
            "price_index": random.choice(10**5, ROWS, replace=False),
            "temperature": 5 * np.arange(ROWS),
            "x": np.arange(ROWS),
            "rank_a": random.permutation(ROWS),
        }
    ).to_csv("a.csv", index=False)
    assert cli.json("cluster", "a.csv", "-k", 1)["columns"] == 5


def test_given_centroids_take_no_suggestion(cli):
    frame = pd.read_csv(table(age=10, income=9000, rooms=1)).assign(id=range(ROWS))
    frame.to_csv("a.csv", index=False)
    for width in 3, 4:
        np.save("c.npy", frame.values[:2, :width])
        report = cli.json("cluster", "a.csv", "--centroids", "c.npy")
        assert (report["recipe"]["prepare"], report["columns"]) == ("", width)

    first = cli.json("cluster", "a.csv", "-k", 3, "-o", "run.h5")
    again = cli.json("cluster", "a.csv", "--centroids", "run.h5")
    assert (again["recipe"], again["inertia"]) == (first["recipe"], first["inertia"])
    cli.json("export", "run.h5", "-o", "c.csv", "--format", "centroids")
    assert "--prepare standardize" in cli.error("cluster", "a.csv", "--centroids", "c.csv")
    again = cli.json("cluster", "a.csv", "--centroids", "c.csv", "--prepare", "standardize")
    assert again["inertia"] == first["inertia"]


def test_a_checkpoint_that_took_no_suggestion_resumes_without_one(cli):
    """Those of 0.1.0 are such."""
    file = table(age=10, income=9000, rooms=1)
    run = "cluster", file, "-k", 3, "--tolerance", -1, "--max-iterations", 10**5, "-o", "run.h5"
    first = cli.command(*run, "--prepare", "none", "--checkpoint-every", 0)
    again = cli.command(*run, "--resume")
    for command, awaited in (first, "checkpoint after"), (again, "Resuming after"):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith(awaited) for line in process.stderr)
            process.kill()
