"""The annotation that names make in the window, as the command line exports it."""

import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore")
SAMPLE = Path(__file__).parents[1] / "core/io/annotated-format-2.h5"
ROWS = 150
PCA = "--prepare", "normalize,log1p,pca:3"


def stored():
    with h5py.File(SAMPLE) as file:
        group = file["workspace/annotations/0"]
        names = pd.Categorical.from_codes(group["labels"][:], group["names"].asstr()[:])
        return names, [f"#{colour:06x}" for colour in group["colours"]]


def write_cells(file="cells.h5ad"):
    """The first gene marks the first 50 cells, and the second the others."""
    counts = np.random.default_rng(0).poisson(2, (ROWS, 30)).astype("f4")
    counts[:50, 0] += 40
    counts[50:, 1] += 40
    cells = anndata.AnnData(sparse.csr_matrix(counts))
    cells.obs_names = [f"{Path(file).stem}{row}" for row in range(ROWS)]
    cells.var_names = [f"gene{column}" for column in range(30)]
    cells.write_h5ad(file)
    return cells


def annotate(run, name=None, dataset=""):
    """Makes a run on as many rows as the sample has into a workspace with that annotation."""
    with h5py.File(SAMPLE) as sample, h5py.File(run, "r+") as file:
        workspace = file.create_group("workspace")
        for part in "annotations", "view", "selection":
            sample.copy(f"workspace/{part}", workspace)
        workspace.attrs["shown"] = 1
        workspace["numbers"] = np.int32([1])
        workspace.create_group("runs/1").attrs.update(name="Run 1", parent=0, parent_cluster=-1)
        attributes = workspace["annotations/0"].attrs
        attributes.update(dataset=dataset, column_axis=0)
        if name:
            attributes["name"] = name


def name_clusters(run, names):
    with h5py.File(run, "r+") as file:
        file["cluster_names"] = names


def test_every_run_of_the_sample_exports_all_rows(cli):
    names, _ = stored()
    assert list(names.categories) == ["=größe", "other", "setosa.0", "setosa.1"]
    expected = pd.Series(names.rename_categories({"=größe": "'=größe"})).astype(object)
    for flags, unlabelled in ([], 100), (["--run", 1], 0):
        cli.json("export", SAMPLE, *flags, "-o", "labels.csv", "--format", "labels")
        labels = pd.read_csv("labels.csv")
        assert (labels["label"] < 0).sum() == unlabelled
        assert list(labels.columns[-2:]) == ["cluster_name", "species guess"]
        assert labels["species guess"].fillna("").tolist() == expected.fillna("").tolist()


@pytest.mark.parametrize("steps", [PCA, ()])
def test_a_copy_has_the_column_and_its_colours(cli, steps):
    write_cells()
    cli.cluster("cells.h5ad", *steps, "--where", "gene0>20", "-o", "work.h5", k=2)
    annotate("work.h5")
    assert cli.json("export", "work.h5", "-o", "out.h5ad")["warnings"] == []
    cells = anndata.read_h5ad("out.h5ad")
    names, colours = stored()
    assert cells.obs["cluster"].isna().sum() == 100
    assert list(cells.obs["species guess"].cat.categories) == list(names.categories)
    assert list(cells.obs["species guess"].cat.codes) == list(names.codes)
    assert list(cells.uns["species guess_colors"]) == colours
    assert colours[0] == "#010203"


def test_joined_files_make_equal_names_one_category(cli):
    write_cells("a.h5ad"), write_cells("b.h5ad")
    cli.cluster("a.h5ad", "b.h5ad", *PCA, "-o", "run.h5", k=3)
    name_clusters("run.h5", ["NK", "", "NK"])
    cli.json("export", "run.h5", "-o", "out.h5ad")
    cells = anndata.read_h5ad("out.h5ad")
    assert list(cells.obs["annotation"].cat.categories) == ["NK"]
    assert cells.obs["annotation"].isna().equals(cells.obs["cluster"] == "1")
    assert list(cells.uns["annotation_colors"]) == [cells.uns["cluster_colors"][0]]


