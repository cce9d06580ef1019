"""`compare`, against scikit-learn and pandas."""

import os
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score


def labels_of(file):
    with h5py.File(file) as run:
        return run["labels"][:]


def check(report, first, second):
    """`first` and `second` count their groups from 0, with -1 for none."""
    both = (first >= 0) & (second >= 0)
    assert report["rows_compared"] == both.sum()
    assert report["rows_only_in_first"] == ((first >= 0) & ~both).sum()
    assert report["rows_only_in_second"] == ((second >= 0) & ~both).sum()
    assert report["rows_in_neither"] == ((first < 0) & (second < 0)).sum()
    first, second = first[both], second[both]
    pairs, counts = np.unique(np.c_[first, second], axis=0, return_counts=True)
    assert report["cells"] == np.c_[pairs, counts].tolist()
    assert report["adjusted_rand_index"] == pytest.approx(
        adjusted_rand_score(first, second), abs=1e-12
    )
    assert report["normalized_mutual_information"] == pytest.approx(
        normalized_mutual_info_score(first, second), abs=1e-12
    )


@pytest.fixture
def table():
    random = np.random.default_rng(1)
    kind = random.integers(4, size=600)
    frame = pd.DataFrame(random.normal(size=(600, 2)) + 2 * kind[:, None], columns=["x", "y"])
    frame.loc[::50, "y"] = np.nan
    frame["kind"] = np.array(["=a", "b, c", "<d>", None])[kind]
    frame["code"] = 10 * kind - 7
    frame.to_csv("table.csv", index=False)
    return frame


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize(("k", "other"), [(4, 4), (3, 7), (1, 1), (1, 5), (300, 2)])
def test_two_runs_with_other_rows_left_out(cli, k, other):
    cli.cluster("table.csv", "--columns", "x,y", "--where", "x>0", "-o", "a.h5", k=k)
    cli.cluster("table.csv", "--columns", "x", "--where", "x<6", "-o", "b.h5", k=other)
    report = cli.json("compare", "a.h5", "b.h5")
    check(report, labels_of("a.h5"), labels_of("b.h5"))
    assert min(report["rows_only_in_first"], report["rows_only_in_second"]) > 0
    same = cli.json("compare", "a.h5", "a.h5")
    assert same["adjusted_rand_index"] == same["normalized_mutual_information"] == 1
    assert same["partners"] == list(range(k))


