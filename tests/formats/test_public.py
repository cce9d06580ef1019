"""Files as their authors saved them, against figures that h5py and SciPy give."""

import csv
import os
from pathlib import Path

import pytest


def manifest():
    folder = os.environ.get("LLOYDSCOPE_TEST_DATA")
    if not folder:
        reason = "LLOYDSCOPE_TEST_DATA names no folder of sample files"
        return [pytest.param(None, marks=pytest.mark.skip(reason=reason))]
    with open(Path(folder) / "hdf5/manifest.tsv", newline="") as file:
        lines = csv.DictReader(file, delimiter="\t")
        return [pytest.param(line, id=line["file"] + line["dataset"]) for line in lines]


@pytest.mark.parametrize("line", manifest())
def test_matches_the_manifest(cli, public, line):
    source = [public / line["file"], "--dataset", line["dataset"]]
    report = cli.cluster(*source, "--missing", line["missing"])
    for key in ("rows", "columns", "rows_left_out"):
        assert report[key] == int(line[key]), key
    assert report["inertia"] == pytest.approx(float(line["total_ss"]), rel=1e-5, abs=0)
    assert cli.entries(source[0])[line["dataset"]]["rows"] == report["rows"]
    if line["missing"] == "mean":
        assert "--missing mean" in cli.error("cluster", *source, "-k", 1)


@pytest.mark.parametrize("line", manifest())
def test_runs_with_the_suggested_recipe(cli, public, line):
    source = [public / line["file"], "--dataset", line["dataset"]]
    flags = ["--missing", "mean"] if line["missing"] == "mean" else []
    report = cli.json("cluster", *source, *flags, "-o", "run.h5", "-k", 2)
    assert report["rows_left_out"] < report["rows"]
    cli.json("export", "run.h5", "-o", "out.csv")
    assert len(Path("out.csv").read_text().splitlines()) == report["rows"] + 1


@pytest.mark.parametrize(
    ("file", "dataset"),
    [
        ("scanpy_pbmc68k_reduced.h5ad", "/X"),
        ("anndatar_example.h5ad", "/X"),
        ("tenx_v2_scanpy.h5", "/hg19_chr21"),
        ("tenx_v3_scanpy.h5", "/matrix"),
        ("scopeloomr_example.loom", "/matrix"),
        ("compound_picasso_locs.hdf5", "/locs"),
        ("pandas_table_nilmtk.h5", None),
        ("ann_opensearch_knn.hdf5", "/train"),
    ],
)
def test_takes_a_matrix_only_if_it_is_obvious(cli, public, file, dataset):
    if dataset is None:
        assert "--dataset" in cli.error("cluster", public / file, "-k", 1)
    else:
        assert cli.cluster(public / file)["dataset"] == dataset
