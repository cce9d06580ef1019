"""Counts of cells: how they open, are checked and prepared, and what is handed on."""

import gzip
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse, stats
from sklearn.metrics import adjusted_rand_score

CELLS = 240
GENES = ["MT-CO1", "mt-Nd1", *(f"RPL{n}" for n in range(1, 13)), *(f"G{n}" for n in range(186))]
IDS = [f"ENSG{number:011}" for number in range(len(GENES))]
BARCODES = [f"cell-{row}" for row in range(CELLS)]
TYPES = np.arange(CELLS) % 3
RANDOM = np.random.default_rng(0)
RATES = RANDOM.gamma(0.3, 3, size=(3, len(GENES))) + np.r_[1, 1, np.zeros(len(GENES) - 2)]
COUNTS = RANDOM.poisson(RATES[TYPES] * RANDOM.uniform(0.5, 2, size=(CELLS, 1)))
TOTALS = COUNTS.sum(1)
LOGGED = np.log1p(COUNTS / TOTALS[:, None] * np.median(TOTALS))


def write_10x(folder, counts=COUNTS, genes=slice(None), ending="", kinds=None, prefix=""):
    Path(folder).mkdir(exist_ok=True)
    io.mmwrite("m.mtx", sparse.coo_array(counts[:, genes].T))
    features = zip(IDS, GENES, kinds or ["Gene Expression"] * len(GENES), strict=True)
    for name, text in {
        "matrix.mtx": Path("m.mtx").read_text(),
        "features.tsv": "".join(["\t".join(each) + "\n" for each in features][genes]),
        "barcodes.tsv": "".join(f"cell-{row}\n" for row in range(len(counts))),
    }.items():
        data = gzip.compress(text.encode()) if ending else text.encode()
        Path(folder, prefix + name + ending).write_bytes(data)
    return folder


def write_h5ad(name="a.h5ad", values=COUNTS, var=None, **obs):
    var = pd.DataFrame(index=GENES) if var is None else var
    anndata.AnnData(sparse.csr_matrix(values), pd.DataFrame(obs, BARCODES), var).write_h5ad(name)
    return name


def labels_of(cli, *arguments, k=3):
    cli.json("cluster", *arguments, "-k", k, "-o", "labels.npy", "--force")
    return np.load("labels.npy")


@pytest.mark.parametrize(("ending", "prefix"), [("", ""), (".gz", ""), (".gz", "GSM1_")])
def test_a_10x_folder_has_cells_in_its_rows(cli, ending, prefix):
    preview = cli.preview(write_10x("a", ending=ending, prefix=prefix))
    np.testing.assert_array_equal(preview.values, COUNTS)
    assert preview.row_names == BARCODES
    assert preview["column_names"] == GENES
    assert adjusted_rand_score(labels_of(cli, "a"), TYPES) == 1
    listed = f"a/{prefix}barcodes.tsv{ending}"
    assert "data comes from" in cli.error(
        "cluster", "a", "-k", 2, "--format", "labels", "--force", "-o", listed
    )


@pytest.mark.parametrize("field", ["real", "pattern"])
@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_a_bare_matrix_market_file_is_as_scipy_reads_it(cli, field, symmetry):
    entries = [(3, 1, 2.5), (1, 1, -1), (3, 2, 1e3), (3, 1, 4)]
    lines = [" ".join(map(str, entry[: 2 if field == "pattern" else 3])) for entry in entries]
    head = [f"%%MatrixMarket matrix coordinate {field} {symmetry}", "% a remark", "3 3 4"]
    Path("a.mtx").write_text("\r\n".join(head + lines) + "\r\n")
    np.testing.assert_array_equal(cli.preview("a.mtx").values, io.mmread("a.mtx").toarray())


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("matrix.mtx", lambda lines: lines[:-1], "announces"),
        ("matrix.mtx", lambda lines: [*lines[:5], "1 999 1", *lines[6:]], "line 6 is no entry"),
        ("matrix.mtx", lambda lines: [*lines[:5], "1 1 x", *lines[6:]], "line 6 is no entry"),
        ("barcodes.tsv", lambda lines: lines[1:], "has 239 lines"),
        ("features.tsv", lambda lines: ["id\tname", *lines], "has 201 lines"),
    ],
)
def test_a_damaged_10x_folder_is_refused(cli, name, change, cause):
    file = Path(write_10x("a"), name)
    file.write_text("\n".join(change(file.read_text().splitlines())))
    assert cause in cli.error("preview", "a")


