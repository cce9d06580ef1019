"""AnnData in its encodings, checked against what anndata itself reads."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("ignore::anndata.OldFormatWarning", "ignore::FutureWarning")
TEXT = h5py.string_dtype()


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def cells():
    random = np.random.default_rng(1)
    values = random.poisson(0.7, (6, 4)).astype("f4")
    obs = pd.DataFrame(
        {
            "type": pd.Categorical(["T", "B", None, "γδ", "T", "B"], ["γδ", "T", "B"]),
            "batch": pd.Categorical([10, 20, 10, 20, 30, 10]),
            "depth": np.arange(6) + 2**60,
            "share": [0.5, np.nan, 1, 2, 3, 4],
            "age": pd.array([1, None, 3, 4, 5, 6], "Int32"),
            "alive": pd.array([True, False, None, True, True, False], "boolean"),
            "note": pd.array(["a", None, "c", "d", "e", "f"], "string"),
        },
        index=[f"cell {row}" for row in range(6)],
    )
    data = anndata.AnnData(values, obs, pd.DataFrame(index=["CD4", "CD8", "Igκ", "LYZ"]))
    data.raw = anndata.AnnData(
        sparse.csr_matrix(random.poisson(1, (6, 5))), obs[[]], pd.DataFrame(index=list("abcde"))
    )
    data.layers["counts"] = sparse.csc_matrix(2 * values)
    data.obsm["X_pca"] = random.normal(size=(6, 3))
    data.obsm["scores"] = pd.DataFrame(
        {"z": np.arange(6.0), "call": list("uvwxyz"), "age": np.arange(6) * 2}, index=obs.index
    )
    data.varm["PCs"] = random.normal(size=(4, 30))
    data.obsp["distances"] = sparse.csr_matrix(np.eye(6))
    data.uns["deep"] = {"large": np.ones((40, 40))}
    return data


def write(data, **options):
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad("cells.h5ad", convert_strings_to_categoricals=False, **options)
    return "cells.h5ad"


def assert_annotations(shown, frame):
    assert shown.row_names == list(frame.index)
    assert list(shown.annotations)[1:] == list(frame.columns)
    for name, column in frame.items():
        found = [None if value == "" else value for value in shown.annotations[name]]
        expected = [None if pd.isna(value) else value for value in column]
        if isinstance(column.dtype, pd.CategoricalDtype):
            expected = [None if pd.isna(value) else str(value) for value in column]
        assert found == (pytest.approx(expected) if column.dtype == "f4" else expected), name


def assert_cells(shown, matrix, obs, genes):
    assert (shown["subject"], shown["warnings"]) == ("cells", [])
    assert shown["column_names"] == list(genes)
    np.testing.assert_array_equal(shown.values, dense(matrix))
    assert_annotations(shown, obs)


@pytest.mark.parametrize("steps", [[], ["--prepare", "normalize,log1p,top:20,standardize,pca:5"]])
def test_dense_csr_and_csc_give_the_same_bits(cli, steps):
    random = np.random.default_rng(2)
    values = (random.gamma(2, size=(700, 60)) * (random.random((700, 60)) < 0.3)).astype("f4")
    runs = []
    for kind in (np.asarray, sparse.csr_matrix, sparse.csc_matrix):
        file = write(anndata.AnnData(kind(values)), compression="gzip")
        inertia = cli.cluster(file, *steps, "-o", "run.h5", k=5)["inertia"]
        with h5py.File("run.h5") as run:
            runs.append((inertia, run["labels"][:].tobytes(), run["centroids"][:].tobytes()))
    assert runs[0] == runs[1] == runs[2]


def test_x_layers_and_raw_are_cells_with_their_names(cli):
    data = cells()
    file = write(data)
    assert_cells(cli.preview(file), data.X, data.obs, data.var_names)
    layer = cli.preview(file, "--dataset", "layers/counts")
    assert layer["layout"] == "AnnData, CSC"
    assert_cells(layer, data.layers["counts"], data.obs, data.var_names)
    assert_cells(cli.preview(file, "--dataset", "raw/X"), data.raw.X, data.obs, "abcde")


def test_an_embedding_has_numbered_columns_and_the_cells_annotations(cli):
    data = cells()
    shown = cli.preview(write(data), "--dataset", "obsm/X_pca")
    assert shown["subject"] == "matrix"
    assert shown["column_names"] == ["X_pca 1", "X_pca 2", "X_pca 3"]
    np.testing.assert_array_equal(shown.values, data.obsm["X_pca"])
    assert_annotations(shown, data.obs)


def test_data_frames_are_tables(cli):
    data = cells()
    file = write(data)
    scores = cli.preview(file, "--dataset", "obsm/scores")
    assert (scores["subject"], scores["column_names"]) == ("table", ["z", "age"])
    np.testing.assert_array_equal(scores.values, data.obsm["scores"][["z", "age"]])
    assert scores.row_names == list(data.obs_names)
    assert scores.annotations["call"] == list("uvwxyz")
    assert scores.annotations["obs.age"] == [1, None, 3, 4, 5, 6]
    obs = cli.preview(file, "--dataset", "obs")
    assert obs["column_names"] == ["depth", "share", "age", "alive"]
    np.testing.assert_array_equal(obs.values[:, 2], [1, np.nan, 3, 4, 5, 6])


def test_each_axis_takes_its_own_names(cli):
    data = cells()
    file = write(data)
    assert cli.preview(file, "--dataset", "varm/PCs").row_names == list(data.var_names)
    graph = cli.preview(file, "--dataset", "obsp/distances")
    assert graph.row_names == graph["column_names"] == list(data.obs_names)
    turned = cli.preview(file, "--feature-axis", 0)
    np.testing.assert_array_equal(turned.values, data.X.T)
    assert turned.row_names == list(data.var_names)
    assert turned["column_names"] == list(data.obs_names)


def test_without_x_the_only_embedding_opens(cli):
    data = cells()
    file = write(anndata.AnnData(None, data.obs, data.var, data.uns, {"X_pca": data.obsm["X_pca"]}))
    assert cli.preview(file)["dataset"] == "/obsm/X_pca"


def test_an_index_keeps_its_name(cli):
    data = cells()
    data.obs.index.name = "barcode"
    assert cli.preview(write(data)).annotations["barcode"] == list(data.obs_names)


def test_the_encoding_of_0_6(cli):
    values = np.arange(6, dtype="f4").reshape(3, 2)
    with h5py.File("old.h5ad", "w") as file:
        for name, matrix in [("X", sparse.csc_matrix(values)), ("raw.X", sparse.eye(3).tocsr())]:
            group = file.create_group(name)
            group.attrs.update(h5sparse_format=matrix.format, h5sparse_shape=matrix.shape)
            group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
        file["obs"] = np.array(
            [("a", 1, 5), ("b", -1, 0), ("c", 0, 7)],
            [("index", "S1"), ("louvain", "i1"), ("n", "i8")],
        )
        file["var"] = np.array([("g", 0), ("h", 1)], [("index", "S1"), ("n", "i1")])
        file["raw.var"] = np.array([("f",), ("g",), ("h",)], [("index", "S1")])
        file["obsm"] = np.array([(row, -row) for row in values], "(2,)f4,(2,)f8")
        file["uns/louvain_categories"] = np.array(["T", "B"], "S1")
        file["uns/n_categories"] = np.array(["few", "many"], "S4")
    data = anndata.read_h5ad("old.h5ad")
    assert_cells(cli.preview("old.h5ad"), data.X, data.obs, data.var_names)
    assert_cells(cli.preview("old.h5ad", "--dataset", "raw.X"), np.eye(3), data.obs, "fgh")
    field = cli.preview("old.h5ad", "--dataset", "obsm/f1")
    np.testing.assert_array_equal(field.values, -values)
    assert (field["column_names"], field.row_names) == (["f1 1", "f1 2"], ["a", "b", "c"])


def test_the_encoding_of_0_7(cli):
    with h5py.File("old.h5ad", "w") as file:
        file["X"] = np.eye(3, 2)
        for name, index, order in [("obs", "abc", ["type"]), ("var", "gh", [])]:
            frame = file.create_group(name)
            frame.attrs.update({"encoding-type": "dataframe", "encoding-version": "0.1.0"})
            frame.attrs.update({"_index": "_index", "column-order": order})
            frame["_index"] = np.array(list(index), TEXT)
        file["obs/__categories/type"] = np.array(["T", "B"], TEXT)
        file["obs/type"] = np.array([1, -1, 0], "i1")
        file["obs/type"].attrs["categories"] = file["obs/__categories/type"].ref
    data = anndata.read_h5ad("old.h5ad")
    assert_cells(cli.preview("old.h5ad"), data.X, data.obs, data.var_names)


def test_each_modality_of_mudata_has_its_own_frames(cli):
    data = cells()
    protein = anndata.AnnData(np.eye(2), pd.DataFrame(index=["p", "q"]))
    with (
        h5py.File("both.h5mu", "w") as file,
        anndata.settings.override(allow_write_nullable_strings=True),
    ):
        file.attrs["encoding-type"] = "MuData"
        parts = {"obs": data.obs[[]], "var": data.var, "mod": {"rna": data, "protein": protein}}
        for name, part in parts.items():
            anndata.io.write_elem(file, name, part)
    shown = cli.preview("both.h5mu", "--dataset", "mod/rna/X")
    assert_cells(shown, data.X, data.obs, data.var_names)
    assert cli.preview("both.h5mu", "--dataset", "mod/protein/X").row_names == ["p", "q"]
    assert "--dataset" in cli.run("preview", "both.h5mu").stderr


def test_a_column_that_does_not_fit_is_left_out_with_a_warning(cli):
    file = write(cells())
    with h5py.File(file, "r+") as stored:
        del stored["obs/share"], stored["obs/depth"]
        stored["obs/depth"] = [1, 2]
    shown = cli.preview(file)
    assert "'share' (share is missing)" in shown["warnings"][0]
    assert "'depth' (2 values instead of 6)" in shown["warnings"][0]
    assert "type" in shown.annotations


def test_a_code_without_a_category_is_an_error(cli):
    file = write(cells())
    with h5py.File(file, "r+") as stored:
        stored["obs/type/codes"][3] = 3
    assert "row 3 has the code 3" in cli.error("preview", file)


@pytest.mark.parametrize(
    "name", ["scanpy_pbmc68k_reduced", "cellxgene_nan", "anndata_v0.7.8", "anndatar_example"]
)
def test_public_files_have_anndatas_names(cli, public, name):
    file = public / f"{name}.h5ad"
    data = anndata.read_h5ad(file)
    shown = cli.preview(file)
    rows = len(shown.values)
    assert shown["rows"] == data.n_obs
    assert_cells(shown, data.X[:rows], data.obs[:rows], data.var_names)


def test_column_names_that_cannot_be_read_are_noted(cli):
    file = write(cells())
    with h5py.File(file, "r+") as stored:
        del stored["var/_index"]
    assert "Left out of var" in cli.preview(file)["warnings"][0]


def test_antibodies_among_genes_are_left_out(cli):
    data = cells()
    data.var["feature_types"] = ["Antibody Capture", *["Gene Expression"] * 3]
    assert cli.preview(write(data))["suggested"]["columns"] == "!" + data.var_names[0]