@pytest.mark.parametrize(
    ("name", "column"),
    [("kind", "kind_2"), ("cluster", "cluster_2"), ("a/b", "a_b"), ("_index", "_index_2")],
)
def test_a_name_that_is_not_free_replaces_nothing(cli, name, column):
    cells = write_cells()
    cells.obs["kind"] = 7
    cells.write_h5ad("cells.h5ad")
    cli.cluster("cells.h5ad", "-o", "work.h5", k=2)
    annotate("work.h5", name)
    assert f"'{column}'" in cli.json("export", "work.h5", "-o", "out.h5ad")["warnings"][0]
    copy = anndata.read_h5ad("out.h5ad")
    assert list(copy.obs.columns) == ["kind", "cluster", column]
    assert list(copy.uns) == [f"{column}_colors"]


@pytest.mark.parametrize("file", ["scanpy_pbmc68k_reduced.h5ad", "anndata_v0.7.8.h5ad"])
def test_older_encodings_get_both_columns(cli, public, file):
    cli.cluster(public / file, "--dataset", "/X", "-o", "run.h5", k=3)
    name_clusters("run.h5", ["T", "B", "T"])
    cli.json("export", "run.h5", "-o", "out.h5ad")
    cells = anndata.read_h5ad("out.h5ad")
    assert list(cells.obs["annotation"]) == [name[0] for name in cells.obs["cluster"]]
    assert len(cells.uns["annotation_colors"]) == 2


def test_markers_of_its_groups(cli):
    write_cells()
    cli.cluster("cells.h5ad", *PCA, "-o", "work.h5", k=2)
    flags = "--by-annotation", "--format", "markers", "-o", "markers.csv"
    assert "no annotation" in cli.error("export", "work.h5", *flags)
    annotate("work.h5")
    cli.json("export", "work.h5", *flags)
    best = pd.read_csv("markers.csv").groupby("cluster")["column"].first()
    assert len(best) == 4
    assert (best["other"], best["setosa.0"]) == ("gene1", "gene0")
    cli.json("export", "work.h5", "--by-annotation", "-o", "out.h5ad")
    ranks = anndata.read_h5ad("out.h5ad").uns["rank_genes_groups"]
    assert ranks["params"]["groupby"] == "species guess"
    assert ranks["names"].dtype.names == tuple(stored()[0].categories)
    assert ranks["names"]["other"][0] == "gene1"


def test_the_other_exports_of_rows_have_it(cli):
    values = np.random.default_rng(0).normal(size=(ROWS, 4))
    pd.DataFrame(values, columns=list("wxyz")).to_csv("table.csv", index=False)
    cli.cluster("table.csv", "-o", "work.h5", k=1)
    annotate("work.h5", "x", dataset="/")
    expected = pd.Series(stored()[0]).astype(object).fillna("").tolist()
    for flags in ["--format", "table"], ["--format", "map"], ["--fields", "x_2"]:
        cli.json("export", "work.h5", *flags, "-o", "out.csv", "--force")
        column = pd.read_csv("out.csv", skip_blank_lines=False)["x_2"]
        assert column.fillna("").str.lstrip("'").tolist() == expected
    cli.json("export", "work.h5", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["x_2"].fillna("").tolist() == expected
    cli.json("export", "work.h5", "--cluster", 0, "-o", "rows.h5")
    with h5py.File("rows.h5") as rows:
        assert rows["annotations/x_2"].asstr()[:].tolist() == expected


@pytest.mark.parametrize(
    ("part", "values"),
    [("labels", np.full(ROWS, 4, "i4")), ("depths", np.zeros(3, "i4")), ("names", ["one"])],
)
def test_damage_is_reported_and_the_run_still_exports(cli, part, values):
    shutil.copy(SAMPLE, "work.h5")
    with h5py.File("work.h5", "r+") as file:
        del file[f"workspace/annotations/0/{part}"]
        file[f"workspace/annotations/0/{part}"] = values
    warnings = cli.json("export", "work.h5", "-o", "out.csv", "--format", "labels")["warnings"]
    assert "damaged" in warnings[0]
    assert part in warnings[0]
    assert "species guess" not in pd.read_csv("out.csv")
