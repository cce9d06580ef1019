"""Copies of .h5ad files with a cluster column, as anndata reads them back."""

import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore")


def cells(rows=40):
    random = np.random.default_rng(1)
    data = anndata.AnnData(sparse.csr_matrix(random.poisson(1, (rows, rows)).astype("f4")))
    data.obs_names = [f"zelle ä{row}" for row in range(rows)]
    data.var_names = [f"gene{column}" for column in range(rows)]
    data.obs["depth"] = np.arange(rows)
    data.obs["kind"] = pd.Categorical(["T", "B"] * (rows // 2))
    data.obsm["X_pca"] = random.normal(size=(rows, 3))
    data.varm["PCs"] = random.normal(size=(rows, 3))
    return data


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def check_copy(cli, source, *arguments, column="cluster"):
    before = Path(source).read_bytes()
    cli.cluster(source, *arguments, "-o", "run.h5", k=3)
    report = cli.json("export", "run.h5", "-o", "copy.h5ad")
    assert Path(source).read_bytes() == before
    assert Path("copy.h5ad").stat().st_size < len(before) + 200_000

    original, copy = anndata.read_h5ad(source), anndata.read_h5ad("copy.h5ad")
    with h5py.File("run.h5") as run:
        labels = run["labels"][:]
    assert list(copy.obs[column].cat.categories) == ["0", "1", "2"]
    assert list(copy.obs[column].cat.codes) == list(labels)
    assert list(copy.obs.columns) == [*original.obs.columns, column]
    pd.testing.assert_frame_equal(copy.obs.drop(columns=column), original.obs)
    pd.testing.assert_frame_equal(copy.var, original.var)
    np.testing.assert_array_equal(dense(copy.X), dense(original.X))
    assert set(copy.uns) == set(original.uns)
    return copy, report


@pytest.mark.parametrize("dataset", ["/X", "/obsm/X_pca"])
def test_rows_left_out_are_missing_values(cli, dataset):
    cells().write_h5ad("cells.h5ad")
    copy, report = check_copy(cli, "cells.h5ad", "--dataset", dataset, "--where", "depth>=5")
    assert list(copy.obs["cluster"].isna()) == [True] * 5 + [False] * 35
    assert report["warnings"] == []


def test_obs_without_columns(cli):
    anndata.AnnData(np.eye(5)).write_h5ad("cells.h5ad")
    check_copy(cli, "cells.h5ad")


def test_encoding_of_anndata_0_7(cli):
    with h5py.File("old.h5ad", "w") as file:
        file["X"] = np.diag([1, 2, np.nan, 4, 5])
        for name in ["obs", "var"]:
            frame = file.create_group(name)
            frame["_index"] = list("abcde")
            frame.attrs.update({"_index": "_index", "column-order": []})
            frame.attrs.update({"encoding-type": "dataframe", "encoding-version": "0.1.0"})
    copy, _ = check_copy(cli, "old.h5ad")
    assert list(copy.obs["cluster"].isna()) == [False, False, True, False, False]


@pytest.mark.parametrize("text", ["S6", h5py.string_dtype()])
def test_compound_obs(cli, text):
    with h5py.File("old.h5ad", "w") as file:
        file["X"] = np.diag([1, 2, np.nan, 4, 5])
        records = [(f"cell{row}", row % 2, row / 2) for row in range(5)]
        file["obs"] = np.array(records, [("index", text), ("kind", "i1"), ("depth", ">f4")])
        file["var"] = np.array([(f"g{row}",) for row in range(5)], [("index", "S2")])
        file["uns/kind_categories"] = np.array(["T", "B"], "S1")
    cli.cluster("old.h5ad", "-o", "copy.h5ad", "--init", "first", k=4)
    obs = anndata.read_h5ad("copy.h5ad").obs
    assert list(obs.index) == [f"cell{row}" for row in range(5)]
    assert list(obs["kind"]) == list("TBTBT")
    assert list(obs["depth"]) == [0, 0.5, 1, 1.5, 2]
    assert list(obs["cluster"].cat.codes) == [0, 1, -1, 2, 3]


@pytest.mark.parametrize(
    ("name", "dataset"),
    [
        ("scanpy_pbmc68k_reduced.h5ad", "/obsm/X_pca"),
        ("scanpy_pbmc68k_reduced.h5ad", "/raw.X"),
        ("cellxgene_nan.h5ad", "/obsm/X_pca"),
        ("anndata_v0.7.8.h5ad", "/X"),
        ("anndatar_example.h5ad", "/layers/csc_counts"),
    ],
)
def test_public_samples(cli, public, name, dataset):
    check_copy(cli, public / name, "--dataset", dataset)


def test_a_taken_name_is_never_overwritten(cli):
    data = cells()
    data.obs["cluster"] = "mine"
    data.write_h5ad("cells.h5ad")
    _, report = check_copy(cli, "cells.h5ad", column="cluster_2")
    assert "'cluster_2'" in report["warnings"][0]
    for name, words in [("kind", "already"), ("a/b", "cannot have"), ("_index", "--label-column")]:
        assert words in cli.error("export", "run.h5", "-o", "copy.h5ad", "--label-column", name)
    cli.json("export", "run.h5", "-o", "copy.h5ad", "--label-column", "k 3")
    assert list(anndata.read_h5ad("copy.h5ad").obs)[-2:] == ["cluster", "k 3"]


def test_a_copy_is_replaceable_until_it_is_a_source_or_saved_anew(cli):
    cells().write_h5ad("cells.h5ad")
    for _ in range(2):
        cli.cluster("cells.h5ad", "-o", "copy.h5ad")
    assert "data comes from" in cli.error("cluster", "copy.h5ad", "-k", 2, "-o", "copy.h5ad")
    cli.cluster("copy.h5ad", "-o", "second.h5ad")
    anndata.read_h5ad("second.h5ad").write_h5ad("copy.h5ad")
    assert "--force" in cli.error("cluster", "cells.h5ad", "-k", 2, "-o", "copy.h5ad")


def test_rows_that_are_not_obs_are_refused(cli):
    cells().write_h5ad("cells.h5ad")
    shutil.copy("cells.h5ad", "more.h5ad")
    for arguments, words in [
        (["--dataset", "/varm/PCs"], "not the file's observations"),
        (["--dataset", "/obsm/X_pca", "--feature-axis", 0], "not the file's observations"),
        (["more.h5ad", "--dataset", "/obsm/X_pca"], "several files"),
    ]:
        assert words in cli.error("cluster", "cells.h5ad", *arguments, "-k", 2, "-o", "out.h5ad")
    assert not Path("out.h5ad").exists()


def test_obs_in_another_file_stays_untouched(cli):
    cells().write_h5ad("cells.h5ad")
    shutil.copy("cells.h5ad", "behind.h5ad")
    with h5py.File("cells.h5ad", "a") as file:
        del file["obs"]
        file["obs"] = h5py.ExternalLink("behind.h5ad", "/obs")
    before = Path("behind.h5ad").read_bytes()
    assert "link to another file" in cli.error("cluster", "cells.h5ad", "-k", 2, "-o", "out.h5ad")
    assert Path("behind.h5ad").read_bytes() == before


def test_the_clusters_names_become_distinct_categories(cli):
    anndata.AnnData(np.diag([1.0, 2, 3, 4])).write_h5ad("a.h5ad")
    cli.cluster("a.h5ad", "--init", "first", "-o", "run.h5", k=4)
    with h5py.File("run.h5", "r+") as run:
        run["cluster_names"] = ["T cell", "", "T cell", "1"]
    cli.json("export", "run.h5", "-o", "named.h5ad")
    names = anndata.read_h5ad("named.h5ad").obs["cluster"]
    assert list(names) == ["T cell (0)", "1", "T cell (2)", "1 (3)"]