def test_raw_and_filtered_cells_are_not_joined(cli):
    Path("outs").mkdir()
    write_10x("outs/raw"), write_10x("outs/filtered")
    assert "several matrices" in cli.error("preview", "outs")


def test_a_table_with_genes_in_rows_asks_to_be_turned(cli):
    pd.DataFrame(COUNTS.T, GENES, BARCODES).to_csv("a.csv")
    assert "--feature-axis 0" in cli.error("cluster", "a.csv", "-k", 3)
    assert adjusted_rand_score(labels_of(cli, "a.csv", "--feature-axis", 0), TYPES) == 1
    for asked in ("--feature-axis", 1), ("--prepare", "log1p"):
        assert len(labels_of(cli, "a.csv", *asked)) == len(GENES)


def test_symbols_name_the_genes_and_ids_still_find_them(cli):
    symbols = ["twice", "twice", *GENES[2:]]
    write_h5ad(var=pd.DataFrame({"feature_name": symbols}, IDS))
    assert cli.preview("a.h5ad")["column_names"] == [*IDS[:2], *GENES[2:]]
    by_id = cli.cluster("a.h5ad", "--columns", f"{IDS[5]},{IDS[6]}", k=2)
    assert by_id["inertia"] == cli.cluster("a.h5ad", "--columns", "5,6", k=2)["inertia"]


def test_a_run_that_knows_only_the_ids_keeps_its_source(cli):
    write_h5ad(var=pd.DataFrame(index=IDS))
    cli.cluster("a.h5ad", "-o", "run.h5", k=3)
    write_h5ad(var=pd.DataFrame({"feature_name": GENES}, IDS))
    cli.json("export", "run.h5", "-o", "out.h5ad")
    cli.json("assign", "--model", "run.h5", "a.h5ad", "-o", "again.npy")
    codes = anndata.read_h5ad("out.h5ad").obs.cluster.cat.codes
    np.testing.assert_array_equal(np.load("again.npy"), codes)


def test_files_are_joined_on_the_genes_that_they_share(cli):
    files = write_10x("a", genes=slice(0, 150)), write_10x("b", genes=slice(None, 19, -1))
    preview = cli.preview(*files)
    assert preview["column_names"] == GENES[20:150]
    np.testing.assert_array_equal(preview.values, np.tile(COUNTS[:, 20:150], (2, 1)))
    assert "130 genes that they share" in " ".join(preview["warnings"])
    cli.cluster(*files, "-o", "out.h5ad", k=3)
    np.testing.assert_array_equal(anndata.read_h5ad("out.h5ad").X.toarray(), preview.values)
    assert "share only 0 genes" in cli.error("preview", "a", write_10x("c", genes=slice(150, None)))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("genes", [GENES, IDS])
def test_a_10x_folder_joins_with_anndata(cli, step, genes):
    other = write_h5ad(values=2 * COUNTS[:, ::-1], var=pd.DataFrame(index=genes[::-1]))
    files = [write_10x("a"), other][::step]
    expected = np.concatenate([COUNTS, 2 * COUNTS][::step])[:, ::step]
    np.testing.assert_array_equal(cli.preview(*files).values, expected)
    cli.cluster(*files, "-o", "run.h5", k=3)
    cli.json("export", "run.h5", "-o", "out.h5ad")
    np.testing.assert_array_equal(anndata.read_h5ad("out.h5ad").X.toarray(), expected)


