"""Files, results and the other calls, beside the command line."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import lloydscope
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

ROOT = Path(__file__).parents[2]
PROGRAM = shutil.which("lloydscope-cli") or ROOT / "build/release/bin/lloydscope-cli"


def cli(*arguments):
    return json.loads(subprocess.check_output([PROGRAM, *map(str, arguments), "--json"]))


def counts_of_three_types():
    rates = 0.3 + 6 * (np.arange(300) // 20 == np.arange(240)[:, None] % 3)
    return sparse.csr_matrix(np.random.default_rng(0).poisson(rates).astype(np.float32))


def test_arrays_and_files_give_what_the_command_line_does(blobs):
    np.save("rows.npy", blobs)
    expected = cli("cluster", "rows.npy", "-k", 7, "--seed", 3, "-o", "labels.npy")
    fit = lloydscope.KMeans(7, random_state=3).fit(blobs).result_
    for result in (
        fit,
        lloydscope.cluster(blobs, 7, seed=3),
        lloydscope.cluster("rows.npy", 7, seed=3),
    ):
        assert result.inertia == expected["inertia"]
        assert_array_equal(result.labels, np.load("labels.npy"))
    cli("map", "rows.npy", "-o", "map.npy")
    assert_array_equal(lloydscope.make_map(blobs), np.load("map.npy"))
    swept = lloydscope.sweep(blobs, range(2, 6))
    assert swept.suggested_k == 3
    assert list(swept.silhouette) == [
        run["silhouette"] for run in cli("sweep", "rows.npy", "-k", "2:5")["runs"]
    ]


def test_neighbours_are_exact(blobs):
    all_distances = np.linalg.norm(blobs[:20, None].astype(float) + 1 - blobs, axis=2)
    indices, distances = lloydscope.neighbours(blobs, 4, blobs[:20] + 1)
    assert_array_equal(indices, all_distances.argsort(1)[:, :4])
    assert_array_equal(lloydscope.neighbours(blobs, 4, (blobs[:20] + 1).tolist())[0], indices)
    assert_allclose(distances, np.sort(all_distances)[:, :4], rtol=1e-6)


def test_queries_are_compared_as_the_rows_are(blobs):
    frame = pd.DataFrame(blobs, columns=list("abcdef"))
    with pytest.raises(ValueError, match="in the same order"):
        lloydscope.neighbours(frame, 1, frame.iloc[:, ::-1])
    counts = counts_of_three_types().toarray()
    np.save("counts.npy", counts)
    indices, distances = lloydscope.neighbours(counts, 1, "counts.npy")
    assert_array_equal(indices.ravel(), np.arange(240))
    assert not distances.any()


def test_a_table_is_read_with_its_annotations():
    Path("a.csv").write_text("kind,x,y\ncat,1,2.5\n,3,\ncat,5,6\n")
    table = lloydscope.read("a.csv")
    assert (table.column_names, table.subject) == (["x", "y"], "table")
    assert_array_equal(table.values, [[1, 2.5], [3, np.nan], [5, 6]])
    assert list(table.annotations["kind"]) == ["cat", None, "cat"]
    with pytest.raises(FileNotFoundError):
        lloydscope.read("b.csv")
    Path("b.npy").write_bytes(b"\x93NUMPY")
    with pytest.raises(ValueError, match="b.npy"):
        lloydscope.read("b.npy")


def test_a_sparse_file_is_read_as_sparse():
    from scipy.io import mmwrite

    counts = counts_of_three_types()
    mmwrite("a.mtx", counts)
    assert (lloydscope.read(Path("a.mtx")).values != counts).nnz == 0


def test_the_history_has_each_iteration(blobs):
    result = lloydscope.cluster(blobs, 6, init="first")
    assert result.iterations > 3
    assert_array_equal(result.at(1).centroids, blobs[:6])
    steps = [result.at(number).labels for number in range(1, result.iterations + 1)]
    assert_array_equal(result.reassignments[1:], (np.diff(steps, axis=0) != 0).sum(1))
    assert result.inertias[-1] == result.inertia
    with pytest.raises(IndexError):
        result.at(0)
    with pytest.raises(ValueError, match="no history"):
        lloydscope.cluster(blobs, 6, init="first", history=False).at(1)


def test_a_result_draws_its_picture_and_curve(blobs):
    result = lloydscope.cluster(pd.DataFrame(blobs[:, :2], columns=["$x^$", "y"]), 3, init="first")
    picture, curve = result.plot(1).axes
    assert_allclose(picture.collections[0].get_offsets(), blobs[:, :2], atol=1e-5)
    assert_allclose(picture.collections[1].get_offsets(), blobs[:3, :2], atol=1e-5)
    assert_array_equal(curve.lines[0].get_ydata(), result.reassignments)
    assert result._repr_png_().startswith(b"\x89PNG")


def test_markers_are_scipys(blobs):
    result = lloydscope.cluster(pd.DataFrame(blobs, columns=list("abcdef")), 3, init="first")
    best = pd.DataFrame(result.markers()).groupby("cluster").first()
    assert list(best["column"]) == ["a", "b", "c"]
    own = result.labels == 1
    assert best["score"][1] == pytest.approx(stats.ranksums(blobs[own, 1], blobs[~own, 1])[0])


@pytest.mark.parametrize(
    "given",
    [{}, {"weights": 1 + np.arange(600) % 5}, {"recipe": {"where": "a>-1", "prepare": "pca:3"}}],
    ids=list,
)
@pytest.mark.parametrize("dtype", ["float32", "float64", "float16"])
def test_a_run_file_finds_the_rows_of_an_array(blobs, dtype, given):
    frame = pd.DataFrame(blobs.astype(dtype), [f"r{row}" for row in range(600)], list("abcdef"))
    frame["kind"] = pd.Categorical(["x", "y", "z"] * 200)
    result = lloydscope.cluster(frame, 3, **given)
    result.save("run.h5")
    assert cli("compare", "run.h5", "--annotation", "kind")["adjusted_rand_index"] == 1
    assert cli("export", "run.h5", "--format", "markers", "-o", "markers.csv")["warnings"] == []
    result.save("labels.csv", "labels")
    labels = pd.read_csv("labels.csv")
    assert_array_equal(labels["label"], result.labels)
    assert labels["name"][7] == "r7"


def test_saving_replaces_no_other_file(blobs):
    Path("a.h5").write_text("notes")
    with pytest.raises(ValueError, match="a.h5"):
        lloydscope.cluster(blobs, 3).save("a.h5")
    for rows in blobs, blobs, blobs[:10]:
        lloydscope.cluster(rows, 3).save("b.h5")
    assert sorted(os.listdir()) == ["a.h5", "b-rows-2.h5", "b-rows.h5", "b.h5"]
    assert_array_equal(lloydscope.read("b-rows.h5").values, blobs)


def test_what_is_read_from_a_private_file_stays_private(blobs):
    np.save("a.npy", blobs)
    os.chmod("a.npy", 0o600)
    result = lloydscope.cluster(lloydscope.read("a.npy"), 3)
    result.save("run.h5")
    assert {os.stat(name).st_mode & 0o777 for name in os.listdir()} == {0o600}
    with pytest.raises(ValueError, match="a.npy"):
        result.save("a.npy", force=True)


@pytest.mark.parametrize("recipe", [None, "standardize"])
def test_rows_that_have_changed_are_refused(blobs, recipe):
    result = lloydscope.cluster(blobs, 3, recipe=recipe)
    blobs[5, 1] += 1
    for call in result.markers, lambda: result.save("run.h5"):
        with pytest.raises(ValueError, match="have changed"):
            call()
    assert not os.listdir()


@pytest.mark.parametrize("recipe", [None, "standardize"])
def test_rows_that_were_shuffled_are_refused(blobs, recipe):
    result = lloydscope.cluster(blobs, 3, recipe=recipe)
    np.random.default_rng(0).shuffle(blobs)
    for call in result.markers, lambda: result.save("run.h5"):
        with pytest.raises(ValueError, match="have changed"):
            call()
    assert not os.listdir()


def test_a_picture_of_changed_rows_and_a_pickle_are_refused(blobs):
    result = lloydscope.cluster(blobs, 3)
    blobs -= blobs.mean(0)
    with pytest.raises(ValueError, match="have changed"):
        result.plot()
    with pytest.raises(TypeError, match="Keep its labels"):
        pickle.dumps(result)


def test_a_slice_of_a_frame_keeps_its_index_and_lists():
    frame = pd.DataFrame({"x": np.arange(6.0), "tags": [["a", "b"], None, ["c"]] * 2})
    lloydscope.cluster(frame[3:], 2).save("run.h5")
    table = lloydscope.read("run-rows.h5")
    assert list(table.annotations["tags"]) == ["['a', 'b']", None, "['c']"]
    assert list(table.row_names) == ["3", "4", "5"]


@pytest.mark.parametrize("column", [["1.5", "2", "?"], [1.5, 2, "?"], ["1", "2", None]], ids=str)
def test_numbers_that_are_text_are_not_left_out_in_silence(column):
    frame = pd.DataFrame({"x": [0, 1, 2], "mass": column, "kind": ["a", "b", "3"]})
    with pytest.warns(lloydscope.LloydscopeWarning, match="'mass' has numbers") as heard:
        assert lloydscope.cluster(frame, 1).centroids.tolist() == [[1]]
    assert len(heard) == 1


def test_a_frames_numbers_count_whatever_holds_them():
    frame = pd.DataFrame(
        {"a": [Decimal(0), Decimal(2)], "b": pd.array([0, 4], "Int64"), "c": pd.Categorical([0, 6])}
    )
    assert lloydscope.cluster(frame, 1).centroids.tolist() == [[1, 2]]
    assert lloydscope.KMeans(1).fit(frame).cluster_centers_.tolist() == [[1, 2, 3]]


def test_show_starts_the_window_or_says_how_to_get_it(blobs, monkeypatch):
    result = lloydscope.cluster(blobs, 3)
    monkeypatch.setattr(sys, "executable", "/nowhere/python")
    monkeypatch.setenv("PATH", f"{os.getcwd()}:/usr/bin:/bin")
    with pytest.raises(FileNotFoundError, match="pixiw run archive"):
        result.show()
    Path("lloydscope").write_text(
        f'#!/bin/sh\necho "$1" > opened; "{PROGRAM}" export "$1" --format markers -o m.csv'
    )
    Path("lloydscope").chmod(0o755)
    assert result.show().wait() == 0
    assert len(pd.read_csv("m.csv")) == 18
    assert Path(Path("opened").read_text().strip()).parent.parent == Path.cwd()


def test_anndata_is_filled_in_as_the_export_is():
    anndata = pytest.importorskip("anndata")
    cells = anndata.AnnData(counts_of_three_types())
    cells.var_names = [f"G{gene}" for gene in range(300)]
    cells.write_h5ad("cells.h5ad")
    cli("cluster", "cells.h5ad", "-k", 3, "--map", "-o", "out.h5ad")
    expected = anndata.read_h5ad("out.h5ad")
    for _ in range(2):
        lloydscope.cluster_anndata(cells, 3)
    cells.write_h5ad("cells.h5ad")
    assert list(cells.obs["cluster"]) == list(expected.obs["cluster"])
    assert list(cells.uns["cluster_colors"]) == list(expected.uns["cluster_colors"])
    assert sorted(cells.obsm) == ["X_pca", "X_umap"]
    for name in cells.obsm:
        assert_array_equal(cells.obsm[name], expected.obsm[name])
    for name in "distances", "connectivities":
        assert (cells.obsp[name] != expected.obsp[name]).nnz == 0
    for name in "names", "scores", "pvals_adj":
        assert_array_equal(
            *(each.uns["rank_genes_groups"][name]["2"] for each in (cells, expected))
        )

    cells.obs["cluster"] = cells.obs["cluster"].cat.rename_categories(["T", "B", "NK"])
    cells.obsm["X_umap"][:] = 0
    with pytest.warns(lloydscope.LloydscopeWarning, match="X_umap_2|cluster_2"):
        lloydscope.cluster_anndata(cells, 3, markers=False)
    assert sorted(cells.obsm) == ["X_pca", "X_umap", "X_umap_2"] and not cells.obsm["X_umap"].any()
    assert set(cells.obs["cluster"]) == {"T", "B", "NK"}


def test_cells_that_are_chosen_keep_the_suggested_steps():
    anndata = pytest.importorskip("anndata")
    cells = anndata.AnnData(counts_of_three_types())
    cells.obs["is_good"] = np.arange(240) < 200
    alone = lloydscope.cluster_anndata(cells[:200].copy(), 3, map=False)
    chosen = lloydscope.cluster_anndata(cells, 3, recipe={"where": "is_good==true"}, map=False)
    assert chosen.recipe["prepare"].startswith("normalize,log1p")
    assert_array_equal(chosen.labels, np.r_[alone.labels, [-1] * 40])
    with pytest.raises(ValueError, match="no layer 'counts'"):
        lloydscope.cluster_anndata(cells, 3, layer="counts")
    with pytest.raises(ValueError, match="Expected an AnnData object, not str"):
        lloydscope.cluster_anndata("cells.h5ad", 3)


def test_logged_and_scaled_cells_get_their_components():
    anndata = pytest.importorskip("anndata")
    logged = counts_of_three_types().log1p()
    for values, steps in (
        (logged, "standardize,clip:10,pca:50"),
        (stats.zscore(logged.toarray()), "pca:50"),
    ):
        cells = anndata.AnnData(values)
        assert lloydscope.cluster_anndata(cells, 3, map=False).recipe == {"prepare": steps}
        assert cells.obsm["X_pca"].shape == (240, 50)
        assert len(set(zip(cells.obs["cluster"], np.arange(240) % 3, strict=True))) == 3
