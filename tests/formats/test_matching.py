"""Rows and columns that have names are paired by them."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

ROWS = 60
GROUPS = np.arange(ROWS) % 3


@pytest.fixture
def frame(cli):
    """The table a.csv, whose three groups run.h5 has found."""
    centres = np.array([[0, 5, 20], [20, 0, 5], [5, 20, 0]])
    values = centres[GROUPS] + np.random.default_rng(0).normal(size=(ROWS, 3))
    table = pd.DataFrame(values, columns=["p", "q", "r"], index=[f"s{n}" for n in range(ROWS)])
    table.to_csv("a.csv", index_label="sample")
    cli.cluster("a.csv", "-o", "run.h5", k=3)
    return table


def labels_in(file):
    with h5py.File(file) as run:
        return run["labels"][:]


def exported_labels(cli):
    cli.json("export", "run.h5", "-o", "labels.csv", "--format", "labels")
    return pd.read_csv("labels.csv")


def shuffled(table):
    return table.sample(frac=1, random_state=1)


@pytest.mark.parametrize("kept", [["name", "label", "row"], ["name", "label"], ["label", "row"]])
def test_compare_pairs_sorted_labels(cli, frame, kept):
    shuffled(exported_labels(cli))[kept].to_csv("sorted.csv", index=False)
    report = cli.json("compare", "run.h5", "sorted.csv")
    assert (report["adjusted_rand_index"], report["rows_compared"]) == (1, ROWS)
    assert report["warnings"] == []


def test_compare_takes_a_column_of_a_table(cli, frame):
    shuffled(frame.assign(kind=np.array(list("abc"))[GROUPS])).to_csv("kinds.csv")
    assert cli.json("compare", "run.h5", "kinds.csv:kind")["adjusted_rand_index"] == 1


def test_within_says_when_no_file_has_names(cli, frame):
    np.save("one.npy", frame.values), np.save("two.npy", frame.values)
    cli.cluster("one.npy", "-o", "one.h5", k=3)
    assert "by place" in cli.cluster("two.npy", "--within", "one.h5:0")["warnings"][0]


def test_names_among_the_columns_are_left_out_with_them(cli, frame):
    frame.assign(finding=frame.index).to_csv("late.csv", index=False)
    for columns, is_kept in (":", True), ("p,q", False):
        cli.cluster("late.csv", "--columns", columns, "-o", "late.h5")
        with h5py.File("late.h5") as run:
            assert ("row_names" in run) == is_kept


def test_compare_pairs_the_rows_that_both_have(cli, frame):
    shuffled(frame).iloc[:45].to_csv("some.csv")
    cli.cluster("some.csv", "-o", "some.h5", k=3)
    for files in ("run.h5", "some.h5"), ("some.h5", "run.h5"):
        report = cli.json("compare", *files)
        assert (report["adjusted_rand_index"], report["rows_compared"]) == (1, 45)


def test_compare_refuses_other_names(cli, frame):
    labels = exported_labels(cli)[["name", "label"]]
    labels.assign(name=labels.name + "-1").to_csv("other.csv", index=False)
    assert "'s0-1'" in cli.error("compare", "run.h5", "other.csv")


def test_compare_says_when_it_pairs_by_place(cli, frame):
    np.save("groups.npy", GROUPS)
    pd.DataFrame({"label": GROUPS}).to_csv("groups.csv")
    for file in "groups.npy", "groups.csv":
        report = cli.json("compare", "run.h5", file)
        assert report["adjusted_rand_index"] == 1
        assert "by place" in report["warnings"][0]


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_repeated_names_match_only_in_equal_lists(cli, frame):
    def run_on(file, table):
        anndata.AnnData(table).write_h5ad(file + ".h5ad")
        cli.cluster(file + ".h5ad", "-o", file + ".h5", k=3)

    twice = frame.rename(index={"s1": "s0"})
    run_on("first", twice), run_on("same", twice), run_on("other", shuffled(twice))
    assert cli.json("compare", "first.h5", "same.h5")["adjusted_rand_index"] == 1
    assert "named 's0'" in cli.error("compare", "first.h5", "other.h5")

    cli.json("export", "first.h5", "-o", "labels.csv", "--format", "labels")
    shuffled(pd.read_csv("labels.csv")).to_csv("sorted.csv", index=False)
    assert cli.json("compare", "first.h5", "sorted.csv")["adjusted_rand_index"] == 1


@pytest.mark.parametrize("way", ["within", "labels", "mask", "rows", "run"])
def test_chosen_rows_are_found_in_another_order(cli, frame, way):
    is_chosen = labels_in("run.h5") == 1
    exported_labels(cli)[is_chosen].to_csv("list.csv", index=False)
    pd.DataFrame({"keep": is_chosen.astype(int)}, index=frame.index).to_csv("mask.csv")
    cli.json("export", "run.h5", "-o", "rows.h5", "--format", "rows", "--cluster", 1)
    cli.cluster("a.csv", "--within", "run.h5:1", "-o", "deeper.h5")
    choice = {
        "within": ("--within", "run.h5:1"),
        "labels": ("--rows", "list.csv"),
        "mask": ("--rows", "mask.csv"),
        "rows": ("--rows", "rows.h5"),
        "run": ("--rows", "deeper.h5"),
    }[way]
    other = shuffled(frame)
    other.to_csv("b.csv")
    cli.cluster("b.csv", *choice, "-o", "b.npy")
    assert set(other.index[np.load("b.npy") >= 0]) == set(frame.index[is_chosen])


def test_within_refuses_other_rows(cli, frame):
    frame.rename(index=str.upper).to_csv("b.csv")
    assert "by name" in cli.error("cluster", "b.csv", "-k", 1, "--within", "run.h5:1")


@pytest.mark.parametrize("centroids", ["c.csv", "run.h5"])
def test_centroids_find_their_columns(cli, frame, centroids):
    cli.json("export", "run.h5", "-o", "c.csv", "--format", "centroids")
    frame[["r", "p", "q"]].to_csv("b.csv")
    start = "--centroids", centroids, "--max-iterations", 1
    cli.cluster("b.csv", *start, "-o", "b.h5", k=3)
    assert (labels_in("b.h5") == labels_in("run.h5")).all()

    frame.rename(columns={"q": "t"}).to_csv("other.csv")
    assert "'t'" in cli.error("cluster", "other.csv", *start)
    np.save("bare.npy", frame.values)
    assert "by place" in cli.cluster("bare.npy", *start, k=3)["warnings"][0]


def test_a_source_with_other_row_names_has_changed(cli, frame):
    frame.set_axis(frame.index[::-1]).to_csv("a.csv", index_label="sample")
    for command in (
        ("export", "run.h5", "-o", "table.csv"),
        ("compare", "run.h5", "--annotation", "sample"),
        ("cluster", "a.csv", "-k", 1, "--within", "run.h5:0"),
    ):
        assert "'s0' has become 's59'" in cli.error(*command)


def test_assign_needs_only_what_was_clustered(cli, frame):
    cli.cluster("a.csv", "--columns", "!p", "-o", "two.h5", k=3)
    np.save("new.npy", frame[["q", "r"]].values)
    report = cli.json("assign", "new.npy", "--model", "two.h5", "-o", "l.npy")
    assert (np.load("l.npy") == labels_in("two.h5")).all()
    assert "by place" in report["warnings"][0]


def test_assign_keeps_the_clusters_names(cli, frame):
    names = np.array(["one", "two", "three"])
    with h5py.File("run.h5", "r+") as run:
        run["cluster_names"] = names.astype(h5py.string_dtype())
    cli.json("assign", "a.csv", "--model", "run.h5", "-o", "l.csv", "--format", "labels")
    assert pd.read_csv("l.csv").cluster_name.tolist() == names[labels_in("run.h5")].tolist()
