"""Real cells beside scanpy and harmonypy. The task test-scanpy installs those."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

scanpy = pytest.importorskip("scanpy")
harmonypy = pytest.importorskip("harmonypy")

RECIPE = "normalize,log1p,hvg:2000,standardize,clip:10,pca:50"


@pytest.fixture
def blood(public):
    return public.parent / "cells/pbmc.h5ad"


def logged(file):
    cells = anndata.read_h5ad(file)
    cells.X = cells.X.astype(np.float64)
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    return cells


def analysed(cli, file, *arguments, k=6):
    cli.json("cluster", file, *arguments, "-k", k, "-o", "out.h5ad", "--force")
    return anndata.read_h5ad("out.h5ad")


@pytest.mark.parametrize("name", ["pbmc", "pbmc_stimulated"])
def test_the_variable_genes_are_the_same(cli, public, name):
    file = public.parent / f"cells/{name}.h5ad"
    assert cli.json("cluster", file, "-k", 2, "-o", "run.h5")["recipe"]["prepare"] == RECIPE
    genes = scanpy.pp.highly_variable_genes(logged(file), n_top_genes=2000, inplace=False)
    with h5py.File("run.h5") as run:
        chosen = run["model/steps/2/columns"][:].astype(int)
    # scanpy also keeps all that tie with the last.
    last = genes.dispersions_norm[genes.highly_variable].min()
    assert len(chosen) == 2000
    assert genes.dispersions_norm.iloc[chosen].min() >= last - 1e-6


def test_the_clusters_agree_with_the_published_types(cli, blood):
    out = analysed(cli, blood)
    assert adjusted_rand_score(out.obs.cell_type, out.obs.cluster) >= 0.64


def test_the_quality_is_the_same_and_scanpy_draws_the_rest(cli, blood):
    out = analysed(cli, blood, "--map")
    out.var["mt"] = out.var_names.str.startswith("MT-")
    wanted, _ = scanpy.pp.calculate_qc_metrics(out, qc_vars=["mt"], percent_top=None)
    for name in "total_counts", "n_genes_by_counts", "pct_counts_mt":
        np.testing.assert_allclose(out.obs[name], wanted[name], rtol=1e-6)
    colours = list(out.uns["cluster_colors"])
    scanpy.pl.umap(out, color="cluster", show=False)
    scanpy.pl.rank_genes_groups(out, show=False)
    assert list(out.uns["cluster_colors"]) == colours
    assert scanpy.Neighbors(out).n_neighbors == 15
    assert len(scanpy.get.rank_genes_groups_df(out, "0")) == 1000


@pytest.mark.parametrize("against", ["rest", "1"])
@pytest.mark.parametrize(("test", "method"), [("wilcoxon", "wilcoxon"), ("welch", "t-test")])
def test_the_markers_are_the_same(cli, blood, test, method, against):
    cells = logged(blood)
    cells.obs["cluster"] = analysed(cli, blood).obs.cluster
    options = ["--test", test] + ([] if against == "rest" else ["--against", against])
    cli.json("cluster", blood, "-k", 6, "--format", "markers", *options, "-o", "markers.csv")
    scanpy.tl.rank_genes_groups(cells, "cluster", method=method, reference=against)
    for cluster, found in pd.read_csv("markers.csv").groupby("cluster"):
        wanted = scanpy.get.rank_genes_groups_df(cells, str(cluster)).set_index("names")
        wanted = wanted.loc[found.column]
        # Values that are equal may differ in scanpy's last bit, and then do not tie.
        np.testing.assert_allclose(found.score, wanted.scores, atol=0.01)
        np.testing.assert_allclose(found.log2_fold_change, wanted.logfoldchanges, atol=1e-4)
        np.testing.assert_allclose(found.adjusted_p, wanted.pvals_adj, rtol=0.05, atol=1e-290)


def test_harmony_mixes_the_conditions_as_well(cli, public):
    file = public.parent / "cells/pbmc_stimulated.h5ad"
    plain = analysed(cli, file)
    ours = analysed(cli, file, "--prepare", RECIPE + ",harmony:condition").obsm["X_pca_harmony"]
    theirs = np.asarray(harmonypy.run_harmony(plain.obsm["X_pca"], plain.obs, "condition").Z_corr)
    before, mixed, wanted = (
        harmonypy.compute_lisi(rows.astype(float), plain.obs, ["condition"]).mean()
        for rows in (plain.obsm["X_pca"], ours, theirs)
    )
    print(f"LISI {before:.3f} before, {mixed:.3f} after, and {wanted:.3f} with harmonypy")
    assert mixed >= wanted - 0.01
    # It does not mix them by blurring: two seeds of harmonypy agree to about 0.94 too.
    moves = [(rows - plain.obsm["X_pca"]).ravel() for rows in (ours, theirs)]
    assert np.corrcoef(moves)[0, 1] > 0.92