def test_antibodies_stay_out_unless_chosen(cli):
    write_10x("a", kinds=["Gene Expression"] * 197 + ["Antibody Capture"] * 3)
    for chosen, columns in ([], 197), (["--columns", ":"], 200):
        cli.json("cluster", "a", "-k", 2, *chosen, "-o", "run.h5", "--force")
        with h5py.File("run.h5") as run:
            assert list(run["model/columns"]) == list(range(columns))


def test_quality_chooses_rows_and_a_pattern_columns(cli):
    detected, mito = (COUNTS > 0).sum(1), 100 * COUNTS[:, :2].sum(1) / TOTALS
    recipe = "--where", "detected>=60 and mito<1.71", "--columns", "!MT-*"
    kept = labels_of(cli, write_h5ad(), *recipe) >= 0
    np.testing.assert_array_equal(kept, (detected >= 60) & (mito < 1.71))
    assert 20 < kept.sum() < CELLS - 20
    cli.cluster("a.h5ad", *recipe, "-o", "run.h5")
    with h5py.File("run.h5") as run:
        assert list(run["model/columns"]) == list(range(2, len(GENES)))
    assert "no column 'ZZ*'" in cli.error("cluster", "a.h5ad", "-k", 2, "--columns", "!ZZ*")
    write_h5ad(var=pd.DataFrame(index=IDS))
    assert "no mitochondrial" in cli.error("cluster", "a.h5ad", "-k", 2, "--where", "mito<5")


@pytest.mark.parametrize("ambient", [0.02, 0.3])
def test_the_suggestion_leaves_out_empty_droplets(cli, ambient):
    random = np.random.default_rng(1)
    cells = random.poisson(20 * COUNTS)
    droplets = random.poisson(ambient * RATES.mean(0), size=(3000, len(GENES)))
    labels = labels_of(cli, write_10x("raw", np.r_[cells, droplets]))
    np.testing.assert_array_equal(np.flatnonzero(labels >= 0), np.arange(CELLS))
    np.testing.assert_array_equal(labels_of(cli, "raw", "--where", "mito<90"), labels)
    assert labels_of(cli, write_10x("filtered", cells)).min() == 0


def test_variable_genes_stand_out_among_those_of_their_mean(cli):
    cli.cluster(write_h5ad(), "--prepare", "normalize,log1p,hvg:40", "-o", "run.h5")
    scaled = pd.DataFrame(np.expm1(LOGGED))
    dispersion = np.log(scaled.var() / scaled.mean())
    bins = dispersion.groupby(pd.cut(np.log1p(scaled.mean()), 20))
    score = (dispersion - bins.transform("mean")) / bins.transform("std")
    score[bins.transform("count") == 1] = 1
    with h5py.File("run.h5") as run:
        assert list(run["model/steps/2/columns"]) == sorted(score.nlargest(40).index)
    write_h5ad(values=100 * COUNTS)
    assert "needs the logarithms" in cli.error("cluster", "a.h5ad", "-k", 2, "--prepare", "hvg:40")


def write_batches(name="a.h5ad", second="b"):
    batch = np.arange(CELLS) >= 100
    random = np.random.default_rng(2)
    values = (
        6 * np.eye(8)[TYPES] + random.normal(size=(CELLS, 8)) + 4 * np.eye(8)[7] * batch[:, None]
    )
    var = pd.DataFrame(index=GENES[:8])
    return write_h5ad(name, values - values.mean(0), var, Batch=np.where(batch, second, "a"))