def test_a_text_and_a_column_of_codes(cli, table):
    cli.cluster("table.csv", "--columns", "x,y", "-o", "run.h5", k=4)
    report = cli.json("compare", "run.h5", "--annotation", "kind", "-o", "cross.csv")
    groups = report["second"]["groups"]
    assert sorted(groups) == ["<d>", "=a", "b, c"]
    check(report, labels_of("run.h5"), pd.Categorical(table["kind"], groups).codes)
    cross = pd.read_csv("cross.csv")
    assert cross[["first", "second", "rows"]].to_numpy().tolist() == report["cells"]
    assert set(cross["second_name"]) == {"<d>", "'=a", "b, c"}

    report = cli.json("compare", "run.h5", "--annotation", "code")
    assert report["second"]["groups"] == ["-7", "3", "13", "23"]
    check(report, labels_of("run.h5"), (table["code"].to_numpy() + 7) // 10)
    text = cli.run("compare", "run.h5", "--annotation", "code").stdout
    assert f"{report['adjusted_rand_index']:.6f}" in text
    assert "588 rows compared; left out: 12 only in the second" in text
    assert text.splitlines()[-1].split()[-1] == "588"


def test_an_annotation_of_anndata(cli):
    random = np.random.default_rng(2)
    types = pd.Categorical(random.choice(["T", "B", None], 200), ["unused", "T", "B"])
    obs = pd.DataFrame({"type": types}, index=[f"c{row}" for row in range(200)])
    anndata.AnnData(random.normal(size=(200, 5)), obs=obs).write_h5ad("cells.h5ad")
    cli.cluster("cells.h5ad", "-o", "run.h5", k=3)
    report = cli.json("compare", "run.h5", "--annotation", "type")
    assert report["second"]["groups"] == ["T", "B"]
    check(report, labels_of("run.h5"), types.remove_unused_categories().codes)


def test_many_groups_take_no_square_of_memory(cli):
    random = np.random.default_rng(3)
    np.save("points.npy", random.normal(size=(300_000, 1)))
    other = random.integers(-1, 200_000, size=300_000)
    np.save("other.npy", other)
    cli.cluster("points.npy", "--init", "first", "--max-iterations", 1, "-o", "run.h5", k=50_000)
    groups = np.unique(other, return_inverse=True)[1] - int(other.min() < 0)
    check(cli.json("compare", "run.h5", "other.npy"), labels_of("run.h5"), groups)
    text = cli.run("compare", "run.h5", "other.npy").stdout
    assert len(text.splitlines()) < 50
    assert "more; -o table.csv" in text


@pytest.mark.usefixtures("table")
def test_runs_with_no_row_in_common_have_no_score(cli):
    cli.cluster("table.csv", "--columns", "x", "--where", "x<2", "-o", "a.h5", k=2)
    cli.cluster("table.csv", "--columns", "x", "--where", "x>2", "-o", "b.h5", k=2)
    report = cli.json("compare", "a.h5", "b.h5")
    assert report["adjusted_rand_index"] is report["normalized_mutual_information"] is None
    assert report["warnings"] == ["No row has a label in both, so there is no score."]


def test_runs_on_different_contents_of_a_file_come_with_a_warning(cli, table):
    cli.cluster("table.csv", "--columns", "x,y", "-o", "a.h5", k=3)
    cli.cluster("table.csv", "--columns", "x", "-o", "b.h5", k=3)
    assert cli.json("compare", "a.h5", "b.h5")["warnings"] == []
    table[::-1].to_csv("table.csv", index=False)
    cli.cluster("table.csv", "--columns", "x,y", "-o", "c.h5", k=3)
    for runs in ("a.h5", "c.h5"), ("c.h5", "b.h5"):
        [warning] = cli.json("compare", *runs)["warnings"]
        assert "table.csv holds the data of only one of the runs" in warning
    [warning] = cli.json("compare", "a.h5", "b.h5")["warnings"]
    assert "cannot be checked" in warning
    assert cli.json("compare", "a.h5", "a.h5")["warnings"] == []


def test_what_cannot_be_compared_is_explained(cli, table):
    cli.cluster("table.csv", "--columns", "x,y", "-o", "run.h5", k=2)
    np.save("few.npy", np.arange(5))
    assert "Say what to compare with" in cli.error("compare", "run.h5", status=2)
    assert "600 rows and few.npy of 5" in cli.error("compare", "run.h5", "few.npy")
    assert "It has kind, x, y and code" in cli.error("compare", "run.h5", "--annotation", "z")
    assert "'x' holds measurements" in cli.error("compare", "run.h5", "--annotation", "x")
    assert "no workspace" in cli.error("compare", "run.h5", "run.h5", "--run", "a")
    kind = ["compare", "run.h5", "--annotation", "kind"]
    before = os.path.getsize("table.csv")
    assert "table.csv" in cli.error(*kind, "-o", "table.csv")
    assert os.path.getsize("table.csv") == before

    os.rename("table.csv", "moved.csv")
    assert "is not there" in cli.error(*kind)
    assert cli.json(*kind, "--source", "moved.csv")["rows_compared"] > 0
    table[::-1].to_csv("table.csv", index=False)
    assert "has changed since the run" in cli.error(*kind)


def test_no_output_replaces_the_source_of_another_run(cli):
    text = "x,y\n0,0\n0,1\n9,9\n9,8\n"
    for name in "mine", "other":
        Path(f"{name}.csv").write_text(text)
        cli.cluster(f"{name}.csv", "-o", f"{name}.h5", k=2)
    for command in (
        ["compare", "mine.h5", "other.h5"],
        ["cluster", "mine.csv", "-k", 1, "--within", "other.h5:1"],
        ["cluster", "mine.csv", "-k", 1, "--rows", "other.h5"],
        ["cluster", "mine.csv", "--centroids", "other.h5"],
    ):
        assert "a file that the data comes from" in cli.error(*command, "-o", "other.csv")
    assert Path("other.csv").read_text() == text
