"""AnnData's numbered members of version 0.14, which are written here by hand, and unknown ones."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore")
COUNTS = np.float32([[1, 0, 2], [0, 3, 0], [40, 50, 0], [40, 50, 6]])


def number(group, names, listing, stem, version):
    for index, name in enumerate(names):
        group.move(name, f"{stem}_{index}")
    shown = ["" if name == "_index" else name.replace("|", "/") for name in names]
    anndata.io.write_elem(group, listing, np.array(shown, object))
    group.attrs["encoding-version"] = version


def write(name="a.h5ad", genes="abc", numbered=True):
    order = ["abc".index(gene) for gene in genes]
    obs = pd.DataFrame({"CD4|CD8": [1.5, 2, 3, 4], "cluster": list("TTBB")}, list("pqrs"))
    data = anndata.AnnData(COUNTS[:, order], obs=obs, var=pd.DataFrame(index=list(genes)))
    data.layers["counts"] = sparse.csr_matrix(2 * data.X)
    data.obsm["X_pca"] = COUNTS[:, :2]
    data.obsm["scores"] = obs[["CD4|CD8"]]
    data.write_h5ad(name)
    with h5py.File(name, "r+") as file:
        for path in ["obs", "var", "obsm/scores"] * numbered:
            frame = file[path]
            names = [frame.attrs.pop("_index"), *frame.attrs.pop("column-order")]
            number(frame, names, "columns", "column", "0.3.0")
            frame.attrs.update({"df:index": 0, "df:shape": [4 - (path == "var"), len(names)]})
        for path in ["layers", "obsm", "uns"] * numbered:
            number(file[path], list(file[path]), "keys", "item", "0.2.0")
    return name


def test_members_go_by_their_names(cli):
    matrices = {path for path, entry in cli.entries(write()).items() if entry["rows"]}
    assert {"/X", "/layers/counts", "/obsm/X_pca", "/obsm/scores", "/obs"} <= matrices
    for path, values in ("X", COUNTS), ("layers/counts", 2 * COUNTS):
        shown = cli.preview("a.h5ad", "--dataset", path)
        assert_array_equal(shown.values, values)
        assert (shown["column_names"], shown.row_names) == (list("abc"), list("pqrs"))
        assert shown.annotations["CD4/CD8"] == [1.5, 2, 3, 4]
        assert shown.annotations["cluster"] == list("TTBB")
    assert cli.preview("a.h5ad", "--dataset", "obsm/X_pca")["column_names"][1] == "X_pca 2"
    assert cli.preview("a.h5ad", "--dataset", "obsm/scores")["column_names"] == ["CD4/CD8"]


def test_names_in_an_attribute_and_a_frame_without_an_index(cli):
    with h5py.File(write(), "r+") as file:
        file["obs"].attrs["df:columns"] = ["cell", "ratio", "kind"]
        del file["obs/columns"], file["obs"].attrs["df:index"]
    shown = cli.preview("a.h5ad")
    assert (shown.row_names, list(shown.annotations)) == (None, ["cell", "ratio", "kind"])


def test_genes_are_matched_by_name_across_versions(cli):
    cli.cluster(write(numbered=False), "-o", "run.h5", k=2)
    cli.json("assign", write("b.h5ad", "cba"), "--model", "run.h5", "-o", "labels.npy")
    with h5py.File("run.h5") as run:
        assert_array_equal(np.load("labels.npy"), run["labels"])
    assert_array_equal(cli.preview("a.h5ad", "b.h5ad").values, np.vstack([COUNTS, COUNTS]))


@pytest.mark.parametrize("dataset", ["X", "obsm/X_pca"])
def test_the_export_adds_a_numbered_column(cli, dataset):
    cli.cluster(write(), "--dataset", dataset, "-o", "copy.h5ad", k=2)
    with h5py.File("copy.h5ad") as file:
        obs = file["obs"]
        *names, added = anndata.io.read_elem(obs["columns"])
        assert names == ["", "CD4/CD8", "cluster"] and added not in names
        assert list(obs.attrs["df:shape"]) == [4, 4]
        labels = list(anndata.io.read_elem(obs["column_3"]))
    assert labels[0] == labels[1] != labels[2] == labels[3]
    assert cli.preview("copy.h5ad").annotations[added] == labels


@pytest.mark.parametrize("path", ["/", "layers", "layers/counts", "obs", "var", "var/_index"])
@pytest.mark.parametrize("change", [{"encoding-version": "0.9.0"}, {"encoding-type": "novel"}])
def test_an_unknown_encoding_is_refused(cli, path, change):
    with h5py.File(write(numbered=False), "r+") as file:
        file[path].attrs.update(change)
    error = cli.error("preview", "a.h5ad", "--dataset", "layers/counts")
    assert "unknown encoding" in error and next(iter(change.values())) in error


def test_no_other_matrix_stands_in_for_an_unknown_one(cli):
    with h5py.File(write(numbered=False), "r+") as file:
        file["X"].attrs["encoding-version"] = "1.0.0"
    assert "unknown encoding array 1.0.0" in cli.error("cluster", "a.h5ad", "-k", 2)


def test_an_unknown_annotation_costs_only_itself(cli):
    with h5py.File(write(numbered=False), "r+") as file:
        file["obs/cluster"].attrs["encoding-version"] = "0.9.0"
    shown = cli.preview("a.h5ad")
    assert "cluster" not in shown.annotations and "unknown encoding" in shown["warnings"][0]


def test_raw_genes_without_attributes(cli):
    with h5py.File(write(numbered=False), "r+") as file:
        file["raw/X"] = COUNTS[:, :2]
        file["raw/var/_index"] = ["x", "y"]
    assert cli.preview("a.h5ad", "--dataset", "raw/X")["column_names"] == ["x", "y"]