def test_harmony_lets_the_types_decide_and_not_the_batches(cli):
    recipe = "--prepare", "harmony:Batch"
    before, after = (
        adjusted_rand_score(labels_of(cli, write_batches(), *each, k=6), np.arange(CELLS) >= 100)
        for each in (("--prepare", "none"), recipe)
    )
    assert before > 0.25
    assert after < 0.03
    labels = labels_of(cli, "a.h5ad", *recipe)
    assert adjusted_rand_score(labels, TYPES) > 0.95
    whole = cli.cluster("a.h5ad", *recipe, "-o", "run.h5", k=3)
    streamed = cli.cluster("a.h5ad", *recipe, "--threads", 1, "--memory-limit", "10k", k=3)
    assert streamed["inertia"] == whole["inertia"]
    cli.json("assign", "--model", "run.h5", "a.h5ad", "-o", "again.npy")
    np.testing.assert_array_equal(np.load("again.npy"), labels)
    assert "has not seen" in cli.error(
        "assign", "--model", "run.h5", write_batches("new.h5ad", "c")
    )
    assert "Batch" in cli.error("cluster", "a.h5ad", "-k", 2, "--prepare", "harmony:batch")


@pytest.mark.parametrize("against", [None, 1])
@pytest.mark.parametrize("test", ["wilcoxon", "welch"])
@pytest.mark.parametrize("logs", [True, False])
def test_markers_are_scipys(cli, test, against, logs):
    if logs:
        source, values = [write_h5ad()], LOGGED
    else:
        values = (COUNTS - 1.0)[:, :20] + np.r_[1e9, np.zeros(19)]
        values[::7, 3] = np.nan
        pd.DataFrame(values, columns=[f"x{n}" for n in range(20)]).to_csv("a.csv", index=False)
        source = ["a.csv", "--columns", "4:"]
    labels = labels_of(cli, *source)
    options = ["--test", test] + ([] if against is None else ["--against", against])
    cli.json("cluster", *source, "-k", 3, "--format", "markers", *options, "-o", "markers.csv")
    table = pd.read_csv("markers.csv")
    assert list(table)[:2] == ["cluster", "column"]
    assert list(table.cluster.unique()) == [each for each in range(3) if each != against]
    for cluster, found in table.groupby("cluster"):
        assert found.score.is_monotonic_decreasing
        found = found.set_index("column").loc[GENES if logs else [f"x{n}" for n in range(20)]]
        own = values[labels == cluster]
        others = values[labels != cluster if against is None else labels == against]
        if test == "welch":
            wanted = stats.ttest_ind(own, others, equal_var=False, nan_policy="omit")
        else:
            wanted = stats.ranksums(own, others, nan_policy="omit")
        p = np.nan_to_num(wanted.pvalue, nan=1)
        np.testing.assert_allclose(found.score, np.nan_to_num(wanted.statistic), atol=1e-4)
        np.testing.assert_allclose(found.p, p, rtol=1e-4)
        np.testing.assert_allclose(found.adjusted_p, stats.false_discovery_control(p), rtol=1e-4)
        if logs:
            fold = (np.expm1(own.mean(0)) + 1e-9) / (np.expm1(others.mean(0)) + 1e-9)
            np.testing.assert_allclose(found.log2_fold_change, np.log2(fold), atol=1e-5)
            np.testing.assert_allclose(found.share, (own > 0).mean(0), rtol=1e-6)
            np.testing.assert_allclose(found.share_of_others, (others > 0).mean(0), rtol=1e-6)


