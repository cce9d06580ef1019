"""`--refine` against the best known inertia, and `sweep` against scikit-learn's scores."""

import csv

import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, silhouette_score


def blobs(rows):
    random = np.random.default_rng(0)
    centres = 6 * random.normal(size=(4, 3))
    values = (centres[random.integers(0, 4, rows)] + random.normal(size=(rows, 3))).astype("f4")
    np.save("a.npy", values)
    return values.astype(float)


def test_refining_reaches_the_best_known_inertia(cli, public):
    folder = public.parent / "benchmarks"
    with open(folder / "manifest.tsv", newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    assert lines
    for line in lines:
        for seed in range(10):
            source = [folder / line["file"], "--dataset", "/points"]
            report = cli.cluster(*source, "--refine", "--seed", seed, k=line["k"])
            assert report["inertia"] < 1.001 * float(line["best_inertia"]), (line["file"], seed)


@pytest.mark.parametrize(
    ("name", "ks", "k"),
    [("s1", "2:30", 15), ("s2", "2:30", 15), ("a3", "30:70", 50), ("dim032", "2:30", 16)],
)
def test_suggests_the_authors_k(cli, public, name, ks, k):
    file = public.parent / "benchmarks" / f"{name}.h5"
    assert cli.json("sweep", file, "--dataset", "/points", "-k", ks)["suggested_k"] == k


@pytest.mark.parametrize("way", [["--max-iterations", 2], [], ["--refine"]])
def test_scores_are_those_of_scikit_learn(cli, way):
    values = blobs(400)
    options = [*way, "--seed", 3]
    report = cli.json("sweep", "a.npy", "-k", "2:6,150", *options)
    assert [run["k"] for run in report["runs"]] == [2, 3, 4, 5, 6, 150]
    assert not report["silhouette_sampled"]
    for run in report["runs"]:
        again = cli.cluster("a.npy", *options, "-o", "labels.npy", k=run["k"])
        labels = np.load("labels.npy")
        assert run["inertia"] == again["inertia"]
        assert run["silhouette"] == pytest.approx(silhouette_score(values, labels), abs=1e-9)
        assert run["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(values, labels))


def test_a_sampled_silhouette_says_so(cli):
    blobs(10_001)
    report = cli.json("sweep", "a.npy", "-k", "2,3")
    assert (report["silhouette_sampled"], report["silhouette_rows"]) == (True, 10_000)
    assert "a sample of 10,000 rows" in cli.run("sweep", "a.npy", "-k", "2").stdout


def test_undefined_scores_are_null(cli):
    blobs(5)
    report = cli.json("sweep", "a.npy", "-k", "1,5")
    assert report["suggested_k"] is None
    assert {(run["silhouette"], run["calinski_harabasz"]) for run in report["runs"]} == {
        (None, None)
    }
    assert "more than the 5 rows" in cli.error("sweep", "a.npy", "-k", "2:6")


@pytest.mark.parametrize("ks", ["", "0:3", "5:2", "2:", "2,,3", "two", "1:2:0", "2:99999999999"])
def test_bad_ks_are_bad_usage(cli, ks):
    assert "as in 2:20" in cli.error("sweep", "a.npy", "-k", ks, status=2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--refine", "--balanced"], "would undo"), (["--sample", 2], "more than the sample")],
)
def test_contradicting_options_are_bad_usage_before_any_file_is_read(cli, flags, cause):
    assert cause in cli.error("cluster", "absent.npy", "-k", 3, *flags, status=2)


def test_only_a_run_that_is_cut_off_warns_of_the_limit(cli):
    np.save("even.npy", np.random.default_rng(0).random((3000, 2)))

    def warns(*arguments):
        warnings = cli.json(*arguments, "even.npy", "--engine", "cpu")["warnings"]
        return [text for text in warnings if "--max-iterations" in text]

    short = "cluster", "-k", 20, "--max-iterations", 2
    assert "limit of 2 iterations" in warns(*short, "-o", "run.h5")[0]
    assert warns(*short, "--sample", 1000)
    assert warns(*short, "--init", "random", "--restarts", 2)
    assert "K = 19 and 20" in warns("sweep", "-k", "19:20", "--max-iterations", 1)[0]
    assert not warns(*short, "--tolerance", -1)
    assert not warns(*short, "--balanced")
    assert not warns("cluster", "-k", 20, "--sample", 1000)
    assert not warns("sweep", "-k", "2:3")
    assert not warns("assign", "--model", "run.h5")


def test_a_small_run_asks_for_no_gpu(cli):
    np.save("small.npy", np.random.default_rng(0).normal(size=(232, 128)))
    report = cli.json("cluster", "small.npy", "-k", 3)
    assert (report["engine"], report["warnings"]) == ("cpu", [])