@pytest.mark.parametrize("write", [lambda: write_10x("a"), write_h5ad])
def test_an_analysis_is_handed_on_where_scanpy_looks(cli, write):
    given = write(), "--where", "detected>=60"
    labels = labels_of(cli, *given)
    kept = labels >= 0
    cli.json("cluster", *given, "-k", 3, "--map", "-o", "out.h5ad")
    out = anndata.read_h5ad("out.h5ad")
    np.testing.assert_array_equal(out.X.toarray(), COUNTS)
    assert (list(out.obs_names), list(out.var_names)) == (BARCODES, GENES)
    np.testing.assert_array_equal(out.obs.cluster.cat.codes, labels)
    np.testing.assert_array_equal(out.obs.total_counts, TOTALS)
    np.testing.assert_allclose(out.obs.pct_counts_mt, 100 * COUNTS[:, :2].sum(1) / TOTALS, 1e-6)
    assert len(set(out.uns["cluster_colors"])) == 3
    assert out.uns["lloydscope"]["where"] == "detected>=60"
    for name in "X_pca", "X_umap":
        np.testing.assert_array_equal(np.isfinite(out.obsm[name]).all(1), kept)
    edges = out.obsp[out.uns["neighbors"]["distances_key"]].tocoo()
    np.testing.assert_array_equal(np.bincount(edges.row, minlength=CELLS), 14 * kept)
    steps = out.obsm["X_pca"][edges.row] - out.obsm["X_pca"][edges.col]
    np.testing.assert_allclose(edges.data, np.linalg.norm(steps, axis=1), rtol=1e-5)
    assert (out.obsp["connectivities"] != out.obsp["connectivities"].T).nnz == 0
    cli.json("cluster", *given, "-k", 3, "--format", "markers", "-o", "markers.csv")
    markers = pd.read_csv("markers.csv").query("cluster == 2")
    assert list(out.uns["rank_genes_groups"]["names"]["2"]) == list(markers.column)


def test_a_sweep_takes_a_step(cli):
    swept = cli.json("sweep", write_h5ad(), "-k", "2:9:3")
    assert [point["k"] for point in swept["runs"]] == [2, 5, 8]


def test_the_fine_choice_finds_the_groups_within_groups(cli):
    group = np.arange(600) % 6
    centres = 8 * np.eye(8)[group] + 60 * np.eye(8)[7] * (group[:, None] < 3)
    np.save("a.npy", centres + np.random.default_rng(0).normal(size=(600, 8)))
    swept = cli.json("sweep", "a.npy", "-k", "2:9")
    assert (swept["suggested_k"], swept["fine_k"]) == (2, 6)
    assert [run["stability"] < 0.75 for run in swept["runs"][4:]] == [False, True, True, True]


def test_the_halves_of_long_groups_are_no_fine_choice(cli):
    rows = np.random.default_rng(0).normal(size=(1500, 3)) * [4, 1, 1]
    rows[:, 1] += 40 * (np.arange(1500) % 3)
    np.save("a.npy", rows)
    swept = cli.json("sweep", "a.npy", "-k", "3,6")
    assert (swept["suggested_k"], swept["fine_k"]) == (3, None)
    assert [run["separation"] for run in swept["runs"]] == [1, 0]
    assert swept["runs"][1]["stability"] > 0.9


def test_logged_values_give_no_quality(cli):
    given = write_h5ad(values=LOGGED), "-k", 3, "--prepare", "pca:5"
    assert "look logged" in cli.error("cluster", *given, "--where", "mito<3")
    cli.json("cluster", *given, "-o", "out.h5ad")
    assert list(anndata.read_h5ad("out.h5ad").obs) == ["cluster"]


def test_markers_go_by_the_index_of_the_file_that_holds_them(cli):
    flags = np.arange(CELLS) % 7 == 0
    write_h5ad("a.h5ad", var=pd.DataFrame({"feature_name": GENES}, IDS), doublet=flags)
    write_h5ad("b.h5ad", var=pd.DataFrame(index=IDS), doublet=flags)
    for files in ["a.h5ad"], ["a.h5ad", "b.h5ad"]:
        cli.json("cluster", *files, "-k", 3, "-o", "out.h5ad", "--force")
        out = anndata.read_h5ad("out.h5ad")
        assert set(out.uns["rank_genes_groups"]["names"]["0"]) == set(out.var_names)
        assert out.obs.doublet.dtype == bool


def test_a_repeated_symbol_is_made_unique(cli):
    features = Path(write_10x("a"), "features.tsv")
    features.write_text(features.read_text().replace("\tG1\t", "\tG0\t"))
    cli.json("cluster", "a", "-k", 3, "-o", "out.h5ad")
    assert list(anndata.read_h5ad("out.h5ad").var_names[14:17]) == ["G0", "G0-1", "G2"]
